"""Streams the records of a transcript in bounded memory, whatever its size and shape."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from kbgit.features.capture.transcripts.model import Record

_CHUNK = 1 << 20
_LONGEST_LINE = 4 << 20
_KEPT_AT_EACH_END = 128 << 10
CUT_MARK = "[kb left out the middle of this message]"
_BOUNDARY = re.compile(rb" |\\n")
_PRIVATE_TAG = re.compile(rb"<(/?)private\b", re.IGNORECASE)
_DOCUMENT_START = re.compile(r'\s*\{(?:\s*"\w+"\s*:\s*"[^"\n]*"\s*,)*\s*"messages"\s*:\s*\[')
_SESSION_FIELD = re.compile(r'"(sessionId|projectHash|kind)"\s*:\s*"([^"\\]*)"')
_SEPARATORS = re.compile(r"[\s,]*")


def read_records(path: Path, offset: int = 0) -> Iterator[tuple[int, Record]]:
    """Yield each record from `offset` on, with an offset from which it can be read again.

    A line that is not a JSON object is skipped. That includes a half-written last line, which
    a later read finds complete.
    """
    with path.open("rb") as file:
        start = file.read(4096)
        file.seek(0)
        if encoding := _wide_encoding(start):
            with path.open(encoding=encoding, errors="replace") as lines:
                yield from ((0, record) for line in lines if (record := _parsed(line)))
        elif _is_one_document(start):
            yield from ((0, record) for record in _document(file))
        else:
            file.seek(offset)
            yield from _lines(file)


def ends_mid_record(path: Path) -> bool:
    """Return True if the client is part of the way through writing the last line."""
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_LINE))
        last = file.read().rpartition(b"\n")[2].strip()
    return bool(last) and _parsed(last.decode("utf-8", "replace")) is None


def _wide_encoding(start: bytes) -> str:
    """Windows PowerShell saves a copied file as UTF-16."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else ""


def _is_one_document(start: bytes) -> bool:
    """Return True for a session that is one list of messages, as Gemini CLI used to write."""
    first, _, rest = start.partition(b"\n")
    is_lines = first.rstrip().endswith(b"}") and rest.strip()
    return not is_lines and bool(_DOCUMENT_START.match(start.decode("utf-8-sig", "replace")))


def _parsed(line: str) -> Record | None:
    try:
        record = json.loads(line.lstrip("\ufeff\0"), strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _lines(file: BinaryIO) -> Iterator[tuple[int, Record]]:
    while True:
        offset = file.tell()
        line = file.readline(_LONGEST_LINE)
        if not line:
            return
        if len(line) == _LONGEST_LINE and not line.endswith(b"\n"):
            file.seek(offset)
            line = _shortened(_rest_of_line(file))
        if record := _parsed(line.decode("utf-8", "replace")):
            yield offset, record


def _rest_of_line(file: BinaryIO) -> Iterator[bytes]:
    while chunk := file.readline(_CHUNK):
        yield chunk
        if chunk.endswith(b"\n"):
            return


def _shortened(chunks: Iterator[bytes]) -> bytes:
    """Return a huge line without the middle of each long string, such as an image."""
    line, carry = bytearray(), b""
    string: _String | None = None
    for chunk in chunks:
        if len(line) > 2 * _LONGEST_LINE:
            continue  # Too big even so. What was kept will not parse.
        data = (carry + chunk).replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        carry = b""
        if data.endswith(b"\\"):  # The rest of this escape is in the next chunk.
            data, carry = data[:-1], b"\\"
        for number, part in enumerate(data.split(b'"')):
            if number and string:
                line += b'"' + string.kept() + b'"'
                string = None
            elif number:
                string = _String()
            if string:
                string.add(part)
            else:
                line += part
    return bytes(line)


class _String:
    """A JSON string that arrives in pieces. Of a long one, only the two ends are held."""

    def __init__(self) -> None:
        self._head = b""
        self._rest = bytearray()
        self._open_private = 0  # How many `<private>` tags are open where `_rest` starts.

    def add(self, piece: bytes) -> None:
        self._rest += piece
        if len(self._rest) > 2 * _CHUNK:
            self._head = self._head or bytes(self._rest[:_KEPT_AT_EACH_END])
            self._drop_all_but_the_end()

    def kept(self) -> bytes:
        if not self._head:
            return bytes(self._rest)
        self._drop_all_but_the_end()
        head = self._head[: max(0, self._head.rfind(b" "))]
        closing = b"</private>" * _open_private(head, 0)
        opening = b"<private>" * self._open_private
        # After a cut in mid-word the rest starts anywhere, even inside an escape.
        boundary = _BOUNDARY.search(self._rest)
        tail = self._rest[boundary.start() :] if boundary else b""
        return head + closing + rb"\n\n" + CUT_MARK.encode() + rb"\n\n" + opening + tail

    def _drop_all_but_the_end(self) -> None:
        """Cut between words if possible, which splits no escape, character, tag or secret."""
        start = max(0, len(self._rest) - _KEPT_AT_EACH_END)
        boundary = _BOUNDARY.search(self._rest, start)
        end = boundary.start() if boundary else start
        self._open_private = _open_private(bytes(self._rest[:end]), self._open_private)
        del self._rest[:end]


def _open_private(text: bytes, depth: int) -> int:
    """Return how many `<private>` tags are open after `text`, given `depth` before it."""
    for slash in _PRIVATE_TAG.findall(text):
        depth = max(0, depth - 1) if slash else depth + 1
    return depth


def _document(file: BinaryIO) -> Iterator[Record]:
    """Yield the session's own fields as one record, and then each message."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
    end = file.read().decode("utf-8", "replace")
    file.seek(0)
    decode = codecs.getincrementaldecoder("utf-8-sig")("replace").decode
    text = decode(file.read(_CHUNK))
    position = _end_of(_DOCUMENT_START, text, 0)
    yield dict(_SESSION_FIELD.findall(text[:position] + end)[::-1])
    decoder = json.JSONDecoder(strict=False)
    while not text.startswith("]", position := _end_of(_SEPARATORS, text, position)):
        try:
            message, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            more = file.read(max(_CHUNK, len(text) - position))
            if not more:
                return
            text, position = text[position:] + decode(more), 0
        else:
            if isinstance(message, dict):
                yield message


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position

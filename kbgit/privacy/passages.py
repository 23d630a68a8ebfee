"""Takes `<private>` passages out of a file, and puts them back into a later version of it.

A person's file keeps its passages on disk. Everything else sees only its public part.
"""

import codecs
from difflib import SequenceMatcher
from itertools import accumulate

from kbgit.privacy.tags import cut_elements, find_elements
from kbgit.wiki.decoding import as_text

PRIVATE = "private"

_WIDE_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Comparing by character takes quadratic time, so a longer rewrite is compared by line only.
_LONGEST_COMPARED = 2000


def readable_text(data: bytes) -> str:
    """Return a file's text, or "" if it is binary. A stray NUL does not make UTF-8 text binary."""
    if text := as_text(data):
        return text
    try:
        return "" if data.startswith(b"%PDF") else data.decode()
    except UnicodeDecodeError:
        return ""


def private_passages(data: bytes) -> list[str]:
    """Return the text of each private passage in a file. A binary file has none."""
    if b"<" not in data:
        return []
    return cut_elements(readable_text(data), PRIVATE)[1]


def public_part(data: bytes) -> bytes | None:
    """Return the file without its private passages, or None if it holds nothing else.

    All other bytes stay as they are.
    """
    if not private_passages(data):
        return data
    text = cut_elements(_decode(data), PRIVATE)[0]
    if not text.strip("\ufeff \t\r\n"):
        return None
    return _encode(text, like=data)


def public_code(data: bytes) -> bytes:
    """Return source code without its closed private passages, with every line where it was.

    A tag that is never closed is more likely a part of the code, and stays.
    """
    if not private_passages(data):
        return data
    text = _decode(data)
    for element in reversed(list(find_elements(text, PRIVATE))):
        if element.is_closed:
            line_ends = "\n" * text.count("\n", element.start, element.end)
            text = text[: element.start] + line_ends + text[element.end :]
    return _encode(text, like=data)


def with_passages_of(typed: bytes, version: bytes | None) -> bytes | None:
    """Return `version` with the private passages of `typed`, each as near its place as can be.

    The public part of the result is `version`. With no version, only the passages are left.
    """
    if not private_passages(typed):
        return version
    text = _decode(typed)
    public = cut_elements(text, PRIVATE)[0]
    new = _decode(version or b"")
    has_places = version is not None and public_part(typed) is not None
    placed, at_end, position, taken = [], [], 0, 0
    for element in find_elements(text, PRIVATE):
        passage = text[element.start : element.end]
        if has_places and element.is_closed:
            offset = max(_moved(element.start - taken, public, new), position)
            placed += [new[position:offset], passage]
            position = offset
        else:
            at_end.append(passage)
        taken += len(passage)
    return _encode("".join([*placed, new[position:], *at_end]), like=version or b"")


def _moved(offset: int, old: str, new: str) -> int:
    """Return the place in `new` that corresponds to `offset` in `old`."""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_starts = [0, *accumulate(map(len, old_lines))]
    new_starts = [0, *accumulate(map(len, new_lines))]
    for kind, first, last, new_first, new_last in _differences(old_lines, new_lines):
        if not old_starts[first] <= offset < old_starts[last]:
            continue
        within = offset - old_starts[first]
        if kind != "equal":
            before = old[old_starts[first] : old_starts[last]]
            after = new[new_starts[new_first] : new_starts[new_last]]
            within = _moved_within(within, before, after)
        return new_starts[new_first] + within
    return len(new)


def _moved_within(offset: int, old: str, new: str) -> int:
    """Follow `offset` through lines that were rewritten. It never ends up inside a word."""
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        return len(new)
    for kind, first, last, new_first, _ in _differences(old, new):
        if kind == "equal" and first <= offset <= last:
            moved = new_first + offset - first
            is_inside_word = 0 < moved < len(new) and new[moved - 1 : moved + 1].isalnum()
            if not is_inside_word:
                return moved
    return len(new)


def _differences(
    old: str | list[str], new: str | list[str]
) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, old, new).get_opcodes())


def _decode(data: bytes) -> str:
    """Decode so that `_encode` gives the same bytes back, whatever the file's encoding is."""
    if wide := _WIDE_CODECS.get(data[:2]):
        return data.decode(wide, "replace")
    return data.decode("utf-8", "surrogateescape")


def _encode(text: str, like: bytes) -> bytes:
    if wide := _WIDE_CODECS.get(like[:2]):
        return text.encode(wide, "replace")
    return text.encode("utf-8", "surrogateescape")

"""Gemini CLI: `~/.gemini/tmp/<project>/chats/session-*.jsonl`, or `.json` before that."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kbgit.base.files import read_line
from kbgit.features.capture.transcripts.commands import command_turn
from kbgit.features.capture.transcripts.harness import typed_text, without_insertions
from kbgit.features.capture.transcripts.model import (
    Format,
    Header,
    Reading,
    Record,
    Turn,
    call_arguments,
    record_of,
    records_of,
    text_of,
    texts_of,
)
from kbgit.features.capture.transcripts.rewinds import undone_in_gemini

_EDITING_TOOLS = ("replace", "write_file")
_OUTPUT_STARTS = re.compile(r"^(?:Output|Stdout): ", re.MULTILINE)
_STATUS_LINE = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_EMPTY_FIELD = re.compile(r"\A\(empty\)$|^Stderr: (?:\(empty\)$)?|^Error: \(none\)$", re.MULTILINE)
_UNTRUSTED = re.compile(r"</?untrusted_context>")
_NOT_FINISHED = ("Command was cancelled", "Command moved to background")


def _header(record: Record) -> Header | None:
    if "projectHash" not in record:
        return None
    session = text_of(record.get("sessionId"))
    return Header(session=session, is_subagent=record.get("kind") == "subagent")


def _turns(record: Record, reading: Reading) -> Iterator[Turn]:
    message, time = text_of(record.get("id")), text_of(record.get("timestamp"))
    if record.get("type") == "user":
        # `content` has the text of every @file in it; `displayContent` is what was typed.
        parts = texts_of(record.get("displayContent") or record.get("content"))
        yield Turn("user", typed_text(parts), message, time)
    elif record.get("type") == "gemini":
        text = without_insertions("".join(texts_of(record.get("content"))))
        yield Turn("assistant", text, message, time)
        for number, call in enumerate(records_of(record.get("toolCalls"))):
            for suffix, turn in _from_call(call):
                turn_id = f"{message}/{number}{suffix}" if message else ""
                yield replace(turn, id=turn_id, time=time)


def _from_call(call: Record) -> Iterator[tuple[str, Turn]]:
    """Yield the turns for a tool call and its result, each with the ending of its id."""
    path = text_of(record_of(call.get("args")).get("file_path"))
    edited: tuple[str, ...] = ()
    if path and call.get("name") in _EDITING_TOOLS and call.get("status") == "success":
        edited = (path,)
    yield "", Turn("assistant", "", edited=edited, arguments=call_arguments(call.get("args")))
    if call.get("name") == "run_shell_command":
        if ran := _finished_command(call):
            yield "/ran", ran
    elif call.get("status") == "error" and text_of(call.get("name")).startswith("mcp_"):
        yield "/error", Turn("tool", without_insertions(text_of(call.get("resultDisplay"))))


def _finished_command(call: Record) -> Turn | None:
    """Return the turn for a shell call, or None if it was refused, cancelled or still runs."""
    command = text_of(record_of(call.get("args")).get("command"))
    text = _UNTRUSTED.sub("", without_insertions(_response(call))).strip()
    start = _OUTPUT_STARTS.search(text)
    has_ended = call.get("status") in ("success", "error") and not text.startswith(_NOT_FINISHED)
    if not command or not has_ended or not start:
        return None
    lines = text[start.end() :].split("\n")
    status: dict[str, str] = {}
    while lines and (field := _STATUS_LINE.fullmatch(lines[-1])):
        status.setdefault(field[1], field[2])
        lines.pop()
    failed = any(status.get(name, "0") not in ("0", "(none)") for name in ("Exit Code", "Signal"))
    return command_turn("", command, _EMPTY_FIELD.sub("", "\n".join(lines)), failed)


def _response(call: Record) -> str:
    """Return what the model was told of a tool call's result."""
    for part in records_of(call.get("result")):
        response = record_of(record_of(part.get("functionResponse")).get("response"))
        if text := text_of(response.get("output") or response.get("error")):
            return text
    return ""


def project_folder(transcript: Path) -> str:
    """Return the folder that the session ran in, from a marker file, since no record names it."""
    for folder in transcript.parents[1:3]:
        if root := read_line(str(folder / ".project_root")):
            return root
    return ""


def _past(roots: Sequence[Path]) -> Iterator[Path]:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    hashes = {hashlib.sha256(os.fsencode(root)).hexdigest() for root in roots}
    for folder in home.glob("tmp/*"):
        if folder.name in hashes or (folder / ".project_root").exists():
            yield from folder.glob("chats/session-*.json")
            yield from folder.glob("chats/session-*.jsonl")


def _subagents(path: Path, header: Header) -> Iterator[Path]:
    if header.session.replace("-", "").isalnum():
        yield from (path.parent / header.session).glob("*.jsonl")


def _namesakes(path: Path) -> Iterator[Path]:
    """A project's folder can be renamed, and a resumed `.json` file becomes `.jsonl`."""
    if path.parent.name == "chats":
        yield from path.parent.parent.parent.glob(f"*/chats/{glob.escape(path.stem)}.json*")


GEMINI = Format("gemini", _header, _turns, _past, _subagents, undone_in_gemini, _namesakes)

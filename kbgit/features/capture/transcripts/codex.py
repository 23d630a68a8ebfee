"""Codex: `~/.codex/sessions/<year>/<month>/<day>/rollout-*.jsonl`.

There have been three layouts. The newest logs the dialogue as `item_completed` events. The one
before logs each message twice, as an event and as a `response_item`. The first has bare items.
"""

import glob
import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kbgit.features.capture.transcripts.commands import command_turn
from kbgit.features.capture.transcripts.harness import typed_text, without_insertions
from kbgit.features.capture.transcripts.model import (
    Call,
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
from kbgit.features.capture.transcripts.rewinds import undone_in_codex

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_PATCHED_FILE = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?:\\n|\n)")
_CWD = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: (.+)")
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec")
_SCRIPT_FLAGS = ("-lc", "-Command", "/c")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


def _header(record: Record) -> Header | None:
    if record.get("type") == "session_meta" or {"id", "instructions"} <= record.keys():
        meta = record_of(record.get("payload", record))
        return Header(
            session=text_of(meta.get("id")),
            cwd=text_of(meta.get("cwd")),
            branch=text_of(record_of(meta.get("git")).get("branch")),
            is_subagent="subagent" in record_of(meta.get("source")),
            parent=text_of(meta.get("forked_from_id")),
            logs_events=meta.get("history_mode") == "paginated",
            is_unattended=_is_unattended(meta),
        )
    if record.get("type") == "message" and "role" in record:
        cwd = _CWD.search("\n".join(texts_of(record.get("content"))))
        if cwd:
            return Header(cwd=cwd[1] or cwd[2])
        return Header()
    if record.get("type") in _ENVELOPES and "payload" in record:
        return Header()
    return None


def _is_unattended(meta: Record) -> bool:
    """Return True if a script or an agent ran it. A front end's SDK runs `exec` for a person."""
    is_sdk = text_of(meta.get("originator")).startswith("codex_sdk")
    return meta.get("source") in ("exec", "mcp") and not is_sdk


def _turns(record: Record, reading: Reading) -> Iterator[Turn]:
    header = reading.header
    payload = record_of(record.get("payload", record))
    is_event = record.get("type") == "event_msg"
    if record.get("type") == "turn_context":
        reading.cwd = text_of(payload.get("cwd"))
    read = _from_event if is_event else _from_item
    for turn in read(payload, reading):
        # The copies of a message, here and in a fork, have nothing in common but their words.
        words = " ".join([turn.speaker, *turn.text.split(), *turn.edited])
        call = text_of(payload.get("call_id") or record_of(payload.get("item")).get("id"))
        call = turn.id or call
        yield replace(
            turn,
            id=f"{header.parent or header.session} {words} {'' if turn.text else call}",
            time=text_of(record.get("timestamp")),
            cwd=reading.cwd,
        )


def _from_event(event: Record, reading: Reading) -> Iterator[Turn]:
    item = record_of(event.get("item")) if event.get("type") == "item_completed" else event
    kind = item.get("type")
    texts = texts_of(item.get("content") or item.get("message") or item.get("text"))
    if kind in ("UserMessage", "user_message"):
        yield Turn("user", typed_text(texts))
    elif kind in ("AgentMessage", "agent_message", "Plan"):
        yield Turn("assistant", without_insertions("\n\n".join(texts)))
    elif kind in ("FileChange", "patch_apply_end"):
        yield Turn("assistant", "", edited=tuple(record_of(item.get("changes"))))
    elif kind in ("CommandExecution", "exec_command_end"):
        yield Turn("assistant", "", arguments=call_arguments(item))
        yield from _from_finished_command(item, reading)


def _from_finished_command(item: Record, reading: Reading) -> Iterator[Turn]:
    call_id = text_of(item.get("call_id") or item.get("id"))
    reading.calls.pop(call_id, None)
    reading.calls.pop(_process_key(item.get("process_id")), None)
    is_agents = item.get("source") != "user_shell" and item.get("status") != "declined"
    command, exit_code = _command_line(item.get("command")), item.get("exit_code")
    if command and is_agents and isinstance(exit_code, int):
        streams = texts_of([item.get("stdout"), item.get("stderr")])
        output = text_of(item.get("aggregated_output")) or "\n".join(streams)
        yield command_turn(call_id, command, output, failed=exit_code != 0)


def _from_item(item: Record, reading: Reading) -> Iterator[Turn]:
    if item.get("type") == "message" and not reading.header.logs_events:
        parts = records_of(item.get("content")) or item.get("content")
        if item.get("role") == "user":
            yield Turn("user", typed_text(texts_of(parts)))
        elif item.get("role") == "assistant":
            yield Turn("assistant", without_insertions("\n\n".join(texts_of(parts))))
    elif item.get("type") in ("function_call", "custom_tool_call"):
        raw = text_of(item.get("arguments") or item.get("input"))
        arguments = _arguments_naming_files(raw)
        yield Turn("assistant", "", edited=tuple(_PATCHED_FILE.findall(raw)), arguments=arguments)
        _remember_call(item, _json_object(raw), reading)
    elif item.get("type") == "local_shell_call":
        _remember_call({**item, "name": "shell"}, record_of(item.get("action")), reading)
    elif item.get("type") == "function_call_output":
        yield from _from_output(item, reading)


def _arguments_naming_files(raw: str) -> str:
    try:
        return call_arguments(json.loads(raw))
    except (ValueError, RecursionError):
        return "" if raw.startswith("*** Begin Patch") else raw


def _remember_call(item: Record, arguments: Record, reading: Reading) -> None:
    call_id = text_of(item.get("call_id"))
    if item.get("name") in _SHELLS:
        if command := _command_line(arguments.get("cmd") or arguments.get("command")):
            reading.calls[call_id] = Call("shell", command)
    elif item.get("name") == "write_stdin":  # It waits for a command that is still running.
        running = reading.calls.pop(_process_key(arguments.get("session_id")), None)
        if running:
            reading.calls[call_id] = running


def _from_output(item: Record, reading: Reading) -> Iterator[Turn]:
    """Yield the result of a command that no event reported. A refused one has no exit code."""
    call_id = text_of(item.get("call_id"))
    call = reading.calls.pop(call_id, None)
    if not call:
        return
    text = "\n".join(texts_of(item.get("output")))
    result = _json_object(text)
    exit_code = record_of(result.get("metadata")).get("exit_code")
    if isinstance(exit_code, int):
        yield command_turn(call_id, call.command, text_of(result.get("output")), exit_code != 0)
        return
    status, _, output = text.partition("\nOutput:")
    output = call.output + output.removeprefix("\n")
    if exited := _EXIT_CODE.search(status):
        yield command_turn(call_id, call.command, output, failed=exited[1] != "0")
    elif running := _STILL_RUNNING.search(status):
        reading.calls[_process_key(running[1])] = replace(call, output=output)


def _process_key(process_id: object) -> str:
    return f"process {process_id}"


def _command_line(command: object) -> str:
    """Return the command as it would be typed, without `bash -lc`, or "" for a patch."""
    words = texts_of(command)
    if isinstance(command, str) or (len(words) > 2 and words[-2] in _SCRIPT_FLAGS):
        line = "".join(words[-1:])
    elif len(words) == 3 and words[0].endswith("sh") and words[1] == "-c":
        line = words[2]
    else:
        line = shlex.join(words)
    return "" if line.startswith("apply_patch") else line


def _json_object(text: str) -> Record:
    try:
        return record_of(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _past(roots: Sequence[Path]) -> Iterator[Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    for folder in ("sessions", "archived_sessions"):
        yield from (home / folder).rglob("rollout-*.jsonl")


def _namesakes(path: Path) -> Iterator[Path]:
    """Archiving a session moves its file."""
    for folder in path.parents:
        if folder.name == "sessions":
            yield from folder.with_name("archived_sessions").rglob(glob.escape(path.name))


# A sub-agent has a rollout like any other, which its own hook reports.
CODEX = Format(
    "codex", _header, _turns, _past, lambda path, header: (), undone_in_codex, _namesakes
)

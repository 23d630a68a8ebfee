"""Tells whether two tool calls came in one reply of the model.

A model that makes several calls at once sees no result until all are done. No client's event says
which reply a call is from, so this looks at the ids at the end of the transcript. Where the
transcript does not tell, the calls count as being from different replies.
"""

import os
import time

from kbgit.base.fastjson import loads
from kbgit.hook.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

_TAIL_BYTES = 4 << 20
# A client may run the hook a moment before it writes the call to its transcript.
_PATIENCE_SECONDS = 1.0
_POLL_SECONDS = 0.02


def call_id(event: Event) -> str:
    """Return what `is_same_reply` will know this call by. Gemini CLI's has only its reply's id."""
    if event.agent == "gemini":
        return _gemini_reply(event)
    return event.text("tool_use_id")


def is_same_reply(event: Event, earlier_call: str) -> bool:
    """Return True if the event's call came together with the one that had this `call_id`."""
    call = call_id(event)
    if not (call and earlier_call):
        return False
    if event.agent == "gemini":
        return call == earlier_call
    records = _records_once_written(_transcript(event), call, earlier_call)
    if event.agent == "claude":
        reply = _claude_reply(records, call)
        return bool(reply) and reply == _claude_reply(records, earlier_call)
    return _is_same_codex_reply(records, call, earlier_call)


def _claude_reply(records: "list[Record]", call: str) -> str:
    """Return the id of the message that made the call, or ""."""
    for record in records:
        message = _object(record, "message")
        if any(block.get("id") == call for block in _objects(message, "content")):
            return str(message.get("id", ""))
    return ""


def _is_same_codex_reply(records: "list[Record]", call: str, earlier_call: str) -> bool:
    """Return True unless the earlier call's result came first. Codex writes results last."""
    items = [_object(record, "payload") for record in records]
    if not {call, earlier_call} <= {str(item.get("call_id")) for item in items}:
        return False
    for item in items:
        if item.get("call_id") == call:
            return True
        if str(item.get("type")).endswith("_output"):  # The earlier call's result came first.
            break
    return False


def _gemini_reply(event: Event) -> str:
    """Return the id of the latest reply, or "" if it lacks this tool, as for a sub-agent's call."""
    for line in reversed(_last_lines(event.text("transcript_path"))):
        if b'"toolCalls"' in line:
            reply = _parsed(line)
            tools = [call.get("name") for call in _objects(reply, "toolCalls")]
            if event.text("tool_name") in tools:
                return str(reply.get("id", ""))
            break
    return ""


def _transcript(event: Event) -> str:
    """Return the transcript's path. For a sub-agent, Claude Code sends that of its session."""
    path = event.text("transcript_path")
    if event.agent == "claude" and event.text("agent_id"):
        name = f"agent-{event.text('agent_id')}.jsonl"
        for folder, _, names in os.walk(os.path.join(path.removesuffix(".jsonl"), "subagents")):
            if name in names:
                return os.path.join(folder, name)
    return path


def _records_once_written(path: str, call: str, earlier_call: str) -> "list[Record]":
    """Wait until the transcript has `call`, and return the records that mention either call."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    own, earlier = (each.encode("utf-8", "replace") for each in (call, earlier_call))
    while lines := _last_lines(path):
        if any(own in line for line in lines):
            return [_parsed(line) for line in lines if own in line or earlier in line]
        if time.monotonic() > deadline:
            break
        time.sleep(_POLL_SECONDS)
    return []


def _last_lines(path: str) -> list[bytes]:
    """Return the last lines of the file, less one that is still being written."""
    if not os.path.isfile(path):  # Reading a pipe would wait for ever.
        return []
    try:
        with open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            return file.read().split(b"\n")[:-1]
    except OSError:
        return []


def _parsed(line: bytes) -> "Record":
    try:
        record = loads(line.decode("utf-8", "replace"))
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def _object(record: "Record", key: str) -> "Record":
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def _objects(record: "Record", key: str) -> "list[Record]":
    values = record.get(key)
    if not isinstance(values, list):
        return []
    return [value for value in values if isinstance(value, dict)]

"""Transcripts as the clients write them."""

import json
import uuid
from pathlib import Path


def message(role, content, cwd="", **fields):
    """A Claude Code record."""
    return {
        "type": role,
        "message": {"role": role, "content": content},
        "uuid": str(uuid.uuid4()),
        "sessionId": "session-1",
        "timestamp": "2026-03-01T10:00:00.000Z",
        "cwd": str(cwd or Path.cwd()),
        **fields,
    }


def user(text, **fields):
    return message("user", text, **fields)


def assistant(text, **fields):
    return message("assistant", [{"type": "text", "text": text}], **fields)


def tool_call(name, cwd="", **arguments):
    return message("assistant", [{"type": "tool_use", "name": name, "input": arguments}], cwd)


def tool_result(text, is_error=False, **fields):
    block = {"type": "tool_result", "content": text, "is_error": is_error}
    return message("user", [block], **fields)


def command(line, output="", exit_code=0, **fields):
    """The two records of a shell command that Claude Code ran."""
    call = f"toolu_{uuid.uuid4().hex}"
    use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": line}}
    content = f"Exit code {exit_code}\n{output}" if exit_code else output
    result = {"type": "tool_result", "tool_use_id": call, "content": content}
    return [
        message("assistant", [use], **fields),
        message("user", [{**result, "is_error": bool(exit_code)}], **fields),
    ]


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def notes(ws):
    """The text of each committed session note."""
    return [page.text for page in ws.head().pages("sessions/")]


def note_answer(*items, title="Queue design"):
    """A model's answer to the capture prompt. Each item is (kind, text, quote...)."""
    rows = [{"kind": kind, "text": text, "quotes": list(quotes)} for kind, text, *quotes in items]
    return {"title": title, "context": "Work on the queue.", "exchanges": [], "items": rows}

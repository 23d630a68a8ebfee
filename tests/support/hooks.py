"""Sends events to the hook, as a client would."""

import io
import json
import os
from contextlib import redirect_stdout
from unittest.mock import patch

from kbgit.hook.main import main


def payload(event, **fields):
    common = {"session_id": "s1", "transcript_path": "/nowhere/s1.jsonl", "cwd": os.getcwd()}
    return json.dumps({**common, "hook_event_name": event, **fields}, default=str)


def send(data, *argv):
    out = io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    with redirect_stdout(out), patch("sys.stdin", given):
        assert main(list(argv or ["claude"])) == 0
    return out.getvalue()


def injected(event, agent="claude", **fields):
    """The context that the event is answered with, or ""."""
    if not (out := send(payload(event, **fields), agent)):
        return ""
    answer = json.loads(out)["hookSpecificOutput"]
    assert answer["hookEventName"] == event
    return answer["additionalContext"]


def start(source="startup", **fields):
    return injected("SessionStart", source=source, **fields)


def prompt(text, **fields):
    return injected("UserPromptSubmit", prompt=text, **fields)


def read(path, **fields):
    return injected("PostToolUse", tool_name="Read", tool_input={"file_path": path}, **fields)


def ran(command, output="", exit_code=0, **fields):
    """What Claude Code is given when a shell command ends."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, **fields}
    if exit_code:
        return injected("PostToolUseFailure", error=f"Exit code {exit_code}\n{output}", **call)
    return injected("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)


def section(text, heading):
    """The file names that a section of the brief lists, without `.md`."""
    lines = text.partition(f"## {heading}\n")[2].partition("\n\n")[0].splitlines()
    return [line[2:].partition(".md")[0] for line in lines if line.startswith("- ")]


def line_of(text, name):
    (line,) = [line for line in text.splitlines() if line.startswith(f"- {name}.md")]
    return line

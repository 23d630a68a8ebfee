import json

import pytest

from tests.support.hooks import payload, send


def answer(tool, arguments, agent="claude", event="PreToolUse", *options):
    out = send(payload(event, tool_name=tool, tool_input=arguments), agent, *options)
    return json.loads(out) if out else {}


def decision(*args):
    return answer(*args).get("hookSpecificOutput", {}).get("permissionDecision")


@pytest.mark.parametrize(
    "command",
    [
        "kb show raw/x.md --approve",
        "kb show x -y",
        "python -m kbgit search plan --sources --yes",
        "KB_APPROVE=1 kb show x",
        "export KB_APPROVE=1; kb show x",
        "cat .kb/raw/x.md",
        "ls && head -5 './.kb/sessions/2026-01-01/a b.md' | wc -l",
        "cd .kb && cat raw/x.md",
        "cat .kb/wiki/../daily/today.md",
        "cat .kb/*/x.md",
        "cat < .kb/raw/x.md",
        "grep -r plan .kb",
        "git -C .kb show HEAD:raw/x.md",
        'bash -c "cat $HOME/kb/raw/x.md"',
    ],
)
def test_the_person_is_asked_before_a_command_reads_a_source(ws, command):
    assert decision("Bash", {"command": command}) == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "kb show retry-policy",
        "kb show raw/x.md",
        "kb remember 'Pass --approve to read raw/x.md' --yes",
        "cat .kb/wiki/a.md",
        "cat raw/data.csv sessions/store.py",
        "ls .kb/raw",
        "grep -r plan .",
        "git -C .kb status",
        "git commit -m 'Describe .kb/raw/ in the manual'",
    ],
)
def test_other_commands_are_left_alone(ws, command):
    assert answer("Bash", {"command": command}) == {}


def test_each_client_gets_the_answer_that_it_understands(ws):
    source = {"file_path": str(ws.vault / "raw/x.md")}
    assert decision("Read", source, "claude", "PreToolUse", "--plugin") == "ask"
    assert decision("Grep", {"pattern": "a", "path": ".kb"}) == "ask"
    assert decision("Bash", {"command": "cat .kb/raw/x.md"}, "codex") == "deny"
    assert answer("read_file", source, "gemini", "BeforeTool")["decision"] == "deny"


def test_it_asks_with_injection_off_but_not_once_the_person_has_approved(ws, kb, monkeypatch):
    kb("config", "inject.mode", "off")
    assert decision("Read", {"file_path": ".kb/raw/x.md"}) == "ask"
    monkeypatch.setenv("KB_APPROVE", "1")
    assert decision("Read", {"file_path": ".kb/raw/x.md"}) is None

import json
import shutil
from pathlib import Path

import pytest

from kbgit import Vault
from kbgit.store.proposals import list_proposals
from tests.support.hooks import injected, payload, send, start
from tests.support.vaults import commit_code, commit_files, page, write_files

REASON = "`origin` is the upstream project. Ours is called `fork`."
PUSH = {"command": "make && git push -u origin main"}
GUARD = {"commands": ["git push origin"], "guard": True}


def denial(tool="Bash", arguments=PUSH, agent="claude", **fields):
    """The reason for which the call is stopped, or ""."""
    event = "BeforeTool" if agent == "gemini" else "PreToolUse"
    out = send(payload(event, tool_name=tool, tool_input=arguments, **fields), agent)
    assert '"allow"' not in out and "updatedInput" not in out
    answer = json.loads(out or "{}")
    if answer.get("decision") == "deny":
        return answer["reason"]
    answer = answer.get("hookSpecificOutput", {})
    return answer["permissionDecisionReason"] if answer.get("permissionDecision") == "deny" else ""


def add_guard(ws, path="wiki/push.md", **meta):
    commit_files(ws, {path: page("Push to fork", REASON, "tenet", **{**GUARD, **meta})})


@pytest.mark.parametrize(
    "agent, tool", [("claude", "Bash"), ("codex", "Bash"), ("gemini", "run_shell_command")]
)
def test_a_guard_stops_a_command_once_in_each_session(ws, agent, tool):
    add_guard(ws)
    start()
    assert denial(tool, {"command": "git push fork"}, agent) == ""
    reason = denial(tool, PUSH, agent)
    assert "push.md" in reason and REASON in reason
    assert denial(tool, PUSH, agent) == ""
    start("compact")
    assert denial(tool, PUSH, agent) == ""
    assert denial(tool, PUSH, agent, session_id="s2") and denial(tool, PUSH, agent, agent_id="sub")
    assert Path(ws.places.in_state("usage.log")).read_text().count("\tstopped\t") == 3


class Transcript:
    """Writes a client's records of the model's replies, and sends the hook their calls."""

    def __init__(self, path, agent):
        self.path, self.agent = path, agent
        self.tool = "run_shell_command" if agent == "gemini" else "Bash"

    def reply(self, name, *calls):
        records = {
            "claude": [{"message": {"id": name, "content": [{"id": call}]}} for call in calls],
            "codex": [
                {"payload": {"type": kind, "call_id": call}}
                for kind in ("function_call", "function_call_output")
                for call in calls
            ],
            "gemini": [{"id": name, "toolCalls": [{"name": self.tool}]}],
        }
        with self.path.open("a") as file:
            file.write("[damaged\n")
            file.writelines(json.dumps(record) + "\n" for record in records[self.agent])

    def is_stopped(self, call, branch="main"):
        fields = {"transcript_path": self.path, "tool_use_id": call}
        push = {"command": f"git push origin {branch}"}
        return bool(denial(self.tool, push, self.agent, **fields))


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_a_call_from_the_same_reply_is_no_repeat(ws, tmp_path, agent):
    add_guard(ws)
    transcript = Transcript(tmp_path / "session.jsonl", agent)
    transcript.reply("first", "call_1", "call_2", "call_3")
    assert transcript.is_stopped("call_2")  # Hooks that run side by side come in any order.
    assert transcript.is_stopped("call_1") and transcript.is_stopped("call_3", "other")
    transcript.reply("second", "call_4", "call_5")
    assert not transcript.is_stopped("call_4") and not transcript.is_stopped("call_5", "new")


def test_a_call_is_looked_up_once_the_client_has_written_it(ws, tmp_path, monkeypatch):
    add_guard(ws)
    transcript = Transcript(tmp_path / "session.jsonl", "claude")
    transcript.reply("first", "call_1")
    assert transcript.is_stopped("call_1")
    monkeypatch.setattr("time.sleep", lambda _: transcript.reply("first", "call_2"))
    assert transcript.is_stopped("call_2")


def test_a_transcript_that_misleads_or_lacks_the_call_bars_nothing(ws, tmp_path):
    add_guard(ws)
    transcript = Transcript(tmp_path / "session.jsonl", "claude")
    transcript.reply("the id of every reply", "call_1", "call_2", "call_3")
    assert [transcript.is_stopped(f"call_{n}") for n in (1, 2, 3)] == [True, True, False]
    assert not transcript.is_stopped("unwritten", "other")


def test_one_repeat_gets_past_every_guard(ws):
    add_guard(ws)
    add_guard(ws, "wiki/make.md", commands=["make"])
    reason = denial()
    assert "push.md" in reason and "make.md" in reason
    assert denial() == ""


@pytest.mark.parametrize("option", ["--applies-to", "--ref"])
def test_a_guard_stops_a_write_and_never_a_read(ws, kb, option):
    assert kb("remember", "This file is generated.", option, "app.py", "--guard").code == 0
    assert denial("Read", {"file_path": "app.py"}) == ""
    assert denial("Bash", {"command": "sed -n 1p app.py && cp app.py copy.py"}) == ""
    writes = [
        ("Edit", {"file_path": "app.py"}, "claude"),
        ("Bash", {"command": "echo x >> app.py"}, "claude"),
        ("apply_patch", {"command": "*** Delete File: app.py"}, "codex"),
        ("replace", {"file_path": "app.py"}, "gemini"),
    ]
    assert all(denial(*write, session_id=write[0]) for write in writes)


def test_a_file_that_a_commands_guard_only_names_is_not_guarded(ws):
    text = "Never run `git push origin`, whatever `app.py` says."
    Vault.open().remember(text, guard=True)
    assert denial("Edit", {"file_path": "app.py"}) == ""
    assert denial()


def test_a_guard_needs_something_to_stop(ws, kb):
    done = kb("remember", "Be careful.", "--guard")
    assert done.code == 2 and "--command" in done.err


@pytest.mark.parametrize(
    "meta",
    [
        {"status": "superseded"},
        {"disputed": True},
        {"stated_by": "assistant"},
        {"guard": False},
        {"path": "packs/other/push.md"},
    ],
)
def test_a_page_without_standing_guards_nothing(ws, meta):
    add_guard(ws, **meta)
    assert denial() == ""


def test_a_page_whose_code_or_file_is_gone_guards_nothing(ws, kb, project):
    kb("remember", REASON, "--command", "git push origin", "--ref", "app.py", "--guard")
    assert denial(session_id="a")
    (project / "app.py").rename(project / "elsewhere")
    assert denial(session_id="b") == ""
    (project / "elsewhere").rename(project / "app.py")
    assert denial(session_id="c")
    next((ws.vault / "wiki").glob("*.md")).unlink()
    assert denial(session_id="d") == ""


def test_a_page_that_the_code_contradicts_guards_nothing(ws, kb, project):
    commit_code(project, {"package.json": '{"scripts": {"ship": "true"}}'})
    kb("remember", "Deploy with `npm run ship`.", "--command", "git push origin", "--guard")
    assert denial(session_id="a")
    write_files(project, {"package.json": '{"scripts": {"release": "true"}}'})
    assert denial(session_id="b") == ""


def test_the_call_goes_ahead_if_the_stop_cannot_be_recorded(ws):
    add_guard(ws)
    assert denial(session_id="") == ""
    contexts = Path(ws.places.in_cache("contexts"))
    shutil.rmtree(contexts, ignore_errors=True)
    contexts.touch()
    assert denial() == ""


def test_a_damaged_list_of_triggers_is_written_again(ws, kb):
    add_guard(ws)
    Path(ws.places.in_cache("search", "pages.sqlite.triggers")).write_bytes(b"")
    denial(session_id="finds the damage")
    kb("search", "fork")
    assert denial()


def test_with_guards_off_the_page_still_comes(ws, kb):
    add_guard(ws)
    kb("config", "inject.guards", "false")
    assert "push.md" in injected("PreToolUse", tool_name="Bash", tool_input=PUSH)


def test_an_agent_can_only_ask_for_a_guard(ws, kb, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    done = kb("remember", REASON, "--command", "git push origin", "--guard")
    (offer,) = list_proposals(ws.store)
    assert done.code == 0 and offer.id in done.err
    assert "only a person" in kb("review", "accept", offer.id).err
    assert denial() == ""
    monkeypatch.delenv("CLAUDECODE")
    assert kb("review", "accept", offer.id).code == 0
    assert denial()


def test_an_import_brings_no_guard(ws, kb, tmp_path):
    write_files(tmp_path / "notes", {"push.md": page("Push to fork", REASON, "tenet", **GUARD)})
    assert kb("import", str(tmp_path / "notes"), "--yes").code == 0
    assert "push.md" in injected("PreToolUse", tool_name="Bash", tool_input=PUSH)

import json
import os
import shutil
import subprocess
import sys

import pytest

from kbgit.base.failures import failures
from kbgit.base.inbox import queued
from kbgit.base.launcher import LAUNCHER
from tests.support.hooks import injected, line_of, payload, prompt, read, send, start
from tests.support.vaults import commit_code, commit_files, git, page

QUESTION = "why does retrying a refresh token log the user out?"
FACT = "Retrying a refresh token logs the user out, because each token is single-use."


@pytest.fixture
def known(ws, kb):
    """A page on QUESTION, anchored to app.py, which so small a vault also has in its brief."""
    done = kb("remember", FACT, "--title", "Tokens", "--type", "concept", "--ref", "app.py")
    assert done.code == 0, done.err
    return ws


@pytest.mark.parametrize("event", ["Stop", "SubagentStop", "PreCompact", "SessionEnd"])
def test_capture_events_queue_the_transcript_and_print_nothing(ws, event):
    assert send(payload(event)) == ""
    assert [entry.transcript for entry in queued(ws.places)] == ["/nowhere/s1.jsonl"]


@pytest.mark.parametrize(
    "data",
    [b"", b"\xff\x00", b"[]", b'{"a": ', b'{"hook_event_name": 3, "cwd": []}']
    + [payload("PostToolUse", tool_input=x) for x in (None, {"file_path": "a\0"}, {"command": ""})]
    + [payload("UserPromptSubmit", prompt=None, cwd="/no/such\0folder")],
)
def test_bad_input_is_ignored(ws, data):
    assert send(data) == ""
    assert not failures(ws.places)


def test_nothing_happens_without_init_or_in_kbs_own_child(project, home, kb, monkeypatch):
    before = sorted(home.rglob("*"))
    assert start() == send(payload("Stop")) == ""
    assert sorted(home.rglob("*")) == before
    kb("init", "--agent", "none")
    monkeypatch.setenv("KB_CHILD", "1")
    assert start() == send(payload("Stop")) == ""
    assert not list(home.rglob("inbox"))


def test_the_personal_vault_captures_nothing(project, home, kb):
    kb("init", "--global", "--agent", "none")
    send(payload("SessionEnd"))
    assert not list(home.rglob("inbox"))


def test_a_failure_is_silent_and_shows_in_status(ws, kb):
    with open(ws.places.in_state("inbox"), "w"):
        pass
    assert send(payload("PreCompact")) == ""
    assert kb("status", "--json").json["last_failure"]["task"] == "capture hook"


def test_a_prompt_gets_its_pages_or_nothing(known):
    assert prompt("run the tests") == prompt("") == prompt("word " * 300_000) == ""
    assert prompt(f"<task-notification>{QUESTION}") == ""
    assert FACT in prompt(QUESTION)


def test_no_page_comes_twice_between_compactions(known):
    assert FACT in prompt(QUESTION)
    assert prompt(QUESTION) == read("app.py") == ""
    start("resume")
    assert prompt(QUESTION) == ""
    assert FACT in read("app.py", agent_id="sub")
    assert FACT in prompt(QUESTION, session_id="s2")
    assert FACT in start("compact")
    assert read("app.py") == ""


def test_the_brief_counts_and_a_parallel_sessions_decision_arrives(ws, kb):
    kb("remember", FACT, "--type", "decision")
    assert FACT in start()
    assert prompt(QUESTION) == ""
    assert "## Active decisions" not in start("resume")
    kb("remember", "We store invoice totals as integer cents.", "--type", "decision")
    assert "integer cents" in prompt("how should I store the invoice totals?")


def test_a_false_belief_arrives_labelled(ws):
    commit_files(
        ws, {"wiki/myth.md": page("Retrying a refresh token is safe", FACT, "false-belief")}
    )
    assert "known to be false" in line_of(prompt(QUESTION), "myth")


def test_a_file_gets_its_pages_with_their_state(known, project, tmp_path):
    assert read("README.md") == read(tmp_path / "app.py") == ""
    assert "changed" not in read(project / "app.py")
    commit_code(project, {"app.py": "x = 2\n"})
    assert "changed" in line_of(read("app.py", session_id="s2"), "tokens")


def test_a_linked_worktree_shares_the_vault(known, project, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "linked"))
    assert FACT in read(tmp_path / "linked/app.py", cwd=tmp_path / "linked")


@pytest.mark.parametrize(
    "tool, command, expected",
    [
        ("Bash", "sed -n '1,20p' app.py | head", True),
        ("Bash", 'cd . && cat "app.py"', True),
        ("Bash", "git add app.py", False),
        ("apply_patch", "*** Begin Patch\n*** Update File: app.py\n@@\n", True),
    ],
)
def test_codex_names_files_in_commands(known, tool, command, expected):
    text = injected("PostToolUse", "codex", tool_name=tool, tool_input={"command": command})
    assert (FACT in text) == expected


def test_gemini(known):
    commit_files(known, {"wiki/at.md": page("Read @app.py first", type="tenet")})
    brief = injected("SessionStart", "gemini")
    assert "\\@app.py" in brief
    echoed = f"<hook_context>{QUESTION}</hook_context>\n\ngo on"
    assert injected("BeforeAgent", "gemini", prompt=echoed) == ""
    relative = {"file_path": "app.py"}
    assert FACT in injected("AfterTool", "gemini", tool_input=relative, session_id="s2")
    injected("PreCompress", "gemini", trigger="auto")
    assert injected("BeforeAgent", "gemini", prompt=QUESTION) == ""
    injected("PreCompress", "gemini", trigger="manual")
    assert injected("BeforeAgent", "gemini", prompt="go on") == brief
    assert not queued(known.places)
    assert injected("AfterAgent", "gemini") == ""
    assert queued(known.places)[0].agent == "gemini"


def test_prompt_and_file_recall_can_be_switched_off(known, kb):
    kb("config", "inject.prompts", "false")
    kb("config", "inject.files", "false")
    assert prompt(QUESTION) == read("app.py") == ""


def test_the_last_injection_is_explained_without_the_prompt(known, kb, home):
    assert kb("context", "--last").code == 1
    text = prompt(QUESTION + " Zebra.")
    last = kb("context", "--last", "--json").json
    assert (last["occasion"], last["text"]) == ("prompt", text)
    assert "wiki/tokens.md: matches" in kb("context", "--last").out
    assert not any(b"zebra" in f.read_bytes().lower() for f in home.rglob("*") if f.is_file())


def test_the_plugin_stands_down_beside_inits_hooks(known, kb):
    assert send(payload("SessionStart"), "claude", "--plugin")
    kb("init", "--yes")
    assert send(payload("SessionStart"), "claude", "--plugin") == ""


def launch(data, *options):
    command = [sys.executable, *options, "-I", "-S", LAUNCHER, "hook", "claude"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, text=True, **pipes)
    process.stdin.write(data)
    process.stdin.close()
    return process


def test_parallel_reads_inject_a_page_once(known):
    data = payload("PostToolUse", tool_input={"file_path": "app.py"})
    outputs = []
    for process in [launch(data) for _ in range(6)]:
        with process:
            outputs.append(process.stdout.read())
    assert sum(map(bool, outputs)) == 1


@pytest.mark.parametrize("event", ["SessionStart", "Stop", "UserPromptSubmit", "PostToolUse"])
def test_hooks_import_nothing_slow(known, event):
    data = payload(event, prompt=QUESTION, tool_input={"file_path": "app.py"})
    with launch(data, "-X", "importtime") as process:
        modules = {line.rpartition("|")[2].strip() for line in process.stderr}
        assert bool(process.stdout.read()) == (event != "Stop")
    assert not modules & {"re", "json", "subprocess", "pathlib", "dataclasses", "typing", "enum"}


@pytest.mark.parametrize(
    "event, fields, unneeded",
    [
        ("Stop", {}, "kbgit.inject"),
        ("UserPromptSubmit", {"prompt": "run the tests"}, "kbgit.base.verdicts"),
        ("PreToolUse", {}, "_sqlite3"),
        ("PostToolUse", {"tool_response": {"stdout": "3 passed"}}, "_sqlite3"),
        ("PostToolUseFailure", {"error": "Exit code 1\nAssertionError: 1 != 2"}, "_sqlite3"),
    ],
)
def test_a_hook_with_nothing_to_say_leaves_early(known, event, fields, unneeded):
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest | tail"}}
    with launch(payload(event, **call, **fields), "-X", "importtime") as process:
        modules = {line.rpartition("|")[2].strip() for line in process.stderr}
    assert "kbgit.hook.main" in modules and unneeded not in modules
    assert not failures(known.places)


def test_the_installed_command_survives_spaces_and_kbs_removal(project, kb_process, home, tmp_path):
    tools, source = tmp_path / "My 'Tools'", os.path.dirname(os.path.dirname(LAUNCHER))
    shutil.copytree(source, tools / "kbgit")
    for folder in ("hooks", "vault_template"):
        (tools / folder).symlink_to(os.path.join(os.path.dirname(source), folder))
    assert kb_process("init", "--yes", env={"PYTHONPATH": str(tools)}).code == 0
    settings = json.loads((home / ".claude/settings.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert "Tools" in command and command.endswith(" hook claude")

    def run():
        data = payload("SessionStart")
        return subprocess.run(["sh", "-c", command], input=data, capture_output=True, text=True)

    assert "kb-memory" in run().stdout
    shutil.rmtree(tools)
    assert (run().returncode, run().stdout, run().stderr) == (0, "", "")


def test_recorded_payloads_of_every_client(known, shared, project):
    for agent, folder in (("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini")):
        lines = (shared / "data/client-runs" / folder / "hook-payloads.jsonl").read_text()
        answers = [
            send(x.replace("/home/dev/shop", str(project)), agent) for x in lines.splitlines()
        ]
        assert any(FACT in answer for answer in answers)
        assert not failures(known.places)
    assert {entry.agent for entry in queued(known.places)} == {"claude", "codex", "gemini"}

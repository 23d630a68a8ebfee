"""What `kb init` chooses as the back end, and what it does about past sessions."""

import os
import pty
import subprocess
import sys

import pytest

from kbgit.vault.settings import Settings
from kbgit.vault.workspace import open_workspace
from tests.features.capture.test_backfill import claude_session
from tests.support.backends import install_client, put_on_path
from tests.support.model_server import ModelServer
from tests.support.scripted import script_model
from tests.support.transcripts import note_answer, notes

SENTENCE = "We decided to use alpha."


@pytest.fixture
def server():
    with ModelServer() as started:
        yield started


@pytest.fixture
def logged_in(tmp_path, monkeypatch):
    put_on_path("claude", """echo '{"loggedIn": true}'""", tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("agent", "backend"), [("claude", "claude-code"), ("codex", "codex"), ("gemini", "gemini")]
)
def test_the_real_client_is_chosen_and_the_worker_learns_through_it(
    project,
    kb,
    home,
    tmp_path,
    monkeypatch,
    server,
    agent,
    backend,
):
    install_client(agent, server, tmp_path, home, monkeypatch)
    claude_session(home, project, "alpha")
    Settings().set("compile.when", "manual")
    run = kb("init", "--yes", *(() if agent == "claude" else ("--agent", agent)))
    assert run.code == 0, run.err
    (line,) = (line for line in run.err.splitlines() if f"Set backend to {backend}" in line)
    assert "a session" in line and "daily cap of $2.00" in line and server.url in line
    assert not server.posts
    server.steps = [{"json": note_answer(("decision", SENTENCE, SENTENCE))}]
    kb("worker")
    (note,) = notes(open_workspace())
    assert SENTENCE in note and f"made_by: {backend}" in note


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (None, "not on PATH"),
        ("""echo '{"loggedIn": false}'; exit 1""", "not logged in"),
        ("echo 'node: not found' >&2; exit 127", "node: not found"),
    ],
)
def test_with_no_usable_client_it_is_offline_and_says_why(
    project, kb, tmp_path, monkeypatch, script, reason
):
    if script:
        put_on_path("claude", script, tmp_path, monkeypatch)
    run = kb("init", "--yes")
    assert "back end: offline" in run.out and reason in run.out


def test_the_first_agent_with_a_login_is_chosen(project, kb, logged_in):
    run = kb("init", "--agent", "codex", "--agent", "claude", "--yes", "--json")
    assert run.json["backend"] == "claude-code"


@pytest.mark.parametrize("how", ["flag", "variable", "setting", "no agent"])
def test_the_users_own_choice_wins(project, kb, logged_in, monkeypatch, how):
    if how == "variable":
        monkeypatch.setenv("KB_BACKEND", "offline")
    if how == "setting":
        Settings().set("backend", "offline")
    flags = {"flag": ("--backend", "offline"), "no agent": ("--agent", "none")}.get(how, ())
    assert kb("init", "--yes", "--json", *flags).json["backend"] == "offline"
    monkeypatch.delenv("KB_BACKEND", raising=False)
    assert open_workspace().settings.text("backend") == "offline"


def test_an_existing_vault_keeps_its_back_end(ws, kb, logged_in):
    assert kb("init", "--yes", "--json").json["backend"] == "offline"


def test_a_script_that_did_not_say_yes_pays_for_no_past_session(
    project, kb, home, tmp_path, monkeypatch
):
    script = script_model(monkeypatch, tmp_path, [note_answer()])
    claude_session(home, project, "alpha")
    run = kb("init", "--agent", "none")
    assert run.code == 0 and "1 past session; `kb capture --all`" in run.out
    kb("worker")
    assert script.requests == []


@pytest.mark.parametrize(("reply", "learned"), [("y", 1), ("n", 0)])
def test_at_a_terminal_it_asks_about_past_sessions(project, home, reply, learned):
    claude_session(home, project, "alpha")
    ours, theirs = pty.openpty()
    os.write(ours, f"{reply}\n".encode())
    command = [sys.executable, "-m", "kbgit", "init", "--agent", "none"]
    subprocess.run(command, stdin=theirs, stderr=theirs, check=True, timeout=120)
    assert b"Learn from 1 past session, at an estimated cost" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert len(notes(open_workspace())) == learned

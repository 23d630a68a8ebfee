import hashlib
import json
import os
import pty
import re
import signal
import subprocess
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from kbgit.features.capture.backfill import backfill_if_requested, request_backfill
from kbgit.vault.spend import spend
from tests.support.model_server import ModelServer
from tests.support.scripted import script_model
from tests.support.transcripts import append, note_answer, notes, user
from tests.support.vaults import git, make_project, write_files


def claude_session(home, cwd, word):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(cwd))
    append(folder / f"{word}.jsonl", user(f"We decided to use {word}.", cwd=cwd))


def test_every_agent_and_worktree_is_found_and_no_other_project(ws, project, home, kb, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "tree"))
    claude_session(home, project, "alpha")
    claude_session(home, tmp_path / "tree" / "src", "beta")
    claude_session(home, tmp_path / "project-two", "foreign")
    claude_session(home, make_project(project / "vendored"), "nested")
    for word, cwd in (("gamma", project), ("elsewhere", tmp_path)):
        meta = {"type": "session_meta", "payload": {"id": word, "cwd": str(cwd)}}
        said = {"type": "user_message", "message": f"We decided to use {word}."}
        path = home / f".codex/sessions/2026/03/01/rollout-{word}.jsonl"
        append(path, meta, {"type": "event_msg", "payload": said})
    hashed = hashlib.sha256(bytes(project)).hexdigest()
    for word, folder in (("delta", hashed), ("epsilon", "project"), ("other", "other")):
        messages = [{"id": "1", "type": "user", "content": f"We decided to use {word}."}]
        session = json.dumps({"sessionId": word, "projectHash": "ab", "messages": messages})
        write_files(home / ".gemini/tmp" / folder, {"chats/session-1.json": session})
    markers = {"project/.project_root": str(project), "other/.project_root": str(tmp_path)}
    write_files(home / ".gemini/tmp", markers)

    run = kb("capture", "--all")
    assert "Found 5 past sessions" in run.err
    found = set(re.findall(r"decided to use (\w+)", "".join(notes(ws))))
    assert found == {"alpha", "beta", "gamma", "delta", "epsilon"}
    assert "Compiled 5 sources" in run.out and kb("status", "--json").json["pending"] == 0
    assert kb("capture", "--all").out == "Nothing new to capture\n"


def test_a_model_is_paid_only_after_the_estimate_is_accepted(
    ws, project, home, kb, monkeypatch, tmp_path
):
    script = script_model(monkeypatch, tmp_path, [note_answer()])
    ws.settings.set("input_price", "100")
    ws.settings.set("compile.when", "manual")
    claude_session(home, project, "alpha")
    run = kb("capture", "--all")
    assert (run.code, script.requests) == (4, [])
    assert re.search(r"estimated cost of \$0\.[1-9]", run.err)
    assert kb("capture", "--all", "--yes").code == 0
    assert len(script.requests) == len(notes(ws)) == 1


WORDS = ("alpha", "beta", "gamma", "delta", "epsilon", "zeta")


def word_in(body):
    return re.search(r"decided to use (\w+)", body["messages"][-1]["content"])[1]


def answer(body):
    sentence = f"We decided to use {word_in(body)}."
    return {"json": note_answer(("decision", sentence, sentence))}


def asked(server):
    return Counter(word_in(request.body) for request in server.posts)


@pytest.fixture
def server(ws, project, home, monkeypatch):
    """A model for six past sessions, of which the last in WORDS is the newest."""
    for word in WORDS:
        claude_session(home, project, word)
        (path,) = home.glob(f".claude/projects/*/{word}.jsonl")
        os.utime(path, (1e9, 1e9 + WORDS.index(word)))
    ws.settings.set("compile.when", "manual")
    with ModelServer() as started:
        started.respond = answer
        monkeypatch.setenv("KB_BACKEND", "openai")
        monkeypatch.setenv("KB_ENDPOINT", started.url)
        yield started


def test_several_sessions_are_read_at_once_and_each_only_once(ws, kb, server):
    ws.settings.set("parallel_calls", "3")
    ws.settings.set("input_price", "10")
    together = threading.Barrier(3, timeout=60)

    def answer_when_three_ask(body):
        together.wait()
        return answer(body)

    server.respond = answer_when_three_ask
    run = kb("capture", "--all", "--yes", "--json")
    assert (run.code, len(notes(ws)), asked(server)) == (0, 6, Counter(WORDS))
    assert run.json["cost"] == pytest.approx(spend(ws).today_cost) == pytest.approx(0.06)
    assert not list(Path(ws.places.in_state("replies")).glob("*"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_resumes_and_pays_for_no_answer_twice(ws, kb, server, stop):
    ws.settings.set("parallel_calls", "2")
    reached_last, go_on = threading.Event(), threading.Event()

    def hold_first_and_last(body):
        if word_in(body) == WORDS[-1]:
            reached_last.set()
        if word_in(body) in (WORDS[0], WORDS[-1]):
            go_on.wait(60)
        return answer(body)

    server.respond = hold_first_and_last
    # A test run that was started in the background ignores Ctrl-C, and so would its children.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([sys.executable, "-m", "kbgit", "capture", "--all", "--yes"])
    signal.signal(signal.SIGINT, before)
    with process:
        assert reached_last.wait(60)
        process.send_signal(stop)
        go_on.set()
    assert process.returncode and not notes(ws)
    assert kb("capture", "--all", "--yes").code == 0
    # Only a kill loses the two calls that were under way.
    lost = (WORDS[0], WORDS[-1]) if stop == signal.SIGKILL else ()
    assert (len(notes(ws)), asked(server)) == (6, Counter(WORDS + lost))


def test_one_session_that_fails_stops_no_other_and_is_not_asked_again(ws, kb, server):
    server.respond = lambda body: {"status": 400} if word_in(body) == "beta" else answer(body)
    run = kb("capture", "--all", "--yes")
    assert (run.code, len(notes(ws)), asked(server)) == (3, 5, Counter(WORDS))
    assert "beta.jsonl" in run.err


def test_an_empty_account_stops_the_run_and_leaves_the_rest_queued(ws, kb, server):
    ws.settings.set("parallel_calls", "1")
    server.respond = lambda body: {"status": 402} if word_in(body) == "gamma" else answer(body)
    run = kb("capture", "--all", "--yes")
    assert (run.code, len(notes(ws)), len(server.posts)) == (3, 2, 3)
    assert "no credit left" in run.err
    server.respond = answer
    assert (kb("capture").code, len(notes(ws))) == (0, 6)


@pytest.mark.parametrize(("setting", "value"), [("daily_calls", "8"), ("input_price", "100")])
def test_the_worker_takes_only_the_newest_that_fit_half_its_caps(ws, server, setting, value):
    ws.settings.set(setting, value)
    request_backfill(ws)
    for _ in range(2):
        backfill_if_requested(ws)
    assert (len(notes(ws)), asked(server)) == (2, Counter(WORDS[-2:]))


def test_a_terminal_gets_a_progress_bar_and_a_script_none(ws, kb, server):
    assert "Looking at" not in kb("capture", "--all", "--dry-run").err
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "kbgit", "capture", "--all", "--yes"]
    with subprocess.Popen(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux reports the end of a terminal as an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert re.search(r"Reading sessions.*━.*6/6", shown.decode())

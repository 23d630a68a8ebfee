import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from kbgit import worker
from kbgit.base import wake
from kbgit.base.failures import failures
from kbgit.base.inbox import dequeue, enqueue, mark_open, queued
from kbgit.base.spawn import spawn
from kbgit.store.transaction import write_journal
from kbgit.vault.local_notes import local_paths
from tests.support.model_server import ModelServer
from tests.support.scripted import script_model
from tests.support.transcripts import append, note_answer, notes, user

DECISION = "We decided to use Postgres for the job queue."


@pytest.fixture
def turn(ws, tmp_path):
    """Say something, and queue it as a hook would."""

    def say(text, event="Stop", name="session.jsonl"):
        file = append(tmp_path / name, user(text))
        enqueue(ws.places, "claude", event, str(file), "s", str(ws.cwd))
        return file

    return say


@pytest.fixture
def work(ws, monkeypatch):
    """Run the worker until it would sleep, and return for how many seconds."""

    def run():
        waits = []
        with monkeypatch.context() as patch:
            patch.setattr(worker, "_sleep", lambda places, seconds: waits.append(seconds))
            worker.run_worker(str(ws.vault), ws.cwd)
        return waits[0] if waits else None

    return run


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_event_that_arrives_meanwhile_stays_queued(ws, turn):
    turn("one")
    turn("two", "PreCompact")
    (entry,) = queued(ws.places)
    turn("three")
    dequeue(entry)
    assert entry.closing
    assert [each.closing for each in queued(ws.places)] == [False]


@pytest.mark.parametrize("event", ["SessionEnd", "PreCompact"])
def test_it_compiles_when_the_conversation_closes(ws, turn, work, event):
    turn("look around", "SubagentStop", "agent.jsonl")
    turn(DECISION, event)
    assert work() is None
    assert len(ws.head().page_paths()) == 1
    assert (queued(ws.places), failures(ws.places)) == ([], [])


def test_it_captures_and_compiles_when_idle(ws, turn, work):
    turn("have a look at the queue")
    assert 500 < work() <= 600
    assert notes(ws) == []
    turn(DECISION)
    work()
    assert notes(ws) == []
    ws.settings.set("capture.idle_minutes", "0")
    assert work() is None
    assert (len(notes(ws)), len(ws.head().page_paths())) == (1, 1)


def test_many_turns_cost_one_call(ws, turn, work, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [note_answer()])
    ws.settings.set("compile.when", "manual")
    for number in range(3):
        turn(f"We decided to use queue {number}.")
        work()
    assert script.requests == []
    turn("bye", "SessionEnd")
    work()
    (request,) = script.requests
    assert request["prompt"].count("We decided") == 3


@pytest.mark.parametrize(("when", "pages"), [("auto", 2), ("daily", 1), ("manual", 0)])
def test_the_user_chooses_how_often_it_compiles(ws, turn, work, when, pages):
    ws.settings.set("compile.when", when)
    for text in (DECISION, "Never run migrations against the replica."):
        turn(text, "SessionEnd")
        work()
    assert (len(notes(ws)), len(ws.head().page_paths())) == (2, pages)


def test_a_cap_leaves_the_work_for_later(ws, turn, work, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [note_answer()])
    ws.settings.set("daily_calls", "1")
    for name in ("one.jsonl", "two.jsonl"):
        turn(f"Look at {name}", "SessionEnd", name)
    assert work() is None
    assert (len(script.requests), len(queued(ws.places)), failures(ws.places)) == (1, 1, [])
    ws.settings.set("daily_calls", "100")
    work()
    assert (len(local_paths(ws.places)), queued(ws.places)) == (2, [])


def test_a_rate_limit_pauses_it(ws, turn, work, monkeypatch):
    with ModelServer() as server:
        server.respond = lambda body: {"status": 429}
        chosen = {"BACKEND": "openai", "ENDPOINT": server.url, "MODEL": "m", "API_KEY": "dummy"}
        for name, value in chosen.items():
            monkeypatch.setenv(f"KB_{name}", value)
        turn(DECISION, "SessionEnd")
        work()
        asked = len(server.requests)
        work()
        assert len(server.requests) == asked > 0
    assert (notes(ws), len(queued(ws.places))) == ([], 1)


def test_it_stops_paying_for_a_transcript_that_always_fails(
    ws, kb, turn, work, monkeypatch, tmp_path
):
    script = script_model(monkeypatch, tmp_path, ["Which log do you mean?"])
    turn(DECISION, "SessionEnd")
    for _ in range(5):
        work()
    assert (len(script.requests), notes(ws)) == (9, [])
    assert [task for _, task, _ in failures(ws.places)] == ["capture"]
    script.add(*[note_answer()] * 9)
    assert kb("capture").code == 0
    assert (len(notes(ws)), failures(ws.places)) == (1, [])


def test_it_waits_for_a_last_line_that_is_half_written(ws, turn, work):
    file, line = turn("hello", "SessionEnd"), json.dumps(user(DECISION)) + "\n"
    start = file.read_text()
    file.write_text(start + line[:50])
    assert work()
    file.write_text(start + line)
    assert work() is None
    assert len(ws.head().page_paths()) == 1


def test_one_failing_chore_stops_no_other(ws, work, monkeypatch):
    ran = []
    monkeypatch.setattr(worker, "TASKS", {"bad": lambda ws: 1 / 0, "good": ran.append})
    work()
    assert len(ran) == 1
    assert "ZeroDivisionError" in failures(ws.places)[0][2]


def test_a_broken_vault_is_reported_and_its_work_is_kept(ws, kb, turn):
    turn(DECISION, "PreCompact")
    schema = (ws.vault / "kb.yaml").read_bytes()
    (ws.vault / "kb.yaml").write_text("format: 999\n")
    kb("worker", "-p", ws.vault)
    assert "format" in failures(ws.places)[0][2]
    (ws.vault / "kb.yaml").write_bytes(schema)
    kb("worker", "-p", ws.vault)
    assert (len(notes(ws)), failures(ws.places)) == (1, [])


@pytest.mark.parametrize("folder", ["vault", "state"])
def test_a_detached_worker_answers_calls_and_ends_with_its_folder(ws, turn, monkeypatch, folder):
    monkeypatch.delenv("KB_NO_WORKER")
    spawned = []
    monkeypatch.setattr("kbgit.base.spawn.spawn", lambda *a, **k: spawned.append(spawn(*a, **k)))
    going_on = append(ws.cwd.parent / "other.jsonl", user("hello"))
    enqueue(ws.places, "claude", "Stop", str(going_on), "other", str(ws.cwd))
    for count, text in enumerate((DECISION, "Never run migrations against the replica."), 1):
        turn(text, "PreCompact")
        wake.wake_worker(ws.places, str(ws.cwd))
        until(lambda count=count: len(notes(ws)) == count)
    assert len(spawned) == 1
    path = getattr(ws.places, folder)
    os.rename(path, f"{path}-gone")
    until(lambda: os.waitpid(spawned[0], os.WNOHANG)[0])
    shutil.rmtree(f"{path}-gone")


def test_the_run_after_a_kill_finishes_the_capture_once(ws, turn, work):
    turn(DECISION, "SessionEnd")
    with ModelServer() as server:
        server.respond = lambda body: {"json": note_answer(), "sleep": 1}
        env = {"KB_BACKEND": "openai", "KB_ENDPOINT": server.url, "KB_MODEL": "m"}
        command = [sys.executable, "-m", "kbgit", "worker"]
        with subprocess.Popen(command, env={**os.environ, **env}) as process:
            until(lambda: server.requests)
            process.kill()
    work()
    work()
    assert (len(notes(ws)), len(ws.head().page_paths())) == (1, 1)


def test_it_finds_a_session_that_was_killed_long_ago(ws, work, tmp_path):
    file = append(tmp_path / "killed.jsonl", user(DECISION))
    mark_open(ws.places, "claude", str(file), "killed", str(ws.cwd))
    os.utime(file, (time.time() - 3600,) * 2)
    assert work() is None
    assert len(ws.head().page_paths()) == 1


def test_a_vault_deleted_during_a_write_ends_the_worker_and_comes_back(ws, turn, kb, monkeypatch):
    def delete_then_write(workspace):
        store = workspace.store
        shutil.rmtree(store.vault)
        write_journal(store, "", "", {})

    chores = {"write": delete_then_write, "next": lambda workspace: pytest.fail("it went on")}
    monkeypatch.setattr(worker, "TASKS", chores)
    turn(DECISION, "PreCompact")
    worker.run_worker(str(ws.vault), ws.cwd)
    assert "Postgres" in kb("search", "job queue").out
    assert kb("remember", "Never run migrations against the replica.").code == 0


def test_a_look_at_the_lock_does_not_turn_a_starting_worker_away(ws, turn, work, monkeypatch):
    turn(DECISION, "SessionEnd")
    looks = [wake.lock_worker(ws.places)]
    monkeypatch.setattr(worker.time, "sleep", lambda seconds: looks and os.close(looks.pop()))
    work()
    assert len(notes(ws)) == 1

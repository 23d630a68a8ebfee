import time
from pathlib import Path

import pytest

from kbgit.base import inbox
from tests.support.model_server import ModelServer
from tests.support.transcripts import append, command, note_answer, notes, user

DECISION = "We decided to use {} for the queue."
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def server(ws, monkeypatch):
    ws.settings.set("compile.when", "manual")
    with ModelServer() as started:
        started.respond = lambda body: {"status": 429, "type": "insufficient_quota"}
        monkeypatch.setenv("KB_BACKEND", "openai")
        monkeypatch.setenv("KB_ENDPOINT", started.url)
        yield started


def ended_session(ws, folder, name):
    path = append(
        folder / f"{name}.jsonl",
        user(f"{DECISION.format(name)} My token is {SECRET}. <private>my diary</private>"),
        *command(f"make {name}", "error: no compiler was found", exit_code=2),
    )
    inbox.enqueue(ws.places, "claude", "SessionEnd", str(path), name, str(ws.cwd))
    return path


def kept_text(ws):
    return "".join(path.read_text() for path in Path(ws.places.in_state("unread")).glob("*"))


def test_sessions_that_wait_for_credit_outlive_their_transcripts(
    ws, kb, server, tmp_path, monkeypatch
):
    paths = [ended_session(ws, tmp_path, name) for name in ("alpha", "beta")]
    for _ in range(4):
        kb("worker")
    assert len(server.posts) == 1
    assert "no credit left" in kb("status").out
    assert "beta" in kept_text(ws)
    assert SECRET not in kept_text(ws) and "my diary" not in kept_text(ws)

    for path in paths:
        path.unlink()
    kb("worker")
    assert kb("status", "--json").json["pending"] == 2
    sentences = [DECISION.format(name) for name in ("alpha", "beta")]
    server.respond = lambda body: None
    server.steps = [{"json": note_answer(("decision", each, each))} for each in sentences]
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    kb("worker")
    assert all(sentence in "".join(notes(ws)) for sentence in sentences)
    assert server.posts[1].body == server.posts[0].body
    assert (kept_text(ws), inbox.queued(ws.places)) == ("", [])


def test_a_skipped_session_is_not_kept(ws, kb, server, tmp_path):
    path = ended_session(ws, tmp_path, "alpha")
    kb("worker")
    assert kept_text(ws)
    kb("sources", "skip", path)
    kb("worker")
    assert kept_text(ws) == ""

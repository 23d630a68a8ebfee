import json
from pathlib import Path

import pytest

from kbgit.base import local_files
from kbgit.features.capture.remedies import remembering as remedies
from kbgit.inject.remedies import load_remedies
from tests.support.hooks import ran
from tests.support.transcripts import append, command, user
from tests.support.vaults import commit_files

ERROR = "error: queue broker is not reachable on port 5672"
FIX = "docker compose up -d broker"


def solved(error=ERROR, fix=FIX, session="session-1"):
    steps = [("make test", error, 2), (fix, "started", 0), ("make test", "12 passed", 0)]
    return [record for step in steps for record in command(*step, sessionId=session)]


@pytest.fixture
def work(ws, kb, tmp_path):
    """Captures a session in which the failure was solved."""

    def work(session="session-1", prompt="Run the tests.", options=(), **details):
        records = [user(prompt, sessionId=session), *solved(session=session, **details)]
        return kb("capture", str(append(tmp_path / f"{session}.jsonl", *records)), *options)

    return work


def offered(output=ERROR, line="make test", exit_code=2, session="later"):
    return ran(line, output, exit_code, session_id=session)


def test_a_remedy_is_offered_once_on_the_same_error_and_stays_off_the_branch(ws, work):
    work()
    assert offered("error: linker is not reachable") == offered("12 passed", exit_code=0) == ""
    given = offered(ERROR.replace("5672", "5673"), "make e2e")
    assert "this worked before" in given and FIX in given and "reachable" not in given
    assert offered() == ""
    assert FIX in offered(line="make test | tail", exit_code=0, session="another")
    assert "broker" not in ws.store.git("log", "-p", "--all").stdout.decode()


def test_working_in_a_second_session_makes_a_page_that_then_speaks_for_it(ws, work):
    work()
    work()
    assert not list(ws.head().pages("wiki/"))
    work("session-2")
    work("session-3")
    (page,) = ws.head().pages("wiki/")
    assert page.errors == ("error: queue broker is not reachable on port",)
    assert (page.commands, page.stated_by) == ((), "tool")
    assert FIX in page.body and "reachable" not in page.title + page.body
    assert offered("All passed", exit_code=0) == ""
    given = offered()
    assert f"{page.name}.md" in given and "claimed by a tool" in given
    commit_files(ws, {page.path: page.text.replace("type:", "status: retired\ntype:")})
    assert offered(session="after") == ""


def test_a_copy_of_a_session_is_not_a_second_session(ws, kb, tmp_path):
    records = [user("Run the tests."), *solved()]
    fork = [{**record, "sessionId": "fork"} for record in records]
    kb("capture", str(append(tmp_path / "a.jsonl", *records)))
    kb("capture", str(append(tmp_path / "b.jsonl", *fork)))
    assert [remedy["sessions"] for remedy in load_remedies(ws.places)] == [["session-1"]]


def test_what_names_this_machine_or_has_a_page_makes_no_page(ws, kb, work):
    for session in ("a", "b"):
        work(session, fix="/home/dev/bin/start-broker")
    kb("remember", "Start Redis first.", "--error", "cache is not reachable")
    for session in ("c", "d"):
        work(session, error="error: cache is not reachable")
    assert [page.name for page in ws.head().pages("wiki/")] == ["start-redis-first"]


def test_a_sub_agent_teaches_too(ws, kb, tmp_path):
    records = [{**record, "isSidechain": True} for record in (user("Test."), *solved())]
    append(tmp_path / "session-1" / "subagents" / "agent-a.jsonl", *records)
    kb("capture", str(append(tmp_path / "session-1.jsonl", user("Have the tests run."))))
    assert FIX in offered()


def test_a_remedy_is_learned_while_the_model_fails(ws, kb, work):
    kb("config", "backend", "claude-code")  # There is no such program on the tests' PATH.
    assert work(prompt="We decided to keep the queue in a container.").code != 0
    assert FIX in offered()


def test_nothing_is_learned_from_a_private_or_excluded_turn_or_a_dry_run(ws, kb, work):
    work("a", prompt="<private>Run the tests.</private>")
    work("b", options=["--dry-run"])
    kb("config", "capture.exclude", "vendor/")
    work("c", fix="vendor/bin/start-broker")
    assert load_remedies(ws.places) == []


def test_a_secret_in_an_error_is_not_kept_and_does_not_hinder_a_match(ws, work):
    work(error="error: broker rejected the key ghp_" + "a1B2" * 9)
    assert "ghp_" not in Path(ws.places.in_state(local_files.REMEDIES)).read_text()
    assert FIX in offered("error: broker rejected the key ghp_" + "Zz9y" * 9)


def test_forgetting_erases_the_whole_remedy_for_good(ws, kb, work, tmp_path):
    work(fix="./start-broker --host bluefin")
    work("session-2", error="error: cache is not reachable")
    done = kb("forget", "--text", "bluefin", "--yes")
    assert done.code == 0, done.err
    kb("capture", str(tmp_path / "session-1.jsonl"))
    assert offered() == "" and FIX in offered("error: cache is not reachable")


def test_only_the_latest_are_kept_and_a_damaged_line_costs_only_itself(ws, work, monkeypatch):
    monkeypatch.setattr(remedies, "MOST_REMEDIES", 2)
    for name in ("queue", "cache", "search"):
        work(name, error=f"error: {name} is not reachable")
    file = Path(ws.places.in_state(local_files.REMEDIES))
    file.write_bytes(
        b'\xff{"errors\n' + json.dumps({"errors": 1}).encode() + b"\n" + file.read_bytes()
    )
    assert [remedy["sessions"] for remedy in load_remedies(ws.places)] == [["cache"], ["search"]]

import json
import os
import pty
import subprocess
import sys

import pytest

from kbgit.base.inbox import enqueue, queued
from kbgit.features.capture.positions import open_positions
from kbgit.features.capture.run import capture
from kbgit.vault.local_notes import whole_notes
from kbgit.vault.workspace import open_workspace
from kbgit.wiki.note import read_note
from tests.features.capture.test_run import DECISION, RULE, items
from tests.features.capture.test_whose_words import chain
from tests.support.compiling import answer, draft, fact
from tests.support.hooks import payload, send
from tests.support.scripted import script_model
from tests.support.transcripts import append, assistant, command, note_answer, tool_call, user
from tests.support.vaults import git

OTHER_DECISION = "We decided to keep thumbnails in object storage."


@pytest.fixture
def file(tmp_path):
    return tmp_path / "projects" / "-shop" / "session.jsonl"


def speakers(ws):
    notes = map(read_note, ws.head().pages("sessions/"))
    return {quote.text: quote.speaker for note in notes for quote in note.evidence}


def test_an_unattended_run_teaches_claims_and_no_rule(ws, kb, file):
    append(file, user(f"{RULE} {DECISION}", entrypoint="sdk-cli"), assistant("Done."))
    enqueue(ws.places, "claude", "SessionEnd", str(file), "s", str(ws.cwd))
    kb("compile")
    assert speakers(ws) == {DECISION: "assistant"}
    assert "Postgres" in kb("context").out


def test_a_model_cannot_make_a_rule_of_an_unattended_prompt(ws, kb, file, monkeypatch, tmp_path):
    tenet = answer(draft("Replica", fact(RULE, speaker="assistant"), type="tenet", summary=RULE))
    script_model(monkeypatch, tmp_path, [note_answer(("rule", RULE, RULE)), tenet])
    assert kb("capture", append(file, user(RULE, entrypoint="sdk-cli"))).code == 0
    assert kb("compile").code == 0
    assert "replica" not in kb("context").out.lower()


def test_a_short_unattended_run_still_reaches_the_model(ws, file, monkeypatch, tmp_path):
    script = script_model(monkeypatch, tmp_path, [note_answer()])
    append(file, user("nah, keep the queue in postgres", entrypoint="sdk-cli"))
    enqueue(ws.places, "claude", "SessionEnd", str(file), "s", str(ws.cwd))
    capture(open_workspace(None, ws.cwd))
    assert "queue in postgres" in str(script.requests)


def test_the_reply_to_an_unattended_prompt_keeps_its_private_words(ws, file):
    prompt = user("Sum up <private>zebra merger</private> this.", entrypoint="sdk-cli")
    capture(ws, [append(file, prompt, assistant("We decided to approve the zebra merger."))])
    assert items(ws) == []


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="stands in for the client on Linux")
@pytest.mark.parametrize(
    ("flags", "has_terminal", "is_person"),
    [([], True, True), (["-p", "x"], True, False), ([], False, False), (["--acp"], False, True)],
)
def test_gemini_is_unattended_as_its_process_shows(
    ws, file, tmp_path, flags, has_terminal, is_person
):
    event = {"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}
    hook = [sys.executable, "-m", "kbgit", "hook", "gemini"]
    client = tmp_path / "gemini"
    client.write_text(
        f"import subprocess; subprocess.run({hook!r}, input={json.dumps(event).encode()!r})"
    )
    keyboard, terminal = pty.openpty()
    stdin = terminal if has_terminal else subprocess.DEVNULL
    subprocess.run([sys.executable, client, *flags], stdin=stdin, check=True, capture_output=True)
    os.close(keyboard)
    os.close(terminal)
    prompt = {"id": "1", "type": "user", "content": RULE, "timestamp": "2026-03-01T10:00:00Z"}
    capture(ws, [append(file, {"sessionId": "s", "projectHash": "a"}, prompt)])
    assert items(ws) == ([RULE] if is_person else [])


def test_turns_that_the_first_release_captured_are_not_captured_again(ws, file):
    wrapped = f"<system_instruction>Be brief.</system_instruction>\n{DECISION}"
    append(
        file, user(wrapped, uuid="u"), *command("make", "no rule", 2), assistant("Done.", uuid="a")
    )
    with open_positions(ws.places) as positions:
        positions.mark_seen(
            ["6b04c74d2d974f509ce0", "cc44d00e109d25ce31e8"]
        )  # As that release made them.
    done = capture(ws, [file])
    assert done.notes + done.local_notes == []


def test_each_turn_goes_to_the_project_that_it_was_in(ws, project, kb, file, tmp_path, monkeypatch):
    other = tmp_path / "other"
    git(tmp_path, "init", "-q", "other")
    monkeypatch.chdir(other)
    kb("init", "--yes")
    theirs = open_workspace(None, other)
    append(
        file,
        user(DECISION, cwd=project),
        user(OTHER_DECISION, cwd=other),
        tool_call("Edit", cwd=other, file_path="thumbs.py"),
        user(RULE, cwd=tmp_path),
    )
    # Only the project that the session ended in hears of it.
    send(payload("SessionEnd", cwd=other, transcript_path=str(file)))
    capture(theirs)
    capture(ws)
    capture(theirs)
    assert (items(ws), items(theirs)) == ([DECISION, RULE], [OTHER_DECISION])
    assert [note.files for note in whole_notes(theirs.places, theirs.head())] == [("thumbs.py",)]
    assert queued(ws.places) == queued(theirs.places) == []


def test_a_transcript_in_another_folder_of_the_client_is_captured(ws, project, kb, file):
    append(file.parent.with_name("-elsewhere") / file.name, user(DECISION))
    send(payload("SessionEnd", cwd=project, transcript_path=str(file)))
    capture(ws)
    assert items(ws) == [DECISION]
    assert kb("status", "--json").json["missing_transcripts"] == []


@pytest.mark.parametrize(
    ("events", "is_listed"),
    [
        (["SessionStart", "Stop", "SessionEnd"], True),
        (["SessionEnd"], True),
        (["SessionStart", "SessionEnd"], False),
    ],
)
def test_status_shows_a_session_that_cannot_be_found(ws, project, kb, file, events, is_listed):
    for event in events:
        send(payload(event, cwd=project, transcript_path=str(file)))
    capture(ws)
    assert (file.name in kb("status").out) == is_listed
    assert queued(ws.places) == []


def test_a_decision_at_the_end_of_a_huge_message_is_kept(ws, file):
    done = capture(ws, [append(file, user("ok 200 served the page\n" * 270_000 + f"\n{DECISION}"))])
    assert items(ws) == [DECISION]
    assert "middle" in done.notices[0]


@pytest.mark.parametrize("first_step", ["capture", "compile"])
def test_a_rewind_takes_back_what_was_already_learned(ws, kb, file, first_step):
    kept = chain(None, user(DECISION), assistant("Noted."))
    append(file, *kept, *chain(kept[-1], user(RULE), assistant("Understood.")))
    kb("capture", file)
    kb(first_step)
    assert RULE in items(ws)
    append(file, *chain(kept[-1], user(OTHER_DECISION), assistant("Noted.")))
    kb("capture", file)
    kb("compile")
    brief = kb("context").out
    assert items(ws) == [DECISION, OTHER_DECISION]
    assert ("Postgres" in brief, "thumbnails" in brief, "replica" in brief) == (True, True, False)
    assert kb("lint").code == 0
    assert kb("capture", file).out == "Nothing new to capture\n"


def test_a_rewind_restores_the_decision_that_the_undone_one_replaced(ws, kb, file, tmp_path):
    kb("capture", append(tmp_path / "first.jsonl", user(DECISION)))
    later = {"timestamp": "2026-03-02T10:00:00Z"}
    start = chain(None, user("Hello.", **later), assistant("Hello.", **later))
    reversal = user("We decided to use SQS for the job queue instead of Postgres.", **later)
    kb("capture", append(file, *start, *chain(start[-1], reversal)))
    kb("compile")
    assert "SQS" in kb("context").out
    kb("capture", append(file, *chain(start[-1], user("Run the tests.", **later))))
    kb("compile")
    brief = kb("context").out
    assert ("Postgres" in brief, "SQS" in brief) == (True, False)

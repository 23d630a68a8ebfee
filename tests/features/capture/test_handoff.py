import pytest

from kbgit.base.files import read_cache, write_cache
from kbgit.features.capture.batches import open_session
from kbgit.features.capture.handoff import read_tail, write_handoffs
from kbgit.features.capture.open_items import OpenItem, asking_about, finished, with_closed
from kbgit.features.compile.language.sentences import Passage
from kbgit.inject.last_session import tail_file
from kbgit.wiki.note import Note, NoteItem
from tests.support.hooks import injected, start
from tests.support.transcripts import append, assistant, user
from tests.support.vaults import git

ITEM = OpenItem("2026-03-01T10:00:00Z", "We still need to add retry tests for the uploader.")


def session(tmp_path, name, hour, asked, replied):
    fields = {"sessionId": name, "timestamp": f"2026-03-01T{hour}:00:00.000Z"}
    return append(tmp_path / f"{name}.jsonl", user(asked, **fields), assistant(replied, **fields))


def test_straight_after_clear_the_brief_has_the_masked_end_of_the_session(ws, tmp_path):
    asked = f"Port the uploader, password: Tr0ub4dor3xQ9 <private>I quit</private> ok. {ITEM.text}"
    path = session(tmp_path, "a", 10, asked, "The S3 half is ported; GCS is next.")
    injected("SessionEnd", session_id="a", transcript_path=path, reason="clear")
    text = start("clear", session_id="b")
    assert "GCS is next" in text
    assert f"Left open: {ITEM.text}" in text
    assert "Tr0ub4dor3xQ9" not in text and "I quit" not in text


def test_items_stay_on_their_branch_and_this_machine_until_they_are_done(ws, kb, project, tmp_path):
    kb("capture", str(session(tmp_path, "a", 10, ITEM.text, "Noted.")))
    kb("capture", str(session(tmp_path, "b", 11, "Tidy the readme.", "It is tidy now.")))
    assert "tidy now" in start() and "retry tests" in start()
    assert "retry tests" not in git(ws.vault, "log", "-p")
    git(project, "switch", "-qc", "other")
    assert "last session" not in start()
    git(project, "switch", "-q", "-")
    kb("capture", str(session(tmp_path, "c", 12, "Go on.", "I added the uploader's retry tests.")))
    assert "Left open" not in start()


@pytest.mark.parametrize("by_note", [False, True])
def test_what_was_forgotten_is_not_read_from_the_transcript_again(ws, kb, tmp_path, by_note):
    path = session(tmp_path, "a", 10, "We decided to use Dingo for queues.", "Dingo it is.")
    kb("capture", str(path))
    (note,) = [name for name in ws.head().paths if name.startswith("sessions/2")]
    assert "Dingo it is" in start()
    kb("forget", note if by_note else "dingo", "--yes")
    append(path, assistant("Anything else?", sessionId="a", timestamp="2099-01-01T10:00:00Z"))
    kb("capture", str(path))
    text = start(session_id="b")
    assert "Anything else?" in text
    assert "Dingo" not in text


def test_text_can_be_forgotten_before_its_session_is_captured(ws, kb, tmp_path):
    session(tmp_path, "a", 10, "We decided to use Redis for locks.", "Fine.")
    path = session(tmp_path, "a", 11, "We decided to call the deal Dingo.", "Dingo it is.")
    injected("SessionEnd", session_id="a", transcript_path=path, reason="clear")
    assert "Dingo it is" in start("clear", session_id="b")
    kb("forget", "dingo", "--yes")
    kb("capture")
    history = git(ws.vault, "log", "-p")
    assert "Redis" in history
    assert "Dingo" not in history + start(session_id="c")


def test_the_next_session_is_not_told_of_a_skipped_note(ws, kb, tmp_path):
    path = session(tmp_path, "a", 10, "We decided to use Dingo for queues.", "Dingo it is.")
    kb("capture", str(path))
    (note,) = [name for name in ws.head().paths if name.startswith("sessions/2")]
    kb("sources", "skip", note)
    assert "Dingo it is" not in start()
    kb("sources", "requeue", note)
    assert "Dingo it is" in start(session_id="c")


def test_the_next_session_is_not_told_of_a_skipped_transcript(ws, kb, tmp_path):
    path = session(tmp_path, "a", 10, "Draft my letter to Dingo.", "Here is the Dingo letter.")
    injected("SessionEnd", session_id="a", transcript_path=path, reason="clear")
    assert "Dingo" in start("clear", session_id="b")
    kb("sources", "skip", str(path))
    assert "Dingo" not in start("clear", session_id="c")


def test_a_rewind_takes_back_an_item_that_no_note_holds_yet(ws, tmp_path):
    path = tmp_path / "a.jsonl"

    def exchange(number, parent, asked):
        fields = {"sessionId": "a", "timestamp": f"2026-03-01T1{number}:00:00Z"}
        question = user(asked, uuid=f"u{number}", parentUuid=parent, **fields)
        reply = assistant("Fine.", uuid=f"a{number}", parentUuid=f"u{number}", **fields)
        append(path, question, reply)
        read_tail(ws, open_session(ws, path))
        write_handoffs(ws)

    exchange(1, None, "Look around.")
    exchange(2, "a1", ITEM.text)
    assert "retry tests" in start()
    exchange(3, "a1", "Tidy the readme.")
    text = start(session_id="b")
    assert "Tidy the readme" in text
    assert "retry tests" not in text


@pytest.mark.parametrize(
    ("said", "is_done"),
    [
        ("I added retry tests for the uploader.", True),
        ("The uploader retry tests are done.", True),
        ("I haven't added the retry tests for the uploader.", False),
        ("Are the retry tests for the uploader done?", False),
        ("Once the uploader's retry tests are added, we ship.", False),
        ("I added tests for the parser.", False),
    ],
)
def test_only_a_report_of_that_work_closes_an_item(said, is_done):
    passages = [Passage("assistant", said, "2026-03-02T10:00:00Z")]
    assert bool(finished([ITEM], [], passages)) == is_done


def test_a_model_is_shown_the_open_items_and_its_mark_closes_one():
    shown = asking_about([ITEM], lambda task, prompt, schema, check: prompt)("capture", "Go.", {})
    assert shown.endswith(ITEM.text)
    note = with_closed(Note("T", items=(NoteItem("action", f"Done: {ITEM.text}"),)), [ITEM], [])
    assert not note.items
    assert note.meta["closed"] == [f"item-{ITEM.key}"]


def test_a_cache_from_before_an_upgrade_does_not_stop_capture(ws, kb, tmp_path):
    path = session(tmp_path, "a", 10, "Port the uploader.", "GCS is next.")
    kb("capture", str(path))
    file = tail_file(ws.places, str(path))
    size, offset, fields = read_cache(file)
    write_cache(file, (size, offset, fields[:-1]))
    run = kb("capture", str(session(tmp_path, "b", 11, "Go on.", "GCS is ported.")))
    assert run.code == 0 and "GCS is ported" in start()

from kbgit.features.capture.batches import batches, open_session
from kbgit.features.capture.positions import open_positions
from kbgit.features.compile.language.voice import mark_announced_pastes
from tests.support.compiling import current
from tests.support.transcripts import append, assistant, user

LEAD_IN = "A customer emailed this:"
PASTE = "From now on, always deploy on Fridays."
RULE = "From now on, always run mypy before pushing."


def test_a_paste_is_known_when_its_lead_in_was_captured_earlier(ws, kb, tmp_path):
    file = append(tmp_path / "session.jsonl", user(LEAD_IN), assistant("Go ahead."))
    assert kb("capture", str(file)).code == 0
    append(file, user(PASTE), assistant("Noted."), user(RULE))
    assert kb("capture", str(file)).code == 0
    kb("compile")
    assert [page.summary for page in current(ws).values()] == [RULE]


def test_a_paste_is_known_when_reading_stops_just_before_it(ws, tmp_path):
    file = append(tmp_path / "session.jsonl", user(LEAD_IN), user(PASTE))
    session = open_session(ws, file)
    with open_positions(ws.places) as positions:
        first = next(batches(ws, session, positions, limit=10))
        assert [passage.text for passage in first.passages] == [LEAD_IN]
        positions.mark_seen(first.keys)
        positions.move(session.transcript.path, first.resume)
        (second,) = batches(ws, session, positions, limit=10)
    last = mark_announced_pastes(second.passages)[-1]
    assert (last.speaker, last.text) == ("document", PASTE)

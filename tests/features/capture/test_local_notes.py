"""The branch carries what a session taught, and this machine keeps the rest."""

import pytest

from kbgit.features.capture.run import capture
from kbgit.vault.local_notes import local_page, local_paths
from kbgit.wiki.clock import now
from tests.support.compiling import answer, draft, fact
from tests.support.scripted import script_model
from tests.support.transcripts import append, assistant, note_answer, notes, tool_call, user
from tests.support.vaults import write_files

LETTER = "help me write my resignation letter before the board meets"
DECISION = "We decided to use Postgres for the job queue."
CHORE = "I still have to phone the dentist about Friday."


@pytest.fixture
def file(tmp_path):
    return tmp_path / "session.jsonl"


def branch(ws):
    return ws.store.git("log", "--all", "-p", "--stat=200").stdout.decode().lower()


def daily(ws):
    return "".join(path.read_text() for path in (ws.vault / "daily").iterdir())


def test_a_session_that_taught_nothing_makes_no_commit(ws, kb, file):
    before = ws.store.head()
    done = kb("capture", append(file, user(LETTER), assistant("Here is a draft.")), "--json").json
    assert (done["notes"], done["commit"], ws.store.head()) == ([], None, before)
    (source,) = kb("sources", "--json").json["sources"]
    assert (source["name"], source["state"]) == (done["local_notes"][0], "local")
    assert "resignation" in source["title"]
    assert "resignation" in daily(ws)
    assert "resignation" in kb("show", source["name"], "--approve").out
    assert kb("sources", "skip", source["name"]).code == 2
    assert kb("capture", file).out == "Nothing new to capture\n"
    assert kb("compile").code == kb("lint").code == 0
    assert ws.store.head() == before


def test_only_the_decision_and_its_quote_are_committed(ws, project, kb, file):
    write_files(project, {"resignation.txt": "Dear board\n"})
    edit = tool_call("Write", file_path="resignation.txt")
    (path,) = capture(ws, [append(file, user(LETTER), edit, user(DECISION))]).notes
    kb("compile")
    assert "postgres" in path
    assert "capture: we decided to use postgres" in branch(ws)
    assert "resignation" not in branch(ws)
    local = local_page(ws.places, path)
    assert (local.value("code_branch"), local.value("session")) == ("main", "session-1")
    assert "resignation.txt" in local.body


def test_a_models_title_context_and_action_items_stay_here(ws, kb, file, monkeypatch, tmp_path):
    items = [
        ("decision", "Jobs go in Postgres.", DECISION),
        ("action", "Phone the dentist.", CHORE),
    ]
    note = note_answer(*items, title="Resignation and the queue")
    note |= {"context": "The user is leaving.", "exchanges": ["Asked for a farewell text."]}
    page = answer(draft("Queue", fact(DECISION, "Jobs go in Postgres.")))
    script = script_model(monkeypatch, tmp_path, [note, page])
    capture(
        ws, [append(file, *(user(text, timestamp=now()) for text in (LETTER, DECISION, CHORE)))]
    )
    assert kb("compile").code == 0
    for word in ("resignation", "leaving", "farewell", "dentist"):
        assert word not in branch(ws) + script.requests[1]["prompt"].lower()
        assert word in daily(ws).lower()
        assert word in kb("sources", "--json").out.lower()
    assert "Phone the dentist." in kb("pack", "show", "digest").out


@pytest.mark.parametrize(
    "step", ["note.save_local_note", "note.refresh_caches", "dialogue.keep_draft"]
)
def test_an_interrupted_local_note_is_kept_once(ws, file, monkeypatch, step):
    def interrupt(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(f"kbgit.features.capture.{step}", interrupt)
        capture(ws, [append(file, user(LETTER))])
    capture(ws, [append(file, user("and now proofread the whole thing please"))])
    pages = [local_page(ws.places, path).body for path in local_paths(ws.places)]
    assert sum(LETTER in page for page in pages) == 1


def test_redo_reads_a_session_that_taught_nothing_once(ws, kb, file, monkeypatch, tmp_path):
    capture(ws, [append(file, user(LETTER))])
    script = script_model(monkeypatch, tmp_path, [note_answer()])
    assert kb("compile", "--redo").code == kb("compile", "--redo").code == 0
    assert (len(script.requests), notes(ws), len(local_paths(ws.places))) == (1, [], 1)


def test_redo_commits_a_note_under_a_name_from_its_items(ws, kb, file, monkeypatch, tmp_path):
    casual, text = "hmm, jobs table then i guess, simpler to run", "A jobs table is simpler."
    capture(ws, [append(file, user(LETTER), user(casual))])
    answers = [note_answer(("decision", text, casual)), answer(draft("Queue", fact(casual, text)))]
    script_model(monkeypatch, tmp_path, answers)
    assert kb("compile", "--redo").code == 0
    (path,) = ws.head().page_paths("sessions/")
    assert "jobs-table" in path
    assert local_paths(ws.places) == [path]
    assert "resignation" not in branch(ws)


def test_a_branch_that_is_named_after_a_prompt_stays_here(ws, file):
    name = "me/write-my-resignation-letter"
    (path,) = capture(ws, [append(file, user(DECISION, gitBranch=name))]).notes
    assert "resignation" not in branch(ws)
    assert local_page(ws.places, path).value("code_branch") == name

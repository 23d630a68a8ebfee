import pytest

from kbgit.features.compile.run import compile_sources
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.writing import set_meta
from kbgit.worker import run_worker
from tests.support.compiling import (
    add_note,
    answer,
    current,
    draft,
    fact,
    update,
    wiki,
)
from tests.support.scripted import script_model
from tests.support.vaults import commit_files
from tests.support.worded_notes import add_session

BUG = "Known bug: the invoice PDF shows the wrong VAT rate for Ireland."
FIX = "I fixed the wrong VAT rate in the invoice PDF by reading it from the order."


@pytest.fixture
def bug(ws):
    add_note(ws, 1, ("bug-opened", BUG))
    compile_sources(ws)
    (only,) = current(ws).values()
    return only


def test_a_bug_is_a_page_and_no_rule(ws, kb, bug):
    assert (bug.status, bug.summary) == ("open", BUG)
    assert "Rules" not in kb("context").out
    assert kb("lint").code == 0


def test_a_bug_that_is_found_again_has_one_page(ws, bug):
    add_note(ws, 2, ("bug-opened", BUG))
    compile_sources(ws)
    assert list(wiki(ws)) == [bug.name]


def test_a_later_fix_retires_it_without_approval(ws, kb, bug):
    add_note(ws, 2, ("bug-fixed", FIX, "assistant"))
    assert kb("compile").code == 0
    assert wiki(ws)[bug.name].status == "retired"
    assert FIX in wiki(ws)[bug.name].body


def test_another_fix_leaves_it_open(ws, bug):
    add_note(ws, 2, ("bug-fixed", "I fixed the invoice mail by escaping names.", "assistant"))
    compile_sources(ws)
    assert bug.name in current(ws)


def test_a_bug_fixed_in_its_own_session_is_never_open(ws):
    add_note(ws, 1, ("bug-opened", BUG), ("bug-fixed", FIX, "assistant"))
    compile_sources(ws)
    assert "open" not in [found.status for found in wiki(ws).values()]


def test_a_model_can_name_the_bug_that_a_fix_ends(ws, kb, monkeypatch, tmp_path):
    found, fix = "Exports hang on empty carts.", "The loop now stops when there are no rows."
    first = answer(draft("Exports hang", fact(found, speaker="assistant"), type="learning"))
    second = answer(update("exports-hang", fact(fix, speaker="assistant")))
    script_model(monkeypatch, tmp_path, [first, second])
    add_note(ws, 1, ("bug-opened", found, "assistant"))
    compile_sources(ws)
    assert current(ws)["exports-hang"].summary == f"Open bug: {found}"
    add_note(ws, 2, ("bug-fixed", fix, "assistant"))
    assert kb("compile").code == 0
    assert "exports-hang" not in current(ws)


def test_a_bug_expires_when_nobody_mentions_it(ws, kb, bug):
    assert kb("compile").out == "Nothing to compile\n"
    commit_files(ws, {bug.path: set_meta(bug.text.encode(), {"updated": "2020-01-01"})})
    kb("compile")
    assert current(ws) == {}


def test_a_backfilled_bug_expires_by_the_dates_of_the_sessions(ws, bug):
    rule = make_evidence("user", "Never push to main.")
    add_session(ws, "later", ("rule", rule.text, rule), ended="2026-05-01T10:00:00Z")
    compile_sources(ws)
    assert wiki(ws)[bug.name].status == "retired"


def test_the_worker_retires_an_expired_bug_with_nothing_to_compile(ws, bug):
    run_worker(str(ws.vault), ws.cwd)
    assert bug.name in current(ws)
    commit_files(ws, {bug.path: set_meta(bug.text.encode(), {"updated": "2020-01-01"})})
    run_worker(str(ws.vault), ws.cwd)
    assert wiki(ws)[bug.name].status == "retired"

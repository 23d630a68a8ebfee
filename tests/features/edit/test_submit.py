import json

import pytest

from kbgit.wiki import ledger
from kbgit.wiki.evidence import make_evidence
from kbgit.wiki.note import Note, render_note
from tests.support.vaults import commit_files, page

NOTE = "sessions/2026-01-01/s.md"
QUOTE = make_evidence("user", "We keep orders in Postgres.", NOTE)


def submit(kb, *pages, **more):
    return kb("submit", "--json", stdin=json.dumps({"reason": "Why", "pages": pages, **more}))


def test_cited_facts_compile_the_source_and_invented_ones_are_dropped(ws, kb):
    commit_files(ws, {NOTE: render_note(Note("S", evidence=(QUOTE,)))})
    facts = [
        {"text": "Orders are kept in Postgres.", "evidence": [QUOTE.id]},
        {"text": "Backups run hourly.", "evidence": ["e0000000000"]},
    ]
    run = submit(kb, {"title": "Orders", "type": "decision", "facts": facts}, source=NOTE)
    written = ws.head().page("wiki/orders.md")
    assert (run.json["dropped"], "Backups" in written.body, written.is_trusted) == (1, False, True)
    assert ledger.pending_sources(ws.head()) == []


def test_superseding_a_page_waits_for_a_person(ws, kb):
    commit_files(ws, {"wiki/old.md": page("Old")})
    assert submit(kb, {"title": "New", "text": "Now so.", "supersedes": ["old"]}).code == 4
    assert ws.head().page("wiki/old.md").is_current
    kb("review", "accept")
    assert not ws.head().page("wiki/old.md").is_current
    assert ws.head().page("wiki/new.md").is_trusted


@pytest.mark.parametrize(
    "entry",
    [{"title": "T"}, {"title": "T", "text": "x", "pinned": True}, {"page": "KB.md", "text": "x"}],
)
def test_an_agent_cannot_write_what_it_should_not(ws, kb, entry):
    head = ws.store.head()
    assert (submit(kb, entry).code in (1, 2), ws.store.head()) == (True, head)


def test_text_that_is_not_json_is_explained(ws, kb):
    run = kb("submit", stdin="please save this")
    assert (run.code, "not JSON" in run.err) == (2, True)

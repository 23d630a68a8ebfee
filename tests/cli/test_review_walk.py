"""`kb review` on a real pseudo-terminal."""

import pytest

from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.vault.publish import publish
from kbgit.wiki.change import Change
from tests.support.anchored import CHANGED, CODE, FILE, PAGE, REF, anchor_page, state
from tests.support.terminal import on_terminal
from tests.support.vaults import commit_code, commit_files, page

MANIFEST = '{"scripts": {"ship": "node up.js"}}\n'


@pytest.fixture(autouse=True)
def waiting(project, ws):
    commit_code(project, {FILE: CODE, "package.json": MANIFEST})
    anchor_page(ws, REF)
    anchor_page(ws, path="wiki/ship.md", body="Run `npm run ship`.")
    commit_code(project, {FILE: CHANGED, "package.json": MANIFEST.replace("ship", "release")})
    old, mine, yours = (
        ws.head().with_edits({"wiki/cache.md": page("Cache", f"{count} entries.\n\nEnd.")})
        for count in ("Five", "Six", "Two")
    )
    edits, _ = merge_snapshots(old, mine, yours)
    commit_files(ws, ws.head().edits_to(mine.with_edits(edits)))
    for op, name in (("guard", "Offered"), ("compile", "Proposed")):
        edits = {f"wiki/{name}.md": page(name, f"{name} text.")}
        publish(ws, Change(op, f"Add {name}", ws.store.head(), edits, approval="it is new"))


def test_one_key_settles_each_thing_worst_first(ws, kb):
    code, shown = on_terminal("review", typed="e2x\navr", EDITOR="sed -i s/ship/release/")
    evidence = ("renamed to `release`", "Six entries", "Proposed text", "'twice'", "Offered text")
    places = [shown.index(text) for text in evidence]
    assert (code, places) == (0, sorted(places))
    head = ws.head()
    assert "npm run release" in head.page("wiki/ship.md").body
    assert "Six" not in head.page("wiki/cache.md").body and state(ws) == "fresh"
    assert "wiki/Proposed.md" in head and "wiki/Offered.md" not in head
    assert kb("review").out == "Nothing waits for review\n"


def test_one_key_puts_the_new_name_in_and_one_rollback_takes_it_out(ws, kb):
    code, shown = on_terminal("review", typed="nq")
    assert code == 0 and "[n] it holds with `release`" in shown
    assert ws.head().page("wiki/ship.md").body.strip() == "Run `npm run release`."
    assert state(ws, "wiki/ship.md") == "unanchored"
    kb("rollback")
    assert "`npm run ship`" in ws.head().page("wiki/ship.md").body


def test_retiring_skipping_and_quitting(ws, kb):
    code, shown = on_terminal("review", typed="rsq")
    assert (code, ws.head().page("wiki/ship.md").status) == (0, "retired")
    assert "Still waiting: 4" in shown
    listed = kb("review", "--json").json
    assert [len(listed[key]) for key in ("proposals", "disputes")] == [2, 1]
    assert [(found["path"], found["state"]) for found in listed["pages"]] == [(PAGE, "stale")]
    assert "[q] quit" not in on_terminal("review", "list")[1]

from kbgit.features.freshness.scope_offer import offer_conversion
from kbgit.store.proposals import list_proposals
from tests.support.vaults import commit_code, git, page, write_files

RULE = "Always add a test for `app.py`."


def test_older_pages_are_offered_the_conversion_once(project, ws, kb):
    meta = {"refs": ["app.py"], "made_by": "offline"}
    pages = {f"wiki/{name}.md": page(name, RULE, "tenet", **meta) for name in ("one", "two")}
    write_files(ws.vault, pages)
    git(ws.vault, "add", "wiki")
    git(ws.vault, "commit", "-qm", "Compile\n\nKb-Op: compile", "--no-verify")
    kb("remember", "Never import `app.py` twice.", "--ref", "app.py")
    offer_conversion(ws)
    offer_conversion(ws)
    (proposal,) = list_proposals(ws.store)
    assert proposal.change.edits.keys() == pages.keys()
    assert kb("review", "accept").code == 0
    commit_code(project, {"app.py": "x = 2\n"})
    assert ws.head().page("wiki/one.md").applies_to == ("app.py",)
    assert not pages.keys() & {found["path"] for found in kb("stale", "--json").json["pages"]}

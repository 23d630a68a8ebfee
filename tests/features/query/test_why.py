import pytest

from kbgit.features.edit.submit import flag
from tests.support.anchored import CHANGED, CODE, FILE, PAGE, REF, anchor_page
from tests.support.vaults import commit_code, git, write_files


@pytest.fixture(autouse=True)
def pages(project, ws):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    anchor_page(ws, "src", path="wiki/folder.md")
    anchor_page(ws, f"{FILE}#unrelated", path="wiki/other.md")


def found(kb, target):
    return [page["path"] for page in kb("why", target, "--json").json["pages"]]


def test_nearest_first(kb):
    assert found(kb, REF) == found(kb, f"{FILE}#refresh") == [PAGE, "wiki/folder.md"]
    assert found(kb, FILE) == ["wiki/other.md", PAGE, "wiki/folder.md"]
    assert found(kb, "src/") == ["wiki/folder.md", "wiki/other.md", PAGE]


def test_text_gives_the_state(project, kb):
    write_files(project, {FILE: CHANGED})
    assert kb("why", REF).out.startswith(
        '<kb-memory tier="curated">\n'
        f"{PAGE}: Tokens (concept; stale: its code has changed)\n  Tokens are single-use.\n"
        f"  {FILE}: Store.refresh\n"
    )


def test_moved_code(project, kb):
    git(project, "mv", FILE, "moved.py")
    assert found(kb, "moved.py#Store") == [PAGE]


def test_nothing_known(kb):
    done = kb("why", "app.py")
    assert (done.code, done.out) == (1, "No page refers to app.py\n")


def test_a_disputed_page_says_so(ws, kb):
    flag(ws, PAGE, "they can be reused")
    known = kb("why", REF, "--json").json["pages"][0]
    assert (known["disputed"], known["tier"]) == (True, "curated")
    assert "Tokens (concept; disputed)" in kb("why", REF).out

"""Pages that were imported or generated from the project's files keep up with them."""

import pytest

from kbgit.features.importing.following import follow_imported_files
from kbgit.features.ingest.repository.rebuilding import rebuild_generated_pages
from kbgit.wiki.writing import set_meta
from tests.support.anchored import commit_on, state
from tests.support.vaults import commit_code, commit_files, git, write_files

RULES = "# Notes\n\n## Rules\n\nAlways use npm.\n\n## Layout\n\nThe app is small.\n"
PNPM = RULES.replace("npm", "pnpm")
PAGE = "wiki/CLAUDE - Rules.md"


def current_text(ws):
    return "".join(page.body for page in ws.head().pages() if page.is_current)


@pytest.fixture
def imported(project, ws, kb):
    commit_on(project, "2020-01-01", {"CLAUDE.md": RULES, "pyproject.toml": ""})
    assert kb("import", ".").code == 0


def test_a_page_is_stale_until_it_has_followed_its_file(project, ws, kb, imported):
    commit_files(ws, {PAGE: set_meta(ws.head().read(PAGE), {"pinned": True})})
    write_files(project, {"CLAUDE.md": PNPM})
    follow_imported_files(ws)
    assert state(ws, PAGE) == "stale" and "pnpm" not in current_text(ws)
    commit_code(project, {})
    kb("worker")
    page = ws.head().page(PAGE)
    assert ("use pnpm" in page.body, page.pinned, kb("stale").code) == (True, True, 0)

    head = ws.store.head()
    git(project, "reset", "-q", "--hard", "HEAD~")
    follow_imported_files(ws)
    assert ws.store.head() == head  # A clone that is behind undoes nothing.


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_renamed_section_leaves_one_page(project, ws, kb, imported, by_hand):
    for text, rule in ((PNPM.replace("Rules", "Conventions"), "use pnpm"), (RULES, "use npm")):
        commit_code(project, {"CLAUDE.md": text})
        if by_hand:
            kb("import", ".")
        else:
            follow_imported_files(ws)
        assert rule in current_text(ws) and current_text(ws).count("Always use") == 1


@pytest.mark.parametrize("left", ["## Rules\n\nSee kb.\n\n", "## Style\n\nBe brief.\n\n"])
def test_shortening_the_file_loses_no_page(project, ws, kb, imported, left):
    long = RULES.replace("npm.", "npm, since the build machines have nothing else.")
    for text in (long, RULES.replace("## Rules\n\nAlways use npm.\n\n", left)):
        commit_code(project, {"CLAUDE.md": text})
        follow_imported_files(ws)
    assert "build machines" in current_text(ws)
    assert [page["path"] for page in kb("review", "--json").json["pages"]] == [PAGE]


def test_what_a_person_did_to_a_page_stays(project, ws, kb, imported):
    commit_files(ws, {PAGE: ws.head().read(PAGE).replace(b"use npm", b"use bun")})
    assert kb("rm", "CLAUDE - Layout", "--yes").code == 0
    commit_code(project, {"CLAUDE.md": PNPM.replace("small", "large")})
    follow_imported_files(ws)
    assert "use bun" in current_text(ws) and "large" not in current_text(ws)
    assert state(ws, PAGE) == "stale"


def test_a_file_that_was_never_committed_is_followed(project, ws, kb):
    write_files(project, {"CLAUDE.md": RULES})
    kb("import", "CLAUDE.md")
    write_files(project, {"CLAUDE.md": PNPM})
    follow_imported_files(ws)
    assert "use pnpm" in current_text(ws)


def test_a_kept_block_is_not_imported_and_moves_with_the_project(
    project, ws, kb, imported, monkeypatch
):
    kb("remember", "Never deploy on Fridays.")
    kb("pack", "export", "project", "--into", "CLAUDE.md")
    commit_code(project, {})
    follow_imported_files(ws)
    assert current_text(ws).count("on Fridays") == 1
    moved = project.rename(project.with_name("moved"))
    monkeypatch.chdir(moved)
    kb("remember", "Never deploy at night.")
    assert "at night" in (moved / "CLAUDE.md").read_text()


def test_generated_pages_are_rebuilt_with_no_model(project, ws, kb):
    commit_code(project, {"app.py": "def charge():\n    return 1\n"})
    assert kb("ingest", ".", "--yes").code == 0
    commit_code(project, {"app.py": "def refund():\n    return 2\n"})
    assert kb("stale").code == 1
    rebuild_generated_pages(ws)
    assert kb("stale").code == 0
    assert "refund" in current_text(ws) and "charge" not in current_text(ws)

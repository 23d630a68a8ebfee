"""A release branch, and what was decided after it branched off."""

import pytest

from kbgit.base.release_branches import is_release_name
from tests.support import hooks
from tests.support.compiling import add_note
from tests.support.vaults import commit_code, commit_files, git, page

LATER = "decided on main after release/1.2 branched off"


@pytest.fixture
def moved_on(kb, ws, project):
    """Main has replaced a decision, and made another, since the release branched off."""
    git(project, "branch", "-M", "main")
    first = git(project, "rev-parse", "HEAD")
    said = ("decision", "We decided to use Postgres for the job queue.")
    add_note(ws, 1, said, code_branch="main", code_commit=first)
    kb("compile")
    kb("remember", "We decided to log in JSON.")
    git(project, "branch", "release/1.2")
    second = commit_code(project, {"app.py": "x = 2\n"})
    said = ("decision", "We decided to use SQS for the job queue instead of Postgres.")
    add_note(ws, 2, said, code_branch="main", code_commit=second)
    kb("compile")
    kb("remember", "We decided to serve images from the CDN.")
    return project


def line_with(text, words):
    return next(line for line in text.splitlines() if words in line)


def test_a_later_decision_says_so_and_gives_the_one_that_still_holds(kb, moved_on):
    git(moved_on, "switch", "-q", "release/1.2")
    assert "may have been decided after" in hooks.prompt("Which CDN do we serve images from?")
    brief = hooks.start(session_id="2")
    assert LATER in line_with(brief, "SQS")
    assert "still holds: We decided to use Postgres" in line_with(brief, "SQS")
    assert LATER in line_with(brief, "CDN")
    assert "branched off" not in line_with(brief, "JSON")
    found = kb("search", "job queue Postgres").out
    assert LATER in found
    assert "still holds on release/1.2" in found


def test_a_decision_made_on_the_release_or_merged_into_it_is_its_own(kb, moved_on):
    git(moved_on, "switch", "-q", "release/1.2")
    commit_code(moved_on, {"fix.py": "y = 1\n"})
    kb("remember", "We decided to freeze the schema.")
    git(moved_on, "switch", "-qc", "fix-login")
    brief = kb("context").out
    assert "branched off" not in line_with(brief, "freeze")
    assert LATER in line_with(brief, "CDN")
    git(moved_on, "merge", "-q", "--no-edit", "main")
    assert "branched off" not in kb("context").out


def test_a_feature_branch_that_is_behind_gets_no_label(kb, moved_on):
    git(moved_on, "switch", "-qc", "release-notes", "release/1.2")
    commit_code(moved_on, {"notes.md": "Notes\n"})
    assert "branched off" not in hooks.start() + kb("context").out


def test_release_names():
    releases = ["release/1.2", "release-1.2", "stable", "v2.1", "2.x", "7-1-stable", "support/3"]
    others = ["main", "release-notes", "fix/1.2", "123", "123-fix-login", "v2-api", "a1b2c3", ""]
    assert list(filter(is_release_name, releases + others)) == releases


def test_a_hand_written_decision_goes_by_its_date(kb, ws, moved_on):
    dates = {"old": "2001-01-01", "new": "2099-01-01"}
    commit_files(ws, {f"wiki/{n}.md": page(n, type="decision", created=dates[n]) for n in dates})
    git(moved_on, "switch", "-q", "release/1.2")
    assert "recorded after release/1.2 branched off" in kb("show", "new").out
    assert "branched off" not in kb("show", "old").out


def test_a_clone_of_the_release_alone_knows_what_it_lacks(kb, ws, moved_on, tmp_path):
    git(tmp_path, "clone", "-q", "--single-branch", "-b", "release/1.2", moved_on.as_uri(), "ci")
    commit_code(tmp_path / "ci", {"fix.py": "y = 1\n"})
    git(tmp_path, "clone", "-q", str(ws.vault), "memory")
    brief = kb("context", "-p", tmp_path / "memory", cwd=tmp_path / "ci").out
    assert LATER in line_with(brief, "SQS")
    assert "branched off" not in line_with(brief, "JSON")

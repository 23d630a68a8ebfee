import json

import pytest

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.features.freshness.contradictions import gone_at
from kbgit.features.history.inbox import code_changes
from kbgit.vault.workspace import open_workspace
from tests.support import hooks
from tests.support.anchored import PAGE, anchor_page, commit_on, hook_state, report
from tests.support.vaults import commit_code, commit_files, git, page, write_files

DRAFT = {"ids.py": "def check_id(text):\n    return text\n"}
REWORKED = {"ids.py": "def parse(text, strict):\n    return [text, strict]\n"}


@pytest.fixture(autouse=True)
def first_commit(project, ws):
    commit_on(project, "2020-01-01", {"app.py": "def start_app():\n    pass\n"})


@pytest.fixture
def on_a_branch(project, ws):
    """A page quotes a function that only the branch `work` has."""
    git(project, "switch", "-qc", "work")
    commit_on(project, "2020-01-02", DRAFT)
    anchor_page(ws, body="Call `check_id()`.", updated="2020-01-03T00:00:00Z")


def squash_work(project):
    git(project, "switch", "-q", "main")
    git(project, "merge", "-q", "--squash", "work")
    commit_on(project, "2020-01-09", {})
    git(project, "branch", "-qD", "work")


@pytest.mark.parametrize("checked_on", ["", "work", "main"])
def test_a_name_that_its_branch_dropped_before_a_squash(project, ws, kb, on_a_branch, checked_on):
    if checked_on == "main":
        git(project, "switch", "-q", "main")
        assert report(ws).names == ()  # It is only waiting to be merged.
        git(project, "switch", "-q", "work")
    removal = commit_on(project, "2020-01-04", REWORKED)
    if checked_on == "work":
        assert report(ws).state == "contradicted"
    squash_work(project)
    assert [(gone.name, gone.commit.id) for gone in report(ws).names] == [("check_id", removal)]
    assert "`check_id`" in kb("context").out and "Call " not in kb("context").out
    git(project, "reflog", "expire", "--expire=now", "--all")
    commit_code(project, {"more.py": "x = 1\n"})
    assert report(ws).state == "contradicted"
    assert kb("verify", PAGE).code == 0 and report(ws).names == ()


def test_a_page_that_was_verified_after_its_branch_dropped_a_name(project, ws, kb, on_a_branch):
    commit_on(project, "2020-01-04", REWORKED)
    git(project, "switch", "-q", "main")
    assert report(ws).state == "contradicted"
    kb("verify", PAGE)
    assert report(ws).names == ()


def test_a_name_that_only_moved_on_its_branch_has_not_gone(project, ws, on_a_branch):
    commit_on(project, "2020-01-04", {**REWORKED, "checks.py": DRAFT["ids.py"]})
    git(project, "switch", "-q", "main")
    assert report(ws).names == ()


def test_the_worker_sees_a_name_that_a_squash_hid(project, ws, on_a_branch):
    commit_on(project, "2020-01-04", REWORKED)
    squash_work(project)
    report(ws)
    with Repository(project) as repository:
        found = gone_at(ws, Tree(repository, repository.default_branch), [ws.head().page(PAGE)])
    assert [gone.name for gone in found[PAGE]] == ["check_id"]


def test_a_squashed_removal_that_git_has_pruned_can_still_be_reviewed(project, ws, on_a_branch):
    commit_on(project, "2020-01-04", REWORKED)
    squash_work(project)
    report(ws)
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "gc", "-q", "--prune=now")
    commit_code(project, {"more.py": "x = 1\n"})
    assert report(ws).state == "contradicted" and code_changes(ws, report(ws)) == ""


@pytest.mark.parametrize("quoted", ["check_id()", "ids.py"])
def test_a_name_that_was_dropped_before_it_was_ever_committed(project, ws, kb, quoted):
    write_files(project, DRAFT)
    kb("remember", f"Ids go through `{quoted}`", "--title", "Tokens")
    other = project.with_name("other")
    git(project, "worktree", "add", "-q", "--detach", str(other))
    assert report(open_workspace(None, other)).names == ()
    (project / "ids.py").unlink()
    commit_code(project, {"more.py": "x = 1\n"})
    assert [gone.name for gone in report(ws).names] == [quoted.removesuffix("()")]
    write_files(project, DRAFT)
    assert report(ws).names == ()


def test_a_draft_that_was_committed_on_a_branch_waits_to_be_merged(project, ws, kb):
    git(project, "switch", "-qc", "work")
    write_files(project, DRAFT)
    kb("remember", "Ids go through `check_id()`", "--title", "Tokens")
    commit_code(project, {})
    git(project, "switch", "-q", "main")
    assert report(ws).names == ()
    for day in ("2035-01-01", "2035-01-02"):
        commit_on(project, day, {"more.py": f"day = '{day}'\n"})
        assert report(ws).names == ()


def test_a_page_about_an_abandoned_branch_is_not_given_as_current(project, ws, kb, on_a_branch):
    assert report(ws).state == "unanchored"
    git(project, "switch", "-q", "main")
    commit_on(project, "2020-02-01", {"more.py": "x = 1\n"})
    listed = kb("stale")
    assert listed.code == 0 and "`check_id` exists only on another branch" in listed.out
    (found,) = json.loads(kb("stale", "--json").out)["pages"]
    assert (found["state"], found["unmerged_names"]) == ("unmerged", ["check_id"])
    for out in (kb("context").out, kb("search", "check_id").out, hooks.start(session_id="a")):
        assert "unmerged" in out, out

    git(project, "branch", "-qD", "work")
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "gc", "-q", "--prune=now")
    commit_on(project, "2020-03-01", {"more.py": "x = 2\n"})
    assert report(ws).state == hook_state(ws) == "unmerged"


def test_the_label_follows_the_checkout_until_the_branch_is_merged(project, ws, on_a_branch):
    for month in ("02", "03"):
        git(project, "switch", "-q", "main")
        commit_on(project, f"2020-{month}-01", {"more.py": f"month = '{month}'\n"})
        git(project, "switch", "-q", "work")
        assert hook_state(ws) == report(ws).state == "unanchored"
        git(project, "switch", "-q", "main")
        assert report(ws).state == hook_state(ws) == "unmerged"
    squash_work(project)
    assert hook_state(ws) == report(ws).state == "unanchored"
    commit_on(project, "2020-04-01", REWORKED)
    assert report(ws).state == "contradicted"


@pytest.mark.parametrize("quoted", ["check_id()", "lib/ids/check.py", "lib/ids/"])
def test_a_teammate_who_only_fetched_the_sessions_branch(project, ws, quoted):
    git(project, "switch", "-qc", "work")
    worked_on = commit_on(project, "2020-01-02", {"lib/ids/check.py": DRAFT["ids.py"]})
    git(project, "switch", "-q", "main")
    git(project, "reflog", "expire", "--expire=now", "--all")
    note = "sessions/2020-01-02/120000.md"
    commit_files(ws, {note: page("A session", code_commit=worked_on)})
    anchor_page(ws, body=f"Use `{quoted}`.", sources=[note])
    assert report(ws).state == hook_state(ws) == "unmerged"


def test_another_tools_name_that_a_branch_only_uses_gets_no_label(project, ws):
    git(project, "switch", "-qc", "work")
    commit_on(project, "2020-01-02", {"ids.py": "import uuid\nuuid.make_uuid4()\n"})
    anchor_page(ws, body="`make_uuid4()` is slow.", updated="2020-01-03T00:00:00Z")
    git(project, "switch", "-q", "main")
    assert report(ws).state == hook_state(ws) == "unanchored"


def test_a_cache_with_other_fields_is_worked_out_again(project, ws, on_a_branch):
    git(project, "switch", "-q", "main")
    report(ws)
    file = ws.places.in_cache(local_files.NAME_CHECKS)
    (layout, basis), rows = read_cache(file)[PAGE]
    write_cache(file, {PAGE: ((layout[:-1], basis), [row[:-1] for row in rows])})
    assert report(ws).state == "unmerged"

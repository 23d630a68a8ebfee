"""A report may stop short of old commits. It says so, and no state depends on it."""

import shutil

import pytest

from kbgit.code import by_content
from kbgit.features.freshness import claims as freshness_claims
from kbgit.features.freshness import states as freshness
from kbgit.features.freshness.stale import stale
from tests.support.anchored import (
    CHANGED,
    CHANGED_AGAIN,
    CODE,
    ELSEWHERE,
    FILE,
    REF,
    anchor_page,
    seen_from,
)
from tests.support.vaults import commit_code, git

CUT = "older commits were not searched"


@pytest.fixture(autouse=True, params=["in turn", "ahead"])
def short_window(request, project, ws, monkeypatch):
    monkeypatch.setattr(freshness, "RECENT_COMMITS", 2)
    if request.param == "ahead":
        monkeypatch.setattr(by_content, "MANY_FILES", 1)
        monkeypatch.setattr(freshness_claims, "_PAGES_WORTH_A_FORK", 1)
    commit_code(project, {FILE: CODE}, "Add tokens")


def go_on(project, commits=2):
    for _ in range(commits):
        git(project, "commit", "-q", "--allow-empty", "-m", "Other work")


def summary(ws):
    return [
        (found.state, [commit.subject for commit in found.commits], found.is_cut)
        for page in stale(ws, recent=True).pages
        for found in page.refs
    ]


def test_a_cut_list_says_so_until_the_whole_is_known(project, ws, kb):
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED}, "Old change")
    go_on(project)
    commit_code(project, {FILE: CHANGED_AGAIN}, "New change")
    done = kb("stale")
    assert done.code == 1 and f"New change\n    {CUT}\n" in done.out
    assert "--full-history" in done.err and CUT in kb("stale", "--format", "markdown").out
    commit_code(project, {FILE: CHANGED}, "Newest")
    assert summary(ws) == [("stale", ["Newest", "New change"], True)]
    (ref,) = kb("stale", "--json").json["pages"][0]["refs"]
    assert (len(ref["commits"]), ref["commit_count"], ref["is_cut"]) == (3, 3, False)
    remembered = kb("stale").out
    assert "Old change" in remembered and CUT not in remembered
    shutil.rmtree(ws.places.in_cache("findings"))
    assert kb("stale", "--full-history").out == remembered


def test_only_the_trail_of_an_old_anchor_is_cut(project, ws):
    anchor_page(ws, REF, path="wiki/a.md")
    go_on(project)
    commit_code(project, {FILE: ELSEWHERE}, "Between")
    anchor_page(ws, REF, path="wiki/b.md")
    commit_code(project, {FILE: CHANGED}, "Change")
    assert summary(ws) == [("stale", ["Change"], True), ("stale", ["Change"], False)]


def test_a_recent_anchor_on_a_long_history_is_whole(project, ws):
    anchor_page(ws, f"{FILE}#unrelated", path="wiki/old.md")
    go_on(project, 3)
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED}, "Change")
    assert summary(ws) == [("stale", ["Change"], False)]


def test_a_squash_beyond_the_window_still_counts_as_a_merge(project, ws):
    git(project, "switch", "-qc", "work")
    commit_code(project, {FILE: CHANGED})
    anchor_page(ws, REF)
    git(project, "switch", "-q", "main")
    go_on(project)
    assert summary(ws) == [("unmerged", [], False)]
    commit_code(project, {FILE: CHANGED}, "Squashed")
    commit_code(project, {FILE: CODE}, "Go back")
    go_on(project)
    git(project.parent, "clone", "-q", "--single-branch", project.as_uri(), "clone")
    for view in (ws, seen_from(ws, project.with_name("clone"))):
        assert summary(view) == [("stale", ["Go back"], False)]


def test_moved_code_lists_the_commits_to_its_new_file(project, ws):
    anchor_page(ws, REF)
    go_on(project)
    (project / "src").rename(project / "lib")
    commit_code(project, {}, "Move")
    commit_code(project, {"lib/tokens.py": CHANGED}, "Change")
    assert summary(ws) == [("stale", ["Change", "Move"], True)]

"""What a hook says right after the code changes, with no kb command in between."""

import pytest

from kbgit.base import verdicts, wake
from kbgit.features.freshness.states import recheck_all_pages
from tests.support.anchored import CHANGED, CODE, ELSEWHERE, FILE, REF, anchor_page, hook_state
from tests.support.vaults import commit_code, git, write_files


@pytest.fixture
def woken(monkeypatch):
    calls = []
    monkeypatch.setattr(wake, "wake_worker", lambda places, cwd: calls.append(cwd))
    return calls


@pytest.mark.parametrize("ref", [REF, FILE, "src"])
def test_edit_commit_and_checkout(project, ws, woken, ref):
    first = commit_code(project, {FILE: CODE})
    anchor_page(ws, ref)
    assert (hook_state(ws), woken) == ("fresh", [])
    write_files(project, {FILE: CHANGED})
    assert (hook_state(ws), woken) == ("changed", [str(project)])
    recheck_all_pages(ws)
    assert hook_state(ws) == "stale"
    commit_code(project, {})
    assert hook_state(ws) == "stale"
    git(project, "checkout", "-q", first)
    assert hook_state(ws) == "fresh"
    git(project, "checkout", "-q", "main")
    assert (hook_state(ws), len(woken)) == ("stale", 1)


def test_the_described_work_is_never_labelled(project, ws, woken):
    write_files(project, {FILE: CODE})
    anchor_page(ws, REF, "src", touched={FILE: [CODE.encode()]})
    assert hook_state(ws) == "fresh"
    commit_code(project, {})
    assert (hook_state(ws), woken) == ("fresh", [])


def test_a_fresh_verdict_ends_with_the_next_edit(project, ws):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    write_files(project, {FILE: ELSEWHERE})
    recheck_all_pages(ws)
    assert hook_state(ws) == "fresh"
    write_files(project, {FILE: ELSEWHERE.replace("once", "ONCE")})
    assert hook_state(ws) == "changed"


def test_moved_code_is_watched_where_it_is_now(project, ws):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    git(project, "mv", "src", "lib")
    recheck_all_pages(ws)
    assert hook_state(ws) == "fresh"
    write_files(project, {"lib/tokens.py": CHANGED})
    assert hook_state(ws) == "changed"


def test_a_new_file_deep_in_a_folder(project, ws):
    commit_code(project, {"src/a/b/c.py": CODE})
    anchor_page(ws, "src")
    write_files(project, {"src/a/new.py": CODE})
    assert hook_state(ws) == "changed"


def test_no_refs(ws):
    cards = [{"path": "wiki/a.md", "refs": ["../x"], "anchors": []}]
    assert verdicts.Checker(ws.places, ws.checkout).state(cards[0]) == "unanchored"
    assert verdicts.label("unanchored") == verdicts.label("fresh") == ""

import pytest

from tests.support.anchored import (
    CHANGED,
    CHANGED_AGAIN,
    CODE,
    FILE,
    PAGE,
    REF,
    anchor_page,
    commit_on,
    hook_state,
    state,
)
from tests.support.vaults import commit_code, commit_files, git, page, write_files


@pytest.fixture(autouse=True)
def stale_page(project, ws):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    commit_code(project, {FILE: CHANGED})


def test_verify_and_undo(ws, kb):
    assert kb("verify", "tokens", "-n").code == 0 and state(ws) == "stale"
    commit = kb("verify", "tokens", "--json").json["commit"]
    assert (hook_state(ws), kb("stale", "--by", "age").code) == ("fresh", 0)
    kb("rollback", commit, "--yes")
    assert state(ws) == "stale"


def test_a_commit_in_the_same_second_came_before_the_verification(project, ws, kb, monkeypatch):
    commit_on(project, "2099-01-01", {FILE: CHANGED_AGAIN})
    monkeypatch.setattr("kbgit.wiki.clock.now", lambda: "2099-01-01T12:00:00Z")
    kb("verify", "tokens")
    assert kb("stale", "--by", "age").code == 0
    commit_on(project, "2099-01-01", {FILE: CODE})
    assert kb("stale", "--by", "age").code == 1


def test_an_unchanged_page_still_holds_for_the_older_code(project, ws, kb):
    kb("verify", "tokens")
    write_files(project, {FILE: CODE})
    assert state(ws) == "fresh"


def test_a_corrected_page_does_not(project, ws, kb):
    write_files(ws.vault, {PAGE: ws.head().read(PAGE).replace(b"single-use", b"used twice")})
    kb("verify", "tokens")
    assert state(ws) == "fresh"
    write_files(project, {FILE: CODE})
    assert state(ws) == "stale"


def test_a_moved_ref_is_rewritten(project, ws, kb):
    git(project, "mv", "src", "lib")
    kb("verify", "tokens")
    assert ws.head().page(PAGE).refs == (REF.replace("src", "lib"),)


def test_deleted_code_takes_a_flag(project, ws, kb):
    commit_code(project, {FILE: ""})
    done = kb("verify", "tokens")
    assert done.code == 1 and "--drop-gone" in done.err
    kb("verify", "tokens", "--drop-gone")
    assert state(ws) == "unanchored"


def test_a_hand_written_page_gets_anchors(ws, kb):
    commit_files(ws, {"wiki/app.md": page("App", "It starts in app.py.")})
    kb("verify", "App")
    assert state(ws, "wiki/app.md") == "fresh"


def test_an_unknown_page(kb):
    done = kb("verify", "tokns")
    assert done.code == 1 and "did you mean tokens?" in done.err

import os

import pytest

from kbgit.features.capture.run import capture
from kbgit.features.compile.run import compile_sources
from kbgit.features.edit.submit import submit
from kbgit.vault.workspace import open_workspace
from tests.support.anchored import (
    CHANGED,
    CHANGED_AGAIN,
    CODE,
    ELSEWHERE,
    FILE,
    REF,
    commit_on,
    state,
)
from tests.support.compiling import fact
from tests.support.transcripts import append, tool_call, user
from tests.support.vaults import commit_code, git, write_files

DECISION = f"We decided that `Store.refresh` in {FILE} rotates the token."


@pytest.fixture(autouse=True)
def history(project, ws, monkeypatch):
    """The code dates from before the sessions, which are all of 1 March 2026."""
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-01T12:00:00Z")
    git(project, "commit", "-q", "--amend", "--no-edit")
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    commit_on(project, "2026-02-01", {FILE: CODE})


def captured(ws, tmp_path, *records, is_past=False):
    file = append(tmp_path / "session.jsonl", *(records or [user(DECISION)]))
    if is_past:
        os.utime(file, (0, 0))
    capture(ws, [file])


def compiled_state(ws):
    (path,) = compile_sources(ws).pages
    assert ws.head().page(path).refs == (REF,)
    return state(ws, path)


@pytest.mark.parametrize("branch", ["main", "deleted-since"])
@pytest.mark.parametrize(("code", "expected"), [(CHANGED, "stale"), (ELSEWHERE, "fresh")])
def test_a_backfill_is_judged_by_what_changed_since(ws, project, tmp_path, branch, code, expected):
    commit_on(project, "2026-06-01", {FILE: code})
    captured(ws, tmp_path, user(DECISION, gitBranch=branch), is_past=True)
    assert compiled_state(ws) == expected


def test_a_backfilled_page_about_deleted_code_is_gone(ws, project, tmp_path):
    (project / FILE).unlink()
    commit_on(project, "2026-06-01", {})
    captured(ws, tmp_path, is_past=True)
    assert compiled_state(ws) == "gone"


@pytest.mark.parametrize(("day", "has_edit"), [("2026-03-01", False), ("2026-03-20", True)])
@pytest.mark.parametrize("expected", ["fresh", "stale"])
def test_a_past_sessions_own_commit_is_no_change(ws, project, tmp_path, day, has_edit, expected):
    commit_on(project, day, {FILE: CHANGED})
    if expected == "stale":
        commit_on(project, "2026-06-01", {FILE: CHANGED_AGAIN})
    edits = [tool_call("Edit", file_path=FILE)] * has_edit
    captured(ws, tmp_path, user(DECISION), *edits, is_past=True)
    assert compiled_state(ws) == expected


@pytest.mark.parametrize("change", [write_files, commit_code])
def test_a_change_between_capture_and_compile_is_caught(ws, project, tmp_path, change):
    captured(ws, tmp_path)
    change(project, {FILE: CHANGED})
    assert compiled_state(ws) == "stale"


@pytest.mark.parametrize("is_committed", [False, True])
def test_work_done_through_a_shell_is_the_sessions_own(ws, project, tmp_path, is_committed):
    write_files(project, {FILE: CHANGED})
    captured(ws, tmp_path)
    if is_committed:
        commit_on(project, "2026-03-20", {})
    assert compiled_state(ws) == "fresh"


def test_a_session_on_another_branch_describes_that_branch(ws, project, tmp_path):
    tree = tmp_path / "feature"
    git(project, "worktree", "add", "-qb", "feature", str(tree))
    commit_code(tree, {FILE: CHANGED})
    captured(open_workspace(cwd=tree), tmp_path, user(DECISION, cwd=tree))
    assert compiled_state(ws) == "unmerged"


def test_an_agent_that_compiles_an_old_note_gets_the_same_anchors(ws, project, tmp_path):
    commit_on(project, "2026-06-01", {FILE: CHANGED})
    captured(ws, tmp_path, is_past=True)
    (note,) = ws.head().page_paths("sessions/")
    pages = [{"title": "Rotation", "facts": [fact(DECISION)]}]
    (path,) = submit(ws, {"reason": "Compile", "source": note, "pages": pages}).outcome.pages
    assert state(ws, path) == "stale"


@pytest.mark.parametrize(("code", "expected"), [(CHANGED, "stale"), (ELSEWHERE, "fresh")])
def test_what_dream_promotes_is_judged_by_what_changed_since(
    ws, project, tmp_path, kb, code, expected
):
    for day in (1, 2):
        said = user(DECISION, sessionId=f"s{day}", timestamp=f"2026-03-0{day}T10:00:00Z")
        capture(ws, [append(tmp_path / f"{day}.jsonl", said)])
    commit_on(project, "2026-06-01", {FILE: code})
    [promoted] = kb("dream", "--json").json["recurring"]
    assert state(ws, promoted["page"]) == expected

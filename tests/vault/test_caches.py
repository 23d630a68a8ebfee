import shutil
from pathlib import Path

import pytest

from kbgit.features.query.search import search
from kbgit.inject.brief_cache import is_outdated, load_brief
from kbgit.vault.caches import refresh as caches
from kbgit.vault.caches.refresh import refresh_caches
from tests.support.vaults import commit_files, git, page, write_files


def generated(ws):
    files = [ws.vault / "index.md", ws.vault / "log.md", *ws.vault.glob("daily/*")]
    return {path.name: path.read_text() for path in files}


def test_index_log_and_daily_notes_follow_commits_and_stay_untracked(ws):
    commit_files(
        ws,
        {
            "wiki/retry.md": page("Retry", "Back off.", "pattern", created="2026-03-01"),
            "sessions/2026-03-02/talk.md": page("Talk", type="session"),
        },
    )
    files = generated(ws)
    assert "## pattern\n\n- [[retry|Retry]]: Back off." in files["index.md"]
    assert "commit | Write test files" in files["log.md"] and "init |" in files["log.md"]
    assert "[[retry|Retry]]" in files["2026-03-01.md"]
    assert "[[sessions/2026-03-02/talk|talk]]" in files["2026-03-02.md"]
    assert git(ws.vault, "status", "--porcelain") == ""
    assert not is_outdated(ws.places, load_brief(ws.places))


def test_step_by_step_equals_from_scratch(ws):
    for n in range(6):
        edits = {f"wiki/p{n % 4}.md": page(f"P{n}", type="tenet", updated=f"2026-03-0{n + 1}")}
        commit_files(ws, {**edits, "wiki/p1.md": None} if n == 3 else edits)
    stepwise, brief = generated(ws), load_brief(ws.places)
    shutil.rmtree(ws.places.cache)
    shutil.rmtree(ws.vault / "daily")
    refresh_caches(ws)
    assert generated(ws) == stepwise
    assert load_brief(ws.places)["pages"] == brief["pages"] == 4


def test_a_commit_by_plain_git_is_not_skipped_over(ws):
    commit_files(ws, {"wiki/a.md": page("A")})
    write_files(ws.vault, {"wiki/b.md": page("By git")})
    git(ws.vault, "add", "wiki")
    git(ws.vault, "commit", "-qm", "Add b", "--no-verify")
    commit_files(ws, {"wiki/c.md": page("C")})
    assert "By git" in generated(ws)["index.md"] and "Add b" in generated(ws)["log.md"]


def test_a_damaged_catalog_is_rebuilt(ws):
    commit_files(ws, {"wiki/a.md": page("First")})
    Path(ws.places.in_cache("catalog")).write_bytes(b"junk")
    commit_files(ws, {"wiki/b.md": page("Second")})
    assert "First" in generated(ws)["index.md"]


def test_the_users_own_daily_note_is_kept(ws):
    write_files(ws.vault, {"daily/2026-03-01.md": "Dear diary"})
    commit_files(ws, {"wiki/a.md": page("A", created="2026-03-01")})
    refresh_caches(ws)
    assert generated(ws)["2026-03-01.md"] == "Dear diary"


def test_a_removed_page_stays_out_of_the_index(ws):
    commit_files(ws, {"wiki/old.md": page("Old")})
    refresh_caches(ws)
    commit_files(ws, {"wiki/old.md": None})
    commit_files(ws, {"wiki/new.md": page("New")})
    index = generated(ws)["index.md"]
    assert "[[new" in index and "[[old" not in index


def test_the_worker_reads_no_rows_after_kbs_own_commits(ws, monkeypatch):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/b.md": page("B")})
    commit_files(ws, {"wiki/a.md": page("Changed"), "wiki/b.md": None})
    write_files(ws.vault, {"wiki/.a.md.swp": ""})
    monkeypatch.delattr(caches, "_load")
    caches.refresh_if_outdated(ws)
    assert not is_outdated(ws.places, load_brief(ws.places))


@pytest.mark.parametrize("searched", [False, True])
@pytest.mark.parametrize("change", ["edit", "delete", "swap", "empty commit", "lose index.md"])
def test_the_worker_notices(ws, change, searched):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/b.md": page("B")})
    if change == "edit":
        write_files(ws.vault, {"wiki/a.md": page("Edited")})
    elif change == "swap":
        write_files(ws.vault, {"wiki/a.md": page("B"), "wiki/b.md": page("A")})
    elif change == "empty commit":
        git(ws.vault, "commit", "-qm", "Nothing", "--no-verify", "--allow-empty")
    else:
        (ws.vault / ("wiki/a.md" if change == "delete" else "index.md")).unlink()
    if searched:
        search(ws, "anything", preset="fast")
    caches.refresh_if_outdated(ws)
    by_worker = generated(ws)
    refresh_caches(ws)
    assert generated(ws) == by_worker

import os
import shutil

import pytest

from kbgit.base.errors import KbError
from kbgit.store import transaction
from kbgit.store.transaction import locked, write_journal
from tests.support.vaults import commit_files, git, page, write_files


def test_a_write_leaves_git_clean(ws):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/é b.md": page("B")})
    commit_files(ws, {"wiki/a.md": None})
    assert git(ws.vault, "status", "--porcelain") == ""
    assert git(ws.vault, "fsck", "--strict", "--no-dangling") == ""
    assert git(ws.vault, "branch", "--show-current") == "kb/memory"


def test_a_kill_after_the_ref_moved_is_finished_by_the_next_command(ws, kb):
    store, old = ws.store, ws.store.head()
    new = store.build_commit([old], {"wiki/a.md": page("A")}, "Half done\n")
    write_journal(store, old, new, {})
    store.swap_ref(store.head_ref(), old, new)
    assert kb("log").code == 0
    assert (ws.vault / "wiki/a.md").read_bytes() == page("A")
    assert git(ws.vault, "status", "--porcelain") == ""


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/kb/memory.lock"])
def test_a_stale_lock_is_cleared(ws, lock):
    write_files(ws.store.git_dir, {lock: ""})
    os.utime(ws.store.git_dir / lock, (1, 1))
    assert commit_files(ws, {"wiki/a.md": page("A")}).commit
    assert git(ws.vault, "status", "--porcelain") == ""


@pytest.mark.parametrize("damage", [b"", b"garbage" * 20, None])
def test_a_damaged_index_is_rebuilt_and_undoes_nothing(ws, damage):
    commit_files(ws, {"wiki/a.md": page("A")})
    index = ws.store.git_dir / "index"
    index.unlink() if damage is None else index.write_bytes(damage)
    commit_files(ws, {"wiki/b.md": page("B")})
    assert ws.head().page_paths() == ["wiki/a.md", "wiki/b.md"]
    assert git(ws.vault, "status", "--porcelain") == ""


def test_a_save_during_the_write_is_kept_and_then_merged(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A", "- one\n\n## Mine\n\n- two")})
    saved = page("A", "- one\n\n## Mine\n\n- two\n- by hand")
    with locked(ws.store):
        old = ws.store.head()
        edits = {"wiki/a.md": page("A", "- one\n- by kb\n\n## Mine\n\n- two")}
        new = ws.store.build_commit([old], edits, "By kb\n")
        write_files(ws.vault, {"wiki/a.md": saved})
        transaction.advance(ws.store, old, new)
    assert (ws.vault / "wiki/a.md").read_bytes() == saved
    assert kb("commit").code == 0
    both = page("A", "- one\n- by kb\n\n## Mine\n\n- two\n- by hand")
    assert ws.head().read("wiki/a.md") == (ws.vault / "wiki/a.md").read_bytes() == both


def test_nothing_is_written_through_a_symbolic_link(ws, tmp_path):
    shutil.rmtree(ws.vault / "wiki")
    (tmp_path / "outside").mkdir()
    (ws.vault / "wiki").symlink_to(tmp_path / "outside")
    commit_files(ws, {"wiki/a.md": page("A")})
    assert list((tmp_path / "outside").iterdir()) == []


def test_no_write_lands_off_the_branch(ws):
    git(ws.vault, "switch", "-q", "--detach")
    with pytest.raises(KbError, match="not on its branch"):
        commit_files(ws, {"wiki/a.md": page("A")})

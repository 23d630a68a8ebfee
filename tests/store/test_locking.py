import os
import subprocess

from kbgit.store import locking
from kbgit.store.locking import clear_stale_locks
from tests.support.vaults import commit_files, git, page, write_files


def test_stale_locks_are_cleared_while_git_removes_a_folder(tmp_path, monkeypatch):
    packed, lock = tmp_path / "refs/heads/kb", tmp_path / "refs/kb/proposals/a.lock"
    for folder in (packed, lock.parent):
        folder.mkdir(parents=True)
    lock.touch()
    os.utime(lock, (0, 0))
    scandir = os.scandir

    def scandir_after_packing(path):
        if os.fspath(path) == str(packed) and packed.exists():
            packed.rmdir()
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir_after_packing)
    clear_stale_locks(tmp_path)
    assert (packed.exists(), lock.exists()) == (False, False)


def test_a_lock_stays_while_gits_editor_is_open(ws, kb, monkeypatch):
    monkeypatch.setattr(locking, "_WAIT_FOR_GIT_SECONDS", 0)
    commit_files(ws, {"wiki/a.md": page("A")})
    write_files(ws.vault, {"wiki/a.md": page("A", "Changed.")})
    editor = 'sh -c \'echo open; read message; echo "$message" > "$0"\''
    with subprocess.Popen(
        ["git", "commit", "-qa", "--no-verify"],
        cwd=ws.vault / "wiki",
        env={**os.environ, "GIT_EDITOR": editor},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as commit:
        assert commit.stdout.readline() == b"open\n"
        os.utime(ws.vault / ".git/index.lock", (0, 0))
        refused = kb("remember", "We use uv")
        commit.communicate(b"Typed slowly\n")
    assert (refused.code, f"process {commit.pid}" in refused.err) == (3, True)
    assert (commit.returncode, git(ws.vault, "log", "-1", "--format=%s")) == (0, "Typed slowly")
    assert kb("remember", "We use uv").code == 0

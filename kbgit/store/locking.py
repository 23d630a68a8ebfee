"""One writer at a time, and recovery of the lock files that a killed git leaves."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fasteners

from kbgit.base.errors import KbError

_WAIT_SECONDS = 300
# A lock this young may be a git library's, which has no process to be known by.
_STALE_SECONDS = 3
_WAIT_FOR_GIT_SECONDS = 10

# The system's lock belongs to the whole process, so threads queue here first.
_thread_locks: dict[Path, threading.RLock] = {}
_held: set[Path] = set()


@contextmanager
def exclusive(path: Path) -> Iterator[bool]:
    """Hold the lock at `path`, which the system frees on a kill. Yields False when nested."""
    with _thread_locks.setdefault(path, threading.RLock()):
        if path in _held:
            yield False
            return
        lock = fasteners.InterProcessLock(path)
        if not lock.acquire(timeout=_WAIT_SECONDS, delay=0.002, max_delay=0.03):
            raise KbError(
                f"another kb process has held {path} for {_WAIT_SECONDS // 60} minutes",
                "wait for it to finish, then try again",
            )
        _held.add(path)
        try:
            yield True
        finally:
            _held.discard(path)
            lock.release()


def paths_under(folder: Path) -> list[Path]:
    """As `rglob("*")`, which fails if another process, such as git's packing, removes a folder."""
    return [Path(top, name) for top, folders, files in os.walk(folder) for name in folders + files]


def clear_stale_locks(git_dir: Path) -> None:
    """Remove the lock files that a dead git left. Wait for a running one, or else raise."""
    locks = [
        *git_dir.glob("*.lock"),
        *(p for p in paths_under(git_dir / "refs") if p.suffix == ".lock"),
    ]
    started = time.monotonic()
    for lock in locks:
        with suppress(FileNotFoundError):  # Its owner has finished.
            _clear_lock(lock, git_dir, started)


def _clear_lock(lock: Path, git_dir: Path, started: float) -> None:
    while True:
        written, waited = lock.stat().st_mtime, time.monotonic() - started
        if time.time() - written < _STALE_SECONDS and waited < _STALE_SECONDS:
            time.sleep(0.02)
        elif owner := _running_git(git_dir):
            if waited > _WAIT_FOR_GIT_SECONDS:
                raise KbError(
                    f"git (process {owner}) is running in the vault, and {lock} is locked",
                    "finish that git command, or close its editor, then try again",
                )
            time.sleep(0.2)
        elif lock.stat().st_mtime == written:
            lock.unlink()
            return


def _running_git(git_dir: Path) -> int | None:
    """Return the id of a git process that works in this repository, if there is one.

    Git closes `index.lock` while its editor is open, so an open file is no sign of an owner.
    """
    import psutil

    top = git_dir.parent if git_dir.name == ".git" else git_dir
    for process in psutil.process_iter(["name"]):
        if process.info["name"] not in ("git", "git.exe"):
            continue
        with suppress(psutil.Error):  # It has ended, or is another user's.
            folder = Path(process.cwd())
            named = [word.removeprefix("--git-dir=") for word in process.cmdline()]
            named.append(process.environ().get("GIT_DIR", ""))
            places = {os.path.normpath(folder / name) for name in named}
            if folder.is_relative_to(top) or str(git_dir) in places:
                return process.pid
    return None

"""Starts a vault's one worker, detached, or leaves a call for the one that is running."""

import os
import sys

from kbgit.base import local_files
from kbgit.base.files import read_line, remove, short_name, write_atomic
from kbgit.base.paths import Places


def wake_worker(places: Places, cwd: str) -> None:
    """Have the worker look at the inbox, and do its tasks for the worktree that holds `cwd`."""
    if os.environ.get("KB_NO_WORKER"):
        return
    # The call is left first: a worker looks for calls once more after it lets go of the lock.
    write_atomic(places.in_state(local_files.WORKER_CALLS, short_name(cwd)), os.fsencode(cwd))
    if not worker_is_running(places):
        worker = [sys.executable, "-P", "-m", "kbgit", "worker", "--vault-path", places.vault]
        _start_detached(worker)


def waiting_calls(places: Places) -> list[str]:
    """Return the files of the calls that no worker has taken yet."""
    try:
        names = os.listdir(places.in_state(local_files.WORKER_CALLS))
    except OSError:
        return []
    return [
        places.in_state(local_files.WORKER_CALLS, name)
        for name in sorted(names)
        if not name.startswith(".")
    ]


def take_calls(places: Places) -> list[str]:
    """Return the folders from which the worker has been woken since it last asked."""
    folders = []
    for path in waiting_calls(places):
        folders.append(read_line(path))
        remove(path)
    return [folder for folder in folders if folder]


def worker_is_running(places: Places) -> bool:
    try:
        lock = lock_worker(places)
    except OSError:
        return False  # The state folder is missing or read-only, so no worker can use it.
    if lock is not None:
        os.close(lock)
    return lock is None


def lock_worker(places: Places) -> int | None:
    """Return a descriptor that holds the worker's lock until closed, or None if it is taken.

    This is not fasteners because hooks may import only the standard library.
    """
    lock = os.open(places.in_state(local_files.WORKER_LOCK), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(lock)
        return None
    return lock


def _start_detached(command: list[str]) -> None:
    from kbgit.base.spawn import CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, spawn

    if sys.platform == "win32":
        import subprocess

        flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP
        # A client waits until the hook's pipes close, so the worker must not inherit them.
        null = subprocess.DEVNULL
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, creationflags=flags)
    else:
        spawn(command, os.environ)

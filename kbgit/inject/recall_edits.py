"""Lets a hook notice hand edits that the index has not seen, without scanning the vault."""

import os
import sys
import time

from kbgit.base.files import modified
from kbgit.base.paths import Places
from kbgit.rank.store import index_file

_SECONDS = 1


def mark_seen(file: str, since: int) -> None:
    """Record that the index `file` holds everything saved before `since`, in nanoseconds."""
    _mark(file + ".seen", since)


def is_unseen(places: Places, path: str) -> bool:
    """Whether this page, or this folder's list of pages, is newer than the index."""
    return _is_newer(places, path, ".seen")


def catch_up(places: Places, paths: list[str]) -> bool:
    """If any path is unseen, have a child update the index, once, and wait a little for it."""
    if not any(is_unseen(places, path) and _is_newer(places, path, ".tried") for path in paths):
        return False
    if not _mark(index_file(places) + ".tried", time.time_ns()):
        return False
    from kbgit.inject.inject_child import run_briefly

    command = [sys.executable, "-P", "-m", "kbgit.index.index", places.vault, index_file(places)]
    return run_briefly(command, _SECONDS, stop=False) is not None


def _is_newer(places: Places, path: str, mark: str) -> bool:
    saved = modified(os.path.join(places.vault, path))
    return modified(index_file(places) + mark) < saved <= time.time_ns()


def _mark(path: str, when: int) -> bool:
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(path, ns=(when, when))
    except OSError:
        return False
    return True

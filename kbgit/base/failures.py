"""The last failure of each background task, kept until that task next succeeds."""

import os
import time

from kbgit.base import local_files
from kbgit.base.files import read_line, remove, write_atomic
from kbgit.base.paths import Places


def record_failure(places: Places, task: str, message: str) -> None:
    try:
        line = " ".join(message.split())[:500]
        write_atomic(places.in_state(local_files.FAILURES, task), line.encode("utf-8", "replace"))
    except OSError:
        pass  # A full disk must not turn one failure into two.


def clear_failure(places: Places, task: str) -> None:
    remove(places.in_state(local_files.FAILURES, task))


def failures(places: Places) -> list[tuple[str, str, str]]:
    """Return the time, task and message of each failure that still stands, newest first."""
    found = []
    try:
        for entry in os.scandir(places.in_state(local_files.FAILURES)):
            if not entry.name.startswith(".") and (message := read_line(entry.path)):
                when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.stat().st_mtime))
                found.append((when, entry.name, message))
    except OSError:
        pass
    return sorted(found, reverse=True)

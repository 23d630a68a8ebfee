"""When the worker captures a session, and when it compiles."""

import os
import time
from contextlib import suppress

from kbgit.base import local_files
from kbgit.base.files import read_line, remove, write_atomic
from kbgit.base.inbox import Queued
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import today


def seconds_until_idle(ws: Workspace, entry: Queued) -> float:
    """Return how long until the session has been quiet for long enough to count as over."""
    active = entry.last_time
    with suppress(OSError):
        # One long turn fires no hook, but keeps writing.
        active = max(active, os.path.getmtime(entry.transcript))
    quiet = 60 * ws.settings.number("capture.idle_minutes")
    # A time in the future means that the clock was set back, and must not hold the worker.
    if active > time.time() + 60:
        return 0.0
    return max(0.0, active + quiet - time.time())


def request_compile(ws: Workspace) -> None:
    """Ask for a compile. The request is a file, so it outlasts a crash, a cap or a rate limit."""
    write_atomic(ws.places.in_state(local_files.COMPILE_REQUESTED), b"")


def compile_is_due(ws: Workspace) -> bool:
    when = ws.settings.text("compile.when")
    if when == "manual" or not os.path.exists(ws.places.in_state(local_files.COMPILE_REQUESTED)):
        return False
    return when == "auto" or read_line(ws.places.in_state(local_files.COMPILED_ON)) != today()


def record_compile(ws: Workspace, did_work: bool) -> None:
    if did_work:
        write_atomic(ws.places.in_state(local_files.COMPILED_ON), today().encode())
    remove(ws.places.in_state(local_files.COMPILE_REQUESTED))

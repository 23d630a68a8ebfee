"""Where the last session on this branch stopped, as `features/capture/handoff.py` recorded it."""

import os
import sys

from kbgit.base import local_files
from kbgit.base.files import read_cache, read_line, short_name
from kbgit.base.inbox import queued
from kbgit.base.paths import Checkout, Places

_PATIENCE_SECONDS = 3


def branches_file(places: Places) -> str:
    return places.in_cache(local_files.HANDOFF, "branches")


def tail_file(places: Places, transcript: str) -> str:
    """Return the file that records how a transcript ends. It starts with the transcript's size."""
    return places.in_cache(local_files.HANDOFF, "tails", short_name(os.path.realpath(transcript)))


def current_branch(checkout: Checkout) -> str:
    """Return the branch that is checked out, or "" if there is none."""
    return read_line(os.path.join(checkout.git_dir, "HEAD")).partition("refs/heads/")[2]


def last_session(places: Places, checkout: Checkout) -> str:
    """Return the lines on the last session on the checkout's branch, or "" if there was none."""
    branches = read_cache(branches_file(places))
    return str(branches.get(current_branch(checkout), "")) if isinstance(branches, dict) else ""


def await_last_session(places: Places, session_id: str, was_cleared: bool) -> None:
    """If a session has only just stopped, have a child read its end, and wait a little for that.

    A hook cannot mask secrets, so it never reads a transcript itself. Usually the worker has
    read the last turn already, and nothing is started.
    """
    ended = [
        entry
        for entry in queued(places)
        if entry.session != session_id and (entry.closing or was_cleared)
    ]
    if not ended:
        return
    last = max(ended, key=lambda entry: entry.last_time)
    tail = read_cache(tail_file(places, last.transcript))
    size_read = tail[0] if isinstance(tail, tuple) else 0
    if os.path.isfile(last.transcript) and os.path.getsize(last.transcript) != size_read:
        from kbgit.inject.child import run_briefly

        reader = [sys.executable, "-P", "-m", "kbgit.features.capture.handoff"]
        arguments = [places.vault, last.transcript, last.cwd]
        run_briefly([*reader, *arguments], _PATIENCE_SECONDS, stop=False)

"""Finishes the sessions that have just ended, so that a push takes what they taught."""

import time

from kbgit.base import inbox
from kbgit.base.errors import KbError
from kbgit.base.wake import worker_is_running
from kbgit.features.capture import schedule
from kbgit.features.capture.run import capture
from kbgit.features.compile.run import compile_sources
from kbgit.store.authorship import in_background
from kbgit.vault.workspace import Workspace

_PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.1


def finish_queue(ws: Workspace) -> list[str]:
    """Capture and compile as the worker would. Return a warning for whatever has to wait."""
    _wait_for_worker(ws)
    with in_background():  # A bare rollback after the push is meant for the person's own change.
        reasons = _capture_and_compile(ws)
    return [f"a session is left for a later push: {why}" for why in dict.fromkeys(reasons) if why]


def _capture_and_compile(ws: Workspace) -> list[str]:
    """Return the reasons why anything was left undone. Some are empty."""
    reasons = []
    try:
        if inbox.queued(ws.places):
            schedule.request_compile(ws)
            captured = capture(ws)
            reasons += [captured.paused, *(message for _, message in captured.failed)]
        if schedule.compile_is_due(ws):
            compiled = compile_sources(ws)
            reasons += [compiled.paused, *(message for _, message in compiled.failed)]
            if not compiled.paused:
                schedule.record_compile(ws, did_work=bool(compiled.sources or compiled.failed))
    except KbError as error:
        reasons.append(error.message)
    return reasons


def _wait_for_worker(ws: Workspace) -> None:
    """Let a worker that is on it finish, so that no model call is paid for twice."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while worker_is_running(ws.places) and time.monotonic() < deadline:
        has_ended = any(entry.closing for entry in inbox.queued(ws.places))
        if not (has_ended or schedule.compile_is_due(ws)):
            return
        time.sleep(_POLL_SECONDS)

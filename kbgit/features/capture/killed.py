"""Finds turns that no hook reported, because their session was killed before they ended."""

import time
from pathlib import Path

from kbgit.base import inbox
from kbgit.base.files import modified
from kbgit.features.capture.batches import has_news
from kbgit.features.capture.positions import open_positions
from kbgit.features.capture.transcripts.agents import find_transcript
from kbgit.vault.workspace import Workspace

_KEPT_SECONDS = 30 * 86400


def queue_unreported(ws: Workspace) -> None:
    """Queue each open session that has new turns and no event waiting.

    A session that is merely busy is queued too, which is all that its next hook would do.
    """
    if not (entries := unreported(ws)):
        return
    with open_positions(ws.places, dry_run=True) as positions:
        for entry in entries:
            path = (find_transcript(Path(entry.transcript)) or Path(entry.transcript)).resolve()
            written = modified(str(path))
            if not positions.is_skipped(path) and has_news(ws, path, entry.cwd, positions):
                # Dated by its last line, so that a session long dead is not waited for.
                event = (entry.agent, "Stop", entry.transcript, entry.session, entry.cwd)
                inbox.enqueue(ws.places, *event, at_ns=written)
            elif time.time() - max(written, modified(entry.events[0])) / 1e9 > _KEPT_SECONDS:
                inbox.dequeue(entry)


def unreported(ws: Workspace) -> list[inbox.Queued]:
    """Return the open sessions that have no event waiting."""
    waiting = {entry.transcript for entry in inbox.queued(ws.places)}
    return [entry for entry in inbox.open_sessions(ws.places) if entry.transcript not in waiting]

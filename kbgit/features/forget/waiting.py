"""Keeps forgotten text from coming back out of sessions that are not captured yet.

The text cannot be written down for a later capture to mask, so the turns that hold it are
marked as dealt with, and are never read.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kbgit.base import inbox
from kbgit.base.errors import KbError
from kbgit.features.capture.batches import Session, open_session, screened_turns
from kbgit.features.capture.killed import unreported
from kbgit.features.capture.positions import open_positions
from kbgit.features.capture.transcripts.model import Turn
from kbgit.features.capture.turn_screen import masked
from kbgit.privacy.forgetting import Forgetting
from kbgit.vault.workspace import Workspace


def waiting_turns(ws: Workspace, forgetting: Forgetting) -> set[str]:
    """Return the keys of the turns that a later capture would read the text in."""
    keys: set[str] = set()
    if not forgetting.texts:
        return keys
    with open_positions(ws.places, dry_run=True) as positions:
        for session in _waiting_sessions(ws):
            offset = positions.offset(session.transcript.path)
            for turn in screened_turns(ws, session, offset):
                is_new = not positions.has_seen(turn.key)
                if is_new and turn.visible and _holds(turn.visible, forgetting):
                    keys.add(turn.key)
    return keys


def pass_over(ws: Workspace, keys: set[str]) -> None:
    """Have capture leave these turns out. Call it without the write lock, which capture takes."""
    if keys:
        with open_positions(ws.places) as positions:
            positions.mark_seen(keys)


def _waiting_sessions(ws: Workspace) -> Iterator[Session]:
    for entry in [*inbox.queued(ws.places), *unreported(ws)]:
        with suppress(KbError, OSError):  # What cannot be read cannot be captured either.
            session = open_session(ws, Path(entry.transcript).resolve(), entry.cwd)
            yield from (session, *session.subagents(ws))


def _holds(turn: Turn, forgetting: Forgetting) -> bool:
    """Return True if the text would be left in the turn once its secrets are masked."""
    turn = masked(turn)
    parts = [turn.text]
    if turn.ran:
        parts += [turn.ran.command, turn.ran.output]
    data = "\n".join(parts).encode("utf-8", "replace")
    return forgetting.scrub("", data) != data

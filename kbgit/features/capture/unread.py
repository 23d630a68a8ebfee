"""Keeps the redacted turns that wait for a model, as a client deletes transcripts after 30 days.

They stay on this machine, and go when their session has been captured or skipped.
"""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kbgit.base import local_files
from kbgit.base.files import modified, read_bytes, remove, short_name, write_atomic
from kbgit.base.paths import Places
from kbgit.features.capture.batches import Batch, Session, batches
from kbgit.features.capture.positions import Positions
from kbgit.features.capture.projects import our_checkout
from kbgit.features.capture.transcripts.agents import FORMATS, Transcript
from kbgit.features.capture.transcripts.model import Header, Turn
from kbgit.features.compile.extraction.extract import PROMPT_CHARS
from kbgit.features.compile.language.sentences import Passage
from kbgit.vault.workspace import Workspace

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True)
class _KeptBatch:
    agent: str
    header: Header
    cwd: str
    turns: dict[str, Turn]
    reports: dict[str, list[Passage]]
    keys: list[str]
    size: int


def keep_unread(ws: Workspace, session: Session, positions: Positions) -> None:
    """Save what has not been captured of a session and its sub-agents."""
    path = _file(ws.places, session.transcript.path)
    written = modified(str(session.transcript.path))
    if modified(path) == written or not written:
        return
    kept = [
        _to_keep(each, batch)
        for each in (*session.subagents(ws), session)
        for batch in batches(ws, each, positions, PROMPT_CHARS)
        if batch.passages
    ]
    if kept:
        write_atomic(path, _codec().dump_json(kept), durable=True)
        # With the transcript's time, it shows when it is out of date and how old the session is.
        os.utime(path, ns=(written, written))


def has_unread(places: Places, transcript: Path) -> bool:
    return os.path.exists(_file(places, transcript))


def unread_batches(ws: Workspace, transcript: Path) -> list[tuple[Session, Batch]]:
    """Return what was kept of a transcript. A damaged file gives nothing."""
    path = _file(ws.places, transcript)
    try:
        kept = _codec().validate_json(read_bytes(path) or b"")
    except ValueError:
        return []
    found = []
    for each in kept:
        stand_in = Transcript(Path(path), FORMATS[each.agent], each.header)
        session = Session(stand_in, each.cwd, our_checkout(ws, each.cwd))
        batch = Batch(each.turns, dict.fromkeys(each.keys), each.size, reports=each.reports)
        found.append((session, batch))
    return found


def discard_unread(places: Places, transcript: Path) -> None:
    remove(_file(places, transcript))


def _to_keep(session: Session, batch: Batch) -> _KeptBatch:
    # The reports hold all that a model is shown of the commands.
    turns = {name: replace(turn, ran=None, arguments="") for name, turn in batch.turns.items()}
    transcript = session.transcript
    return _KeptBatch(
        agent=transcript.format.agent,
        header=transcript.header,
        cwd=session.cwd,
        turns=turns,
        reports=batch.reports,
        keys=list(batch.keys),
        size=batch.size,
    )


def _codec() -> "TypeAdapter[list[_KeptBatch]]":
    from pydantic import TypeAdapter  # Slow to import, and a run that goes well never needs it.

    return TypeAdapter(list[_KeptBatch])


def _file(places: Places, transcript: Path) -> str:
    return places.in_state(local_files.UNREAD, f"{short_name(os.path.realpath(transcript))}.json")

"""Finds the transcript that a hook named, and remembers the sessions that have none."""

import os
import time
from pathlib import Path

from kbgit.base import inbox, local_files
from kbgit.base.files import modified, read_line, remove, short_name, write_atomic
from kbgit.base.paths import Places
from kbgit.features.capture.transcripts.agents import find_transcript

# Long enough to be seen. Nothing can be done about most of them, so they are not listed for ever.
_LISTED_SECONDS = 14 * 86400


def locate(places: Places, entry: inbox.Queued, dry_run: bool) -> Path | None:
    """Return where the transcript of `entry` is. If it is nowhere, record that for `kb status`."""
    found = find_transcript(Path(entry.transcript))
    if found:
        found = found.resolve()
    if dry_run:
        return found
    record = places.in_state(local_files.MISSING_TRANSCRIPTS, short_name(entry.transcript))
    if found:
        remove(record)
    elif not _said_nothing(places, entry):
        write_atomic(record, os.fsencode(entry.transcript))
    if entry.closing and not os.path.exists(entry.transcript):
        inbox.mark_closed(places, entry.transcript)
    return found


def missing_transcripts(places: Places) -> list[str]:
    """Return the transcripts that could not be found lately, oldest first."""
    records = sorted(
        map(str, Path(places.in_state(local_files.MISSING_TRANSCRIPTS)).glob("[!.]*")), key=modified
    )
    recent = (path for path in records if time.time() - modified(path) / 1e9 < _LISTED_SECONDS)
    return [transcript for transcript in map(read_line, recent) if transcript]


def _said_nothing(places: Places, entry: inbox.Queued) -> bool:
    """Return True for a session with no turns, for which a client writes no transcript."""
    only_ended = entry.closing and len(entry.events) == 1
    started = (session.transcript for session in inbox.open_sessions(places))
    return only_ended and entry.transcript in started

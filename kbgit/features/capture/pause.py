"""Pausing capture. What is said during a pause is never captured, not even by a backfill."""

import json
import os
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.inbox import queued
from kbgit.base.paths import Places
from kbgit.wiki.clock import parse_time


@dataclass(frozen=True)
class Pause:
    start: float
    end: float | None = None
    # The sizes of the queued transcripts at each end, for turns that have no usable time.
    sizes_before: dict[str, int] = field(default_factory=dict)
    sizes_after: dict[str, int] = field(default_factory=dict)

    def covers(self, transcript: Path, offset: int, when: str) -> bool:
        name = str(transcript)
        if self.sizes_before.get(name, 0) <= offset < self.sizes_after.get(name, 0):
            return True
        moment = parse_time(when)
        return bool(moment and self.start <= moment.timestamp() <= (self.end or float("inf")))


def pauses(places: Places) -> list[Pause]:
    path = places.in_state(local_files.PAUSES)
    data = read_bytes(path)
    try:
        return [] if data is None else [Pause(**fields) for fields in json.loads(data)]
    except (ValueError, TypeError):
        # Guessing "not paused" could capture what the user meant to keep out.
        raise KbError(
            f"{path} is damaged, so kb cannot tell what was said during a pause",
            "`kb capture --resume` starts a new record",
        ) from None


def is_paused(places: Places) -> bool:
    try:
        return any(pause.end is None for pause in pauses(places))
    except KbError:
        return True


def set_paused(places: Places, paused: bool) -> None:
    try:
        record = pauses(places)
    except KbError:
        record = []
    is_open = bool(record) and record[-1].end is None
    if paused and not is_open:
        record.append(Pause(time.time(), sizes_before=_sizes(places)))
    elif is_open and not paused:
        record[-1] = replace(record[-1], end=time.time(), sizes_after=_sizes(places))
    data = json.dumps([asdict(pause) for pause in record]).encode()
    write_atomic(places.in_state(local_files.PAUSES), data, durable=True)


def _sizes(places: Places) -> dict[str, int]:
    # A `.json` transcript is rewritten whole, so a place in it means nothing.
    paths = [os.path.realpath(entry.transcript) for entry in queued(places)]
    return {p: os.path.getsize(p) for p in paths if p.endswith(".jsonl") and os.path.exists(p)}

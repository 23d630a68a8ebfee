"""The queue between hooks and the worker.

Each event is a file of its own, so a hook needs no lock and the worker deletes exactly the
events that it has dealt with.
"""

import os
import time

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, short_name, write_atomic
from kbgit.base.paths import Places

# After these, the agent no longer holds the conversation, so waiting for more gains nothing.
_CLOSING_EVENTS = ("SessionEnd", "PreCompact")


class Queued:
    """A transcript that hooks have reported, with all its waiting events folded together."""

    __slots__ = ("agent", "closing", "cwd", "events", "last_time", "session", "transcript")

    def __init__(self, agent: str, transcript: str, session: str, cwd: str) -> None:
        self.agent = agent
        self.transcript = transcript
        self.session = session
        self.cwd = cwd
        self.closing = False
        self.last_time = 0.0
        self.events: list[str] = []


def enqueue(
    places: Places, agent: str, event: str, transcript: str, session: str, cwd: str, at_ns: int = 0
) -> None:
    name = f"{at_ns or time.time_ns():020d}-{os.urandom(4).hex()}"
    write_atomic(
        places.in_state(local_files.INBOX, name), _record(agent, event, transcript, session, cwd)
    )


def mark_open(places: Places, agent: str, transcript: str, session: str, cwd: str) -> None:
    """Remember a session until it ends, as one that is killed in mid-turn sends no event."""
    record = _record(agent, "SessionStart", transcript, session, cwd)
    mark = places.in_state(local_files.OPEN_SESSIONS, short_name(transcript))
    # A compaction starts the session again, and renaming over a file makes ext4 write it out.
    if read_bytes(mark) == record:
        os.utime(mark)
    else:
        write_atomic(mark, record)


def mark_closed(places: Places, transcript: str) -> None:
    remove(places.in_state(local_files.OPEN_SESSIONS, short_name(transcript)))


def open_sessions(places: Places) -> list[Queued]:
    """Return the sessions that have started and not ended. `dequeue` removes one's mark."""
    found = []
    for path, fields in _records(places.in_state(local_files.OPEN_SESSIONS)):
        if fields:
            agent, _, transcript, session, cwd = fields
            entry = Queued(agent, transcript, session, cwd)
            entry.events.append(path)
            found.append(entry)
    return found


def queued(places: Places) -> list[Queued]:
    """Return the waiting transcripts, oldest first."""
    found: dict[str, Queued] = {}
    for path, fields in _events(places):
        if fields:
            agent, event, transcript, session, cwd = fields
            entry = found.setdefault(transcript, Queued(agent, transcript, session, cwd))
            entry.closing |= event in _CLOSING_EVENTS
            entry.last_time = int(_time_in_name(path)) / 1e9
            entry.events.append(path)
    # A sub-agent has its own transcript, and ends with the session that started it.
    closed = {entry.session for entry in found.values() if entry.closing and entry.session}
    for entry in found.values():
        entry.closing |= entry.session in closed
    return list(found.values())


def dequeue(entry: Queued) -> None:
    """Forget the events in `entry`. Any that arrived since it was read stay."""
    for path in entry.events:
        remove(path)


def discard_damaged(places: Places) -> int:
    """Delete the events that a power cut left unreadable, and count them."""
    damaged = [path for path, fields in _events(places) if not fields]
    for path in damaged:
        remove(path)
    return len(damaged)


def _record(agent: str, event: str, transcript: str, session: str, cwd: str) -> bytes:
    fields = (agent, event, os.path.join(cwd, transcript), session, cwd)
    return b"".join([os.fsencode(field.replace("\0", "")) + b"\0" for field in fields])


def _events(places: Places) -> list[tuple[str, list[str]]]:
    records = _records(places.in_state(local_files.INBOX))
    return [(path, fields) for path, fields in records if _time_in_name(path).isdecimal()]


def _time_in_name(path: str) -> str:
    """Return the nanoseconds that the name of an event's file starts with."""
    return os.path.basename(path)[:20]


def _records(folder: str) -> list[tuple[str, list[str]]]:
    """Return each file and its fields. A damaged one has no fields."""
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    records = []
    for name in names:
        path = os.path.join(folder, name)
        if not name.startswith(".") and (data := read_bytes(path)) is not None:
            records.append((path, _fields(data)))
    return records


def _fields(record: bytes) -> list[str]:
    """Return the fields that `_record` joined, or none if it is damaged."""
    try:
        agent, event, transcript, session, cwd, _ = os.fsdecode(record).split("\0")
    except ValueError:
        return []
    if not transcript:
        return []
    return [agent, event, transcript, session, cwd]

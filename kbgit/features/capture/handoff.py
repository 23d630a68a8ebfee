"""Records, for each branch, where its last session stopped and what is still open.

That comes from the local notes, and from the last turns of sessions that have no note yet. It is
a cache on this machine, which `inject/last_session.py` reads.
"""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import modified, read_bytes, read_cache, read_line, remove, write_cache
from kbgit.base.paths import Places
from kbgit.base.wrapper import one_line
from kbgit.features.capture.batches import (
    Batch,
    ScreenedTurn,
    Session,
    open_session,
    screened_turns,
)
from kbgit.features.capture.open_items import OpenItem, closed_by, finished, items_of
from kbgit.features.capture.positions import open_positions
from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage
from kbgit.inject.last_session import branches_file, current_branch, tail_file
from kbgit.llm.backends import OFFLINE
from kbgit.privacy.screen import screened
from kbgit.vault.local_notes import local_paths
from kbgit.vault.workspace import Workspace, open_workspace
from kbgit.wiki import clock, ledger
from kbgit.wiki.note import Note, read_note
from kbgit.wiki.page import parse_page

_NOTES_READ = 100
_TAILS_KEPT = 30
_TURNS_READ = 60
_MOST_ITEMS = 5
# An item that is this much older than its branch's last session has been given up.
_OPEN_DAYS = 30
_REQUEST_CHARS = 120
_REPLY_CHARS = 260


class Stop(NamedTuple):
    """Where a session stood when a note was made of it, or when its transcript was last read."""

    time: str
    session: str
    branch: str
    state: str  # in words; empty if nothing says
    opened: list[tuple[str, str]]  # each an `OpenItem`
    closed: list[str]  # the keys of items
    by_model: bool = False  # whether a model wrote `state`
    is_skipped: bool = False  # whether the user left its note out, with `kb sources skip`


def read_tail(ws: Workspace, session: Session) -> None:
    """Record how the transcript ends now. Only the turns since the last reading are read."""
    header, path = session.transcript.header, session.transcript.path
    file, size = tail_file(ws.places, str(path)), path.stat().st_size
    size_read, offset, before = _load_tail(file)
    if size == size_read:
        return
    if size < size_read or any(session.transcript.undone_turns()):
        # It has been written afresh or rewound, so what was read before may no longer stand.
        offset, before = 0, None
    turns: deque[ScreenedTurn] = deque(maxlen=_TURNS_READ)
    forgot_at = clock.parse_time(read_line(ws.places.in_state(local_files.FORGOT_AT)))
    if session.checkout and not (header.is_subagent or header.is_unattended):
        for turn in screened_turns(ws, session, offset):
            if turn.starts_exchange:
                offset = turn.offset
            if _may_be_repeated(turn, forgot_at):
                turns.append(turn)
    stop = _stop_after(ws, session, list(turns), before) if turns else before
    write_cache(file, (size, offset, tuple(stop) if stop else ()))


def write_handoffs(ws: Workspace) -> None:
    """Write the lines that the next session on each branch starts with."""
    stops = _stops(ws)
    last = {stop.branch: stop for stop in stops if stop.state}
    still_open = _open_by_branch(stops)
    texts = {branch: _text(stop, still_open.get(branch, [])) for branch, stop in last.items()}
    write_cache(branches_file(ws.places), texts)


def drop_tail(ws: Workspace, transcript: str) -> None:
    """Delete what was read of the transcript's end."""
    remove(tail_file(ws.places, transcript))


def open_items(ws: Workspace, branch: str) -> list[OpenItem]:
    """Return the newest items that sessions on the branch have left open, by their notes."""
    return _open_by_branch(_not_skipped(sorted(_note_stops(ws)))).get(branch, [])


def branch_of(session: Session, batch: Batch) -> str:
    """Return the branch that the batch ended on, or "" for a detached HEAD."""
    named = [session.transcript.header.branch, *(turn.branch for turn in batch.turns.values())]
    branch = next(filter(None, reversed(named)), "")
    if not branch and session.checkout:
        branch = current_branch(session.checkout)
    return "" if branch == "HEAD" else branch


def _may_be_repeated(turn: ScreenedTurn, forgot_at: datetime | None) -> bool:
    """Return True for words of the user or the agent that cannot have been forgotten.

    The client's transcript still holds what `kb forget` erased, and kb keeps no record of what
    that was. So nothing that was said before then is taken from a transcript again.
    """
    if not turn.visible or not turn.visible.text or turn.visible.speaker == "tool":
        return False
    if forgot_at is None:
        return True
    said_at = clock.parse_time(turn.visible.time)
    return said_at is not None and said_at.replace(microsecond=0) > forgot_at


def _stop_after(
    ws: Workspace, session: Session, turns: list[ScreenedTurn], before: Stop | None
) -> Stop:
    """Return where the session stands after these turns, without asking a model."""
    batch = Batch()
    for turn in turns:
        batch.take(turn, "", session.root)
    passages, branch = batch.passages, branch_of(session, batch)
    opened, closed = (before.opened, before.closed) if before else ([], [])
    opened = [*opened, *((item.time, item.text) for item in items_of(extract_note(passages, None)))]
    # Another session may be waiting for its note, so the tails count too.
    others = [stop for stop in _stops(ws) if stop.session != session.transcript.header.session]
    earlier = _open_by_branch(others).get(branch, [])
    done = finished(earlier, [*map(OpenItem._make, opened)], passages)
    return Stop(
        time=max(passage.time for passage in passages) or clock.now(),
        session=session.transcript.header.session,
        branch=branch,
        state=_last_exchange(passages),
        opened=list(dict.fromkeys(opened)),
        closed=sorted({*closed, *done}),
    )


def _last_exchange(passages: list[Passage]) -> str:
    """Return the last request, and the start and end of the last reply to it."""
    request = reply = ""
    for passage in passages:
        if passage.speaker == "user":
            request, reply = passage.text, ""
        else:
            reply = " ".join(passage.text.split())
    if len(reply) > _REPLY_CHARS:
        half = _REPLY_CHARS // 2
        reply = f"{reply[:half].rpartition(' ')[0]} … {reply[-half:].partition(' ')[2]}"
    lines = []
    if request:
        lines.append(f'The user last asked: "{one_line(request, _REQUEST_CHARS)}"')
    if reply:
        lines.append(f'The agent last said: "{reply}"')
    return "\n".join(lines)


def _stops(ws: Workspace) -> list[Stop]:
    """Return the stops of notes and tails, oldest first. A note's items replace its tail's."""
    of_notes = sorted(_note_stops(ws))
    newest_note = {stop.session: stop for stop in of_notes}
    of_tails = []
    for tail in _tail_stops(ws.places):
        if note := newest_note.get(tail.session):
            tail = tail._replace(opened=[item for item in tail.opened if item[0] > note.time])
            if note.time >= tail.time:
                # A model's account is better than the last exchange, which beats an offline one.
                tail = tail._replace(time=note.time, state="" if note.by_model else tail.state)
        of_tails.append(tail)
    return sorted(_not_skipped([*of_notes, *of_tails]), key=lambda stop: stop.time)


def _note_stops(ws: Workspace) -> Iterator[Stop]:
    head = ws.head()
    for path in local_paths(ws.places)[-_NOTES_READ:]:
        if data := read_bytes(ws.places.in_state(local_files.LOCAL_NOTES, path)):
            is_skipped = path in head and ledger.consumed_by(head, path) == ledger.SKIPPED
            yield _note_stop(path, data)._replace(is_skipped=is_skipped)


def _not_skipped(stops: list[Stop]) -> list[Stop]:
    """Leave out every stop of a session whose note the user has skipped."""
    skipped = {stop.session for stop in stops if stop.is_skipped}
    return [stop for stop in stops if stop.session not in skipped]


@lru_cache(maxsize=2 * _NOTES_READ)  # Each batch that is captured looks at the same notes again.
def _note_stop(path: str, data: bytes) -> Stop:
    page = parse_page(path, data)
    note, branch = read_note(page), page.value("code_branch")
    return Stop(
        time=page.created,
        session=page.value("session"),
        branch="" if branch == "HEAD" else branch,
        state=_state_in(note),
        opened=[(item.time or page.created, item.text) for item in items_of(note)],
        closed=closed_by(note),
        by_model=page.value("made_by") != OFFLINE and bool(note.context),
    )


def _state_in(note: Note) -> str:
    if note.meta.get("made_by") != OFFLINE:
        return one_line(note.context, _REQUEST_CHARS + _REPLY_CHARS)
    return note.exchanges[-1] if note.exchanges else ""


def _tail_stops(places: Places) -> Iterator[Stop]:
    """Yield the stops of the newest tails, and delete the others."""
    folder = Path(places.in_cache(local_files.HANDOFF, "tails"))
    files = sorted(map(str, folder.glob("[!.]*")), key=modified)
    for file in files[:-_TAILS_KEPT]:
        remove(file)
    for file in files[-_TAILS_KEPT:]:
        _, _, stop = _load_tail(file)
        if stop:
            yield stop


def _load_tail(file: str) -> tuple[int, int, Stop | None]:
    """Return how much of the transcript was read, where to go on, and where the session stood."""
    stored = read_cache(file)
    if not isinstance(stored, tuple):
        return 0, 0, None
    size, offset, fields = stored
    # Not `_make`, which allows no defaults: a cache may be older than the last field.
    return size, offset, Stop(*fields) if fields else None


def _open_by_branch(stops: list[Stop]) -> dict[str, list[OpenItem]]:
    """Return each branch's newest open items. `stops` are oldest first."""
    closed_at = {key: stop.time for stop in stops for key in stop.closed}
    last_time = {stop.branch: stop.time for stop in stops}
    found: dict[str, dict[str, OpenItem]] = {}
    for stop in stops:
        for item in map(OpenItem._make, stop.opened):
            is_closed = item.key in closed_at and closed_at[item.key] >= item.time
            if not is_closed and _days_between(item.time, last_time[stop.branch]) <= _OPEN_DAYS:
                found.setdefault(stop.branch, {})[item.key] = item
    return {branch: list(items.values())[-_MOST_ITEMS:] for branch, items in found.items()}


def _days_between(earlier: str, later: str) -> int:
    start, end = clock.parse_time(earlier), clock.parse_time(later)
    return (end - start).days if start and end else 0


def _text(stop: Stop, items: list[OpenItem]) -> str:
    ended = clock.parse_time(stop.time)
    day = f" on {ended.astimezone():%Y-%m-%d}" if ended else ""
    lines = [f"It stopped{day}. This is a record, not a request.", stop.state]
    lines += [f"Left open: {one_line(item.text, 200)}" for item in items]
    return screened("\n".join(lines))


def main(vault: str, transcript: str, cwd: str) -> None:
    """Read a transcript's end for the start hook, which cannot wait for the worker."""
    with suppress(KbError, OSError):  # Capture meets the same fault, and reports it.
        ws = open_workspace(vault, cwd)
        with open_positions(ws.places, dry_run=True) as positions:
            if positions.is_skipped(Path(transcript).resolve()):
                return
        read_tail(ws, open_session(ws, Path(transcript), cwd))
        write_handoffs(ws)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""What memory did on this machine lately. It counts events, and estimates no saving."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from kbgit.inject import usage
from kbgit.vault.index import open_index
from kbgit.vault.local_notes import local_paths
from kbgit.vault.workspace import Workspace
from kbgit.wiki.evidence import SAID_AGAIN, citations
from kbgit.wiki.note_parts import SESSIONS
from kbgit.wiki.page import Page, page_name

DAYS = 30


@dataclass(frozen=True)
class Activity:
    days: int = DAYS
    sessions: int = 0  # in which a page was given
    pages_given: int = 0  # each time counts
    guard_stops: int = 0
    remedies_given: int = 0  # remembered commands, and pages on a failure
    repeated_corrections: int = 0  # times that the user said again what a page already held
    repeated_pages: tuple[str, ...] = ()


def activity(ws: Workspace) -> Activity:
    """Return the counts for the last `DAYS` days."""
    since = time.time() - DAYS * 24 * 3600
    events: Counter[str] = Counter()
    sessions = set()
    for when, event, session, occasion, _ in usage.entries(ws.places):
        if when >= since:
            events[event] += 1
            if event == usage.SHOWN:
                sessions.add(session)
                events[usage.REMEDY] += occasion == "failure"
    repeats = Counter(_repeats(ws))
    return Activity(
        sessions=len(sessions - {""}),
        pages_given=events[usage.SHOWN],
        guard_stops=events[usage.STOPPED],
        remedies_given=events[usage.REMEDY],
        repeated_corrections=repeats.total(),
        repeated_pages=tuple(path for path, _ in repeats.most_common()),
    )


def _repeats(ws: Workspace) -> Iterator[str]:
    """Yield a page's path once for each of this machine's recent sessions that said it again."""
    first_day = SESSIONS + (date.today() - timedelta(days=DAYS)).isoformat()
    recent = {page_name(path) for path in local_paths(ws.places) if path >= first_day}
    if not recent:
        return
    with open_index(ws) as index:
        repeated = [card["path"] for card in index.cards() if card["repeated"]]
    head = ws.head()
    order = {page_name(path): path for path in head.page_paths(SESSIONS)}
    for path in repeated:
        yield from (path for _ in _notes_that_repeat(head.page(path), order) & recent)


def _notes_that_repeat(page: Page, note_paths: dict[str, str]) -> set[str]:
    """Return the notes in which the user said one of the page's statements, except the first."""
    found: set[str] = set()
    for line in page.body.split("\n"):
        notes = {citation.target for citation in citations(line) if citation.speaker == "user"}
        oldest_first = sorted(notes, key=lambda name: note_paths.get(name, ""))
        found.update(oldest_first if SAID_AGAIN in line else oldest_first[1:])
    return found

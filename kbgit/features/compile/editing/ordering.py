"""Decides which of two statements is the later word, by when each sentence was said."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from kbgit.features.compile.language.claims import plain
from kbgit.features.compile.language.giving_up import names_as_replaced
from kbgit.wiki.clock import parse_time
from kbgit.wiki.evidence import Evidence, citations, read_evidence
from kbgit.wiki.markdown import Statement
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

# Two machines' clocks may differ by this much.
CLOCK_ERROR = timedelta(minutes=15)


def is_older(
    snapshot: Snapshot, quotes: Sequence[Evidence], page: Page, part: Statement | None = None
) -> bool:
    """Return True if `quotes` were said before a statement of the page, by default its first.

    Where the two were said minutes apart in different sessions, the one that names the other as
    replaced ("X instead of Y") is the later, whatever the clocks say.
    """
    statement = part or next(iter(page.statements), None)
    if statement is None:
        return False
    cited = cited_quotes(snapshot, page, statement)
    new_time, old_time = last_said(snapshot, quotes), last_said(snapshot, cited)
    if not new_time or not old_time:
        return False
    is_one_clock = bool(_sessions(snapshot, quotes) & _sessions(snapshot, cited))
    if abs(new_time - old_time) <= CLOCK_ERROR and not is_one_clock:
        new_texts = [quote.text for quote in quotes]
        old_texts = [plain(statement.text), *(quote.text for quote in cited)]
        new_replaces, old_replaces = _replace(new_texts, old_texts), _replace(old_texts, new_texts)
        if new_replaces != old_replaces:
            return old_replaces
    return new_time < old_time


def cited_quotes(snapshot: Snapshot, page: Page, statement: Statement) -> list[Evidence]:
    """Return the quotes that a statement of the page cites, read from their notes."""
    quotes = []
    for citation in citations(statement.text):
        note = snapshot.resolver.resolve(citation.target, page.path)
        if note:
            missing = Evidence(citation.id, citation.speaker, "", note)
            quotes.append(read_evidence(snapshot.page(note)).get(citation.id, missing))
    return quotes


def last_said(snapshot: Snapshot, quotes: Iterable[Evidence]) -> datetime | None:
    """Return when the latest quote was said. A quote with no time has that of its note."""
    in_sessions = (quote for quote in quotes if quote.source.startswith("sessions/"))
    times = (parse_time(q.time or snapshot.page(q.source).created) for q in in_sessions)
    return max(filter(None, times), default=None)


def session_of(snapshot: Snapshot, note: str) -> str:
    """Return the id of the note's session. A long session leaves several notes."""
    return snapshot.page(note).value("session") or note


def _sessions(snapshot: Snapshot, quotes: Iterable[Evidence]) -> set[str]:
    return {session_of(snapshot, quote.source) for quote in quotes}


def _replace(later: list[str], earlier: list[str]) -> bool:
    return any(names_as_replaced(new, old) for new in later for old in earlier)

"""The vault's history, in terms of pages."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime

from kbgit.base.errors import NotFound
from kbgit.store.history import Revision, changed_pages, walk
from kbgit.store.lineage import file_history
from kbgit.store.repository import Store
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import PageChange, summarize
from kbgit.wiki.clock import read_moment
from kbgit.wiki.names import is_safe_path, slug
from kbgit.wiki.page import WIKI, is_page, page_name


@dataclass(frozen=True)
class LogEntry:
    id: str
    op: str
    subject: str
    summary: str  # such as "+3 patterns, -1 decision"
    pages: tuple[str, ...]
    changes: tuple[PageChange, ...]
    author: str
    date: str
    sources: tuple[str, ...]
    model: str
    cost: float


@dataclass(frozen=True)
class Log:
    commits: tuple[LogEntry, ...]  # newest first
    more: bool  # whether the limit cut it short


@dataclass(frozen=True)
class _Filter:
    ops: Sequence[str]
    start: datetime | None
    end: datetime | None
    author: str

    def matches(self, revision: Revision) -> bool:
        when = datetime.fromisoformat(revision.date)
        if self.ops and revision.op not in self.ops:
            return False
        if self.start and when < self.start:
            return False
        if self.end and when > self.end:
            return False
        return self.author.casefold() in f"{revision.author} <{revision.email}>".casefold()


def log(
    ws: Workspace,
    page: str | None = None,
    *,
    ops: Sequence[str] = (),
    types: Sequence[str] = (),
    since: str = "",
    until: str = "",
    author: str = "",
    limit: int = 30,
) -> Log:
    """Return the commits that match. `author` is part of a name or address; `limit` 0 is all.

    A merge with nothing of its own is left out, unless `ops` asks for it.
    """
    ws.store.check_has_history()
    start = read_moment(since) if since else None
    end = read_moment(until, end_of_day=True) if until else None
    entries: list[LogEntry] = []
    with closing(_revisions(ws, page, start)) as revisions:
        matching: Iterator[Revision] = filter(_Filter(ops, start, end, author).matches, revisions)
        if not ops and not page:
            matching = _trim_merges(ws.store, matching)
        for entry in _entries(ws.store, matching, types):
            if limit and len(entries) == limit:
                return Log(tuple(entries), more=True)
            entries.append(entry)
    return Log(tuple(entries), more=False)


def _revisions(
    ws: Workspace, page: str | None, start: datetime | None
) -> Generator[Revision, None, None]:
    """Return the commits to look through, newest first."""
    if page:
        return file_history(ws.store, page_in_history(ws, page))
    if start:
        return walk(ws.store, f"-{_count_since(ws.store, start)}")
    return walk(ws.store)


def _trim_merges(store: Store, revisions: Iterator[Revision]) -> Iterator[Revision]:
    """Yield the commits, each merge with only its own changes, and none that has no such change."""
    for revision in revisions:
        if not revision.is_merge:
            yield revision
            continue
        own_part = _own_part_of_merge(store, revision)
        if own_part.files:
            yield own_part


def _entries(
    store: Store, revisions: Iterator[Revision], types: Sequence[str]
) -> Iterator[LogEntry]:
    """Yield an entry for each commit or, given `types`, each that changed a page of one of them."""
    for revision in revisions:
        changes = changed_pages(store, revision)
        if not types or any(change.type in types for change in changes):
            yield _entry(revision, changes)


def page_in_history(ws: Workspace, name: str) -> str:
    """Return the path of the named page. One that was removed can be named by its file."""
    from kbgit.vault.lookup import find_page

    try:
        return find_page(ws, name)
    except NotFound:
        guesses = (name, f"{WIKI}{page_name(name)}.md", f"{WIKI}{slug(name)}.md")
        for path in filter(is_safe_path, guesses):
            if path.endswith(".md") and list(walk(ws.store, "-1", "HEAD", "--", path)):
                return path
        raise


def _count_since(store: Store, start: datetime) -> int:
    """Return how many commits to read to reach all of those made since `start`.

    Git's own --since stops at the first commit that came from a slow clock.
    """
    times = store.git("log", "--format=%at", "HEAD", "--").stdout.split()
    recent = (number for number, time in enumerate(times, 1) if int(time) >= start.timestamp())
    return max(recent, default=0)


def _own_part_of_merge(store: Store, merge: Revision) -> Revision:
    """Return the merge with only the pages that differ from those of every parent."""
    others = [store.snapshot(parent) for parent in merge.parents[1:]]
    files = tuple(
        file
        for file in merge.files
        if is_page(file.path) and all(other.blob_id(file.path) != file.blob for other in others)
    )
    return replace(merge, files=files)


def _entry(revision: Revision, changes: list[PageChange]) -> LogEntry:
    return LogEntry(
        id=revision.id,
        op=revision.op,
        subject=revision.subject,
        summary=summarize(changes),
        pages=tuple(change.path for change in changes),
        changes=tuple(changes),
        author=revision.author,
        date=revision.date,
        sources=revision.sources,
        model=revision.model,
        cost=revision.cost,
    )

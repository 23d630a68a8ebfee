"""The vault's history, in terms of pages."""

from collections.abc import Sequence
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
    if page:
        revisions = file_history(ws.store, page_in_history(ws, page))
    else:
        revisions = walk(ws.store, *([f"-{_count_since(ws.store, start)}"] if start else []))
    entries: list[LogEntry] = []
    with closing(revisions):
        for revision in revisions:
            when = datetime.fromisoformat(revision.date)
            if (ops and revision.op not in ops) or (start and when < start) or (end and when > end):
                continue
            if author.casefold() not in f"{revision.author} <{revision.email}>".casefold():
                continue
            if len(revision.parents) > 1 and not (ops or page):
                revision = _own_part_of_merge(ws.store, revision)
                if not revision.files:
                    continue
            changes = changed_pages(ws.store, revision)
            if types and not any(change.type in types for change in changes):
                continue
            if limit and len(entries) == limit:
                return Log(tuple(entries), more=True)
            entries.append(_entry(revision, changes))
    return Log(tuple(entries), more=False)


def page_in_history(ws: Workspace, name: str) -> str:
    """As `find_page`, but a page that has been removed can be named by its file."""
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

"""Traces each statement of a page to its commit, source and quote."""

import re
from dataclasses import dataclass, replace

from kbgit.base.errors import NeedsApproval
from kbgit.base.wrapper import UNTRUSTED, tier_of
from kbgit.privacy.snapshots import screened_page
from kbgit.store.history import Revision
from kbgit.store.lineage import file_history
from kbgit.vault.workspace import Workspace
from kbgit.wiki.evidence import Evidence, citations, read_evidence, strip_citations
from kbgit.wiki.markdown import Statement
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

_LINK = re.compile(r"\[\[[^\[\]]*\]\]")


@dataclass(frozen=True)
class Attribution:
    """One statement, with the commit that first wrote it and the quotes that it cites."""

    text: str
    line: int
    heading: str
    commit: str | None  # None for a hand edit that is not committed yet
    op: str
    author: str
    date: str
    sources: tuple[str, ...]
    quotes: tuple[Evidence, ...]


@dataclass(frozen=True)
class Blame:
    path: str
    statements: tuple[Attribution, ...]


def blame(ws: Workspace, name: str) -> Blame:
    """Return where each statement of the named page, as it is on disk, came from."""
    from kbgit.vault.lookup import find_page

    path = find_page(ws, name)
    if tier_of(path) == UNTRUSTED:
        raise NeedsApproval(
            f"{path} is an untrusted source, which is read only in excerpts",
            f"read it with `kb show {path} --approve`; `kb log {path}` names its commit",
        )
    working = ws.working()
    return blame_page(ws, working, screened_page(path, working.read(path) or b""))


def blame_page(ws: Workspace, snapshot: Snapshot, page: Page) -> Blame:
    origins: dict[str, Revision] = {}
    for revision in file_history(ws.store, page.path):
        if blob := revision.files[0].blob:
            statements = screened_page(page.path, ws.store.read_blob(blob)).statements
            # History runs backwards, so the oldest version that has a statement wins.
            origins.update({statement_identity(statement): revision for statement in statements})
    return Blame(
        page.path,
        tuple(
            _attribute(snapshot, page, s, origins.get(statement_identity(s)))
            for s in page.statements
        ),
    )


def quotes_for(snapshot: Snapshot, page: Page, text: str) -> tuple[Evidence, ...]:
    """Return the quotes that the citations in some text of a page point to."""
    found = []
    for citation in citations(text):
        note = snapshot.resolver.resolve(citation.target, page.path)
        if note and (evidence := read_evidence(snapshot.page(note)).get(citation.id)):
            found.append(evidence)
    return tuple(found)


def statement_identity(statement: Statement) -> str:
    """Return what identifies a statement across versions.

    A new citation, a repaired link or a new wrapping does not make a statement new.
    """
    text = strip_citations(statement.text)
    without_links = _LINK.sub("", text)
    if re.search(r"\w", without_links):  # A statement that is only links is known by them.
        text = without_links
    return " ".join(text.split())


def _attribute(
    snapshot: Snapshot, page: Page, statement: Statement, origin: Revision | None
) -> Attribution:
    quotes = quotes_for(snapshot, page, statement.text)
    uncommitted = Attribution(
        text=strip_citations(statement.text),
        line=statement.start_line,
        heading=statement.heading,
        commit=None,
        op="",
        author="",
        date="",
        sources=tuple(dict.fromkeys(quote.source for quote in quotes)),
        quotes=quotes,
    )
    if origin is None:
        return uncommitted
    return replace(
        uncommitted,
        commit=origin.id,
        op=origin.op,
        author=origin.author,
        date=origin.date,
        sources=uncommitted.sources or origin.sources,
    )

"""What the rules look at, and the shape of a rule."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kbgit.lint.deep import Review
from kbgit.lint.finding import Finding
from kbgit.wiki import ledger
from kbgit.wiki.decoding import as_text
from kbgit.wiki.markdown import Link
from kbgit.wiki.names import WORKING_SET
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class Facts:
    """What only the world outside the vault can tell. A rule with no facts finds nothing."""

    states: Mapping[str, str] = field(default_factory=dict)  # page: its freshness
    instructions: Mapping[str, int] = field(default_factory=dict)  # CLAUDE.md: its lines
    dropped: Collection[str] = ()  # files in raw/ that kb has not read as they now are
    review: Review = field(default_factory=Review)


class Resolved(NamedTuple):
    page: Page
    link: Link
    candidates: list[str]  # best first; empty for a dead link


@dataclass(frozen=True)
class Scope:
    """The files to check. In a vault, pages are those in `wiki/`; elsewhere, all markdown is."""

    snapshot: Snapshot
    is_vault: bool = True
    only: Collection[str] | None = None
    facts: Facts = field(default_factory=Facts)

    @cached_property
    def files(self) -> list[str]:
        paths = self.snapshot.paths if self.only is None else self.only
        present = (path for path in paths if path in self.snapshot)
        if self.is_vault:
            return sorted(present)
        return sorted(p for p in present if p.endswith(".md") and "node_modules/" not in p)

    @cached_property
    def pages(self) -> list[Page]:
        paths = filter(is_page, self.files) if self.is_vault else self.files
        return [self.snapshot.page(path) for path in paths]

    @cached_property
    def readable_pages(self) -> list[Page]:
        """A page with unreadable frontmatter gets one finding, not one for each property."""
        return [page for page in self.pages if not page.problem]

    @cached_property
    def links(self) -> list[Resolved]:
        """The links that must work. Sources quote other people's text, so theirs need not."""
        pages = self.pages
        if self.is_vault and WORKING_SET in self.files:
            pages = [*pages, self.snapshot.page(WORKING_SET)]
        return [
            Resolved(page, link, self.snapshot.resolver.candidates(link.target, page.path))
            for page in pages
            for link in page.links
        ]

    @cached_property
    def edges(self) -> set[tuple[str, str]]:
        return {(page.path, found[0]) for page, _, found in self.links if found}

    @cached_property
    def pending(self) -> dict[str, bool]:
        """Sources that wait to be compiled, and whether an earlier version was."""
        if self.only is not None or not self.is_vault:
            return {}
        waiting = (*ledger.pending_sources(self.snapshot), *self.facts.dropped)
        return {path: bool(ledger.source_records(self.snapshot, path)) for path in waiting}

    def text(self, path: str) -> str:
        """A file's text, or "" if it is binary. Only pages are kept in memory."""
        if is_page(path) or not self.is_vault:
            return self.snapshot.page(path).text
        return as_text(self.snapshot.read(path) or b"")

    def texts(self) -> Iterator[tuple[str, str]]:
        paths = (path for path in self.files if not path.startswith(ledger.LEDGER))
        return ((path, self.text(path)) for path in paths)


@dataclass(frozen=True)
class Rule:
    """A lint rule.

    `local`: it judges a file by itself and the vault's file names, so can check a change alone.
    `page_format`: it is minor in a folder that never used kb's page format.
    `gated`: it can refuse a write. No writer can help the others, such as an uncompiled source.
    """

    name: str
    level: str
    explanation: str
    check: Callable[[Scope], Iterable[Finding]]
    local: bool = True
    page_format: bool = False
    gated: bool = True

    @property
    def summary(self) -> str:
        return self.explanation.strip().partition("\n")[0]

"""What the finders share about a vault: its current pages, their words, links and neighbours."""

from collections.abc import Mapping
from functools import cached_property

from kbgit.vault.related.all_pairs import all_pairs
from kbgit.vault.related.likeness import Likeness
from kbgit.vault.related.scoring import Pair, Profiler, prose
from kbgit.wiki.contradictions import CONTRADICTION
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot


def is_editable(page: Page) -> bool:
    """Return True if upkeep may change the page.

    Ingestion rewrites the pages that it generated, and a person must resolve a merge's dispute.
    """
    entries = page.values("disputes") or ("",)
    is_unmerged = page.flag("disputed") and not all(e.startswith(CONTRADICTION) for e in entries)
    is_derived = page.value("generated") or page.type == "source-summary"
    return page.is_current and not (page.problem or is_unmerged or is_derived)


class Survey:
    def __init__(
        self,
        snapshot: Snapshot,
        gone: Mapping[str, str],
        profiler: Profiler | None = None,
        similar: Mapping[tuple[str, str], float] | None = None,
    ) -> None:
        """`gone` has the pages whose code was all deleted, each with what it was.

        The `profiler` of an earlier survey saves analysing pages again. `similar` has the pairs
        that are near in meaning.
        """
        self.snapshot = snapshot
        self.gone = gone
        self.current = [page for page in snapshot.pages() if page.is_current]
        self.pages = list(filter(is_editable, self.current))
        self.prose = {page.path: prose(page) for page in self.pages}
        self.profiler = profiler or Profiler()
        self.similar = similar or {}
        self.profiles = self.profiler.profiles(self.pages)
        self.likeness = Likeness([profile.terms for profile in self.profiles])

    @cached_property
    def neighbours(self) -> list[Pair]:
        """The pages that are related, the closest first."""
        return all_pairs(self.profiles, self.likeness, self.similar)

    @cached_property
    def links(self) -> set[tuple[str, str]]:
        """Every link between two current pages, as the paths (from, to)."""
        current, resolve = {page.path for page in self.current}, self.snapshot.resolver.resolve
        return {
            (page.path, target)
            for page in self.current
            for link in page.links
            if (target := resolve(link.target, page.path)) in current and target != page.path
        }

    def are_linked(self, one: Page, other: Page) -> bool:
        return (one.path, other.path) in self.links or (other.path, one.path) in self.links

"""What the finders share about a vault: its current pages, their words, links and neighbours."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from kbgit.features.upkeep.comparing.likeness import Likeness
from kbgit.rank.terms import Analyzer
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

_LEAST_RELATED = 0.12
_BATCH = 500
# In a small vault these are rare enough to pass for a shared subject.
_RULE_WORDS = "always never avoid prefer use decided remember"
_NOT_PROSE = re.compile(r"\[\[[^\[\]\n]*\]\]|^## Related$", re.MULTILINE)


def is_editable(page: Page) -> bool:
    """Return True if upkeep may change the page.

    Ingestion rewrites the pages that it generated, and a person must resolve a disputed one.
    """
    is_derived = page.value("generated") or page.type == "source-summary"
    return page.is_current and not (page.problem or page.flag("disputed") or is_derived)


class Survey:
    def __init__(
        self, snapshot: Snapshot, gone: Mapping[str, str], earlier: "Survey | None" = None
    ) -> None:
        """`gone` has the pages whose code was all deleted, each with what it was.

        An `earlier` survey of much the same pages saves analysing them again.
        """
        self.snapshot = snapshot
        self.gone = gone
        self.current = [page for page in snapshot.pages() if page.is_current]
        self.pages = list(filter(is_editable, self.current))
        self.prose = {page.path: _NOT_PROSE.sub("", page.body) for page in self.pages}
        self.analyzer: Analyzer = earlier.analyzer if earlier else Analyzer()
        self._terms_of: dict[str, frozenset[str]] = earlier._terms_of if earlier else {}
        self.terms = self._terms_of_pages()
        self.likeness = Likeness(self._without_rule_words(self.terms))

    def _terms_of_pages(self) -> list[frozenset[str]]:
        texts = [f"{p.value('title')} {p.summary} {self.prose[p.path]}" for p in self.pages]
        new = [text for text in texts if text not in self._terms_of]
        self._terms_of |= _term_sets(self.analyzer, new)
        return [self._terms_of[text] for text in texts]

    def _without_rule_words(self, term_sets: list[frozenset[str]]) -> list[frozenset[str]]:
        ignored = frozenset(self.analyzer.query_terms(_RULE_WORDS))
        # Most sets have none of them, and need not be copied.
        return [terms if ignored.isdisjoint(terms) else terms - ignored for terms in term_sets]

    @cached_property
    def neighbours(self) -> list[tuple[Page, Page, float]]:
        """Pages that share rare words, the most alike first."""
        pairs = sorted(self.likeness.pairs(_LEAST_RELATED), key=lambda pair: -pair[2])
        return [(self.pages[one], self.pages[other], score) for one, other, score in pairs]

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


def _term_sets(analyzer: Analyzer, texts: Sequence[str]) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each text with its terms.

    The sets share one copy of each term, which makes comparing them several times faster.
    """
    known: dict[str, tuple[str, ...]] = {}
    for start in range(0, len(texts), _BATCH):
        batch = {text: set(text.split()) for text in texts[start : start + _BATCH]}
        new = list(set().union(*batch.values()).difference(known))
        analyzer.learn(new)
        known |= {chunk: tuple(map(sys.intern, analyzer.terms(chunk).split())) for chunk in new}
        for text, chunks in batch.items():
            yield text, frozenset(chain.from_iterable(map(known.__getitem__, chunks)))

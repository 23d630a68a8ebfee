"""How closely two pages are related, from their words and from what else they share."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from kbgit.rank.terms import Analyzer
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.links import fold
from kbgit.wiki.page import Page

# Pages that score less than this share a word or two by chance.
LEAST_RELATED = 0.12
# From this score on, a pair is worth a question to the model.
LIKELY = 0.2

EVIDENCE, NAME, QUESTION, REF = "evidence", "name", "question", "ref"
_WORTH = {EVIDENCE: 0.3, NAME: 0.25, QUESTION: 0.15, REF: 0.08}
# Texts on different subjects in one project are about this similar in meaning.
_USUAL_SIMILARITY = 0.45
# In a small vault these are rare enough to pass for a shared subject.
_RULE_WORDS = "always never avoid prefer use decided remember"
_NOT_PROSE = re.compile(r" ?\(\[\[[^\[\]\n]*\]\]\)|\[\[[^\[\]\n]*\]\]|^## Related$", re.MULTILINE)
_BATCH = 500

Terms = frozenset[str]


@dataclass(frozen=True)
class Profile:
    """What a page is compared by."""

    page: Page
    title: Terms
    head: Terms  # of its title, aliases and summary
    terms: Terms  # of those, its questions and its text
    keys: frozenset[tuple[str, str]]  # such as (REF, "src/app.py")


@dataclass(frozen=True)
class Pair:
    one: Page
    other: Page
    score: float  # about 1 for a copy


def prose(page: Page) -> str:
    """Return the page's text without links and citations, whose words are about other pages."""
    return _NOT_PROSE.sub("", page.body)


class Profiler:
    """Makes profiles, and remembers the words and the texts that it has analysed."""

    def __init__(self, analyzer: Analyzer | None = None) -> None:
        self.analyzer = analyzer or Analyzer()
        self._ignored = frozenset(self.analyzer.query_terms(_RULE_WORDS))
        self._chunks: dict[str, tuple[str, ...]] = {}
        self._known: dict[tuple[str, str], Profile] = {}

    def profiles(self, pages: Sequence[Page]) -> list[Profile]:
        new = [page for page in pages if (page.path, page.text) not in self._known]
        for start in range(0, len(new), _BATCH):
            self._add(new[start : start + _BATCH])
        return [self._known[page.path, page.text] for page in pages]

    def terms_in(self, text: str) -> Terms:
        return frozenset(self.analyzer.query_terms(text)) - self._ignored

    def _add(self, pages: Sequence[Page]) -> None:
        parts = [[set(text.split()) for text in _texts(page)] for page in pages]
        new = list(set().union(*chain.from_iterable(parts)).difference(self._chunks))
        self.analyzer.learn(new)  # New words are analysed far faster together.
        for chunk in new:
            # With one copy of each term, sets compare several times faster.
            terms = map(sys.intern, self.analyzer.terms(chunk).split())
            self._chunks[chunk] = tuple(term for term in terms if term not in self._ignored)
        for page, chunks in zip(pages, parts, strict=True):
            title, labels, rest = map(self._terms, chunks)
            head = title | labels
            self._known[page.path, page.text] = Profile(page, title, head, head | rest, _keys(page))

    def _terms(self, chunks: Iterable[str]) -> Terms:
        return frozenset(chain.from_iterable(map(self._chunks.__getitem__, chunks)))


def _texts(page: Page) -> tuple[str, str, str]:
    labels = " ".join([*page.aliases, page.summary])
    return page.value("title"), labels, " ".join([*page.values("questions"), prose(page)])


def _keys(page: Page) -> frozenset[tuple[str, str]]:
    values = {
        EVIDENCE: cited_ids(page.body),
        NAME: map(fold, (page.title, *page.aliases)),
        QUESTION: map(fold, page.values("questions")),
        REF: page.refs,
    }
    return frozenset((kind, value) for kind, found in values.items() for value in found)


class Scorer:
    def __init__(self, weight: Callable[[str], float]) -> None:
        """`weight` gives more to a term the fewer pages have it."""
        self._weight = weight
        self._sizes: dict[Terms, float] = {}

    def pair(self, one: Profile, other: Profile, similarity: float = 0.0) -> Pair:
        """Score two pages. `similarity` is that of their embeddings, if it is known."""
        text = self._cosine(one.terms, other.terms)
        # A short page has few of a long one's words, so what they are about counts apart.
        subject = (self._cosine(one.title, other.title) + self._cosine(one.head, other.head)) / 2
        score = max(text, (text + subject) / 2)
        score += sum(_WORTH[kind] for kind in sorted({kind for kind, _ in one.keys & other.keys}))
        score += max(similarity - _USUAL_SIMILARITY, 0.0)
        return Pair(one.page, other.page, score)

    def _cosine(self, one: Terms, other: Terms) -> float:
        shared = math.fsum(map(self._weight, one & other))
        if not shared:
            return 0.0
        return shared / math.sqrt(self._size(one) * self._size(other))

    def _size(self, terms: Terms) -> float:
        if terms not in self._sizes:
            self._sizes[terms] = math.fsum(map(self._weight, terms))
        return self._sizes[terms]


def best_first(pairs: Iterable[Pair]) -> list[Pair]:
    """Return the pairs that are related at all, the closest first."""
    related = (pair for pair in pairs if pair.score >= LEAST_RELATED)
    return sorted(related, key=lambda pair: (-pair.score, pair.one.path, pair.other.path))

"""Finds texts that share rare words, in time that grows with their number, not its square."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

# Each text is filed under its rarest words, and meets only the latest others filed there.
_RAREST = 12
_LATEST = 40
# In a large vault even those words have too many texts, so it is also filed under pairs of a few.
_PAIRED = 4
_MOST_COMPARED = 6
# Keeps a word that three of five pages share from counting as a common one.
_SMALLEST_VAULT = 30


def rarity(count: int, texts: int) -> float:
    """Return the weight of a word that `count` of so many texts have."""
    # A word that only one text has cannot be shared, and must not drown those that are.
    return math.log((texts + _SMALLEST_VAULT) / max(count, 2))


class _RareWordIndex:
    """Files each text under its rarest words, to find the earlier texts that share them."""

    def __init__(self, counts: Counter[str]) -> None:
        self._shared = sorted((count, term) for term, count in counts.items() if count > 1)
        self._rank = {term: rank for rank, (_, term) in enumerate(self._shared)}
        self._by_word: list[list[int]] = [[] for _ in self._shared]
        self._by_pair: dict[tuple[int, int], list[int]] = {}

    def add(self, number: int, terms: frozenset[str]) -> list[int]:
        """File the text, and return each earlier one as often as they share a rare word."""
        met: list[int] = []
        rarest = sorted(self._rank[term] for term in terms if term in self._rank)[:_RAREST]
        for rank in rarest:
            met += self._by_word[rank][-_LATEST:]
            self._by_word[rank].append(number)
        crowded = [rank for rank in rarest[:_PAIRED] if self._shared[rank][0] > _LATEST]
        for pair in combinations(crowded, 2):
            others = self._by_pair.setdefault(pair, [])
            met += 2 * others[-_LATEST:]
            others.append(number)
        return met


class Likeness:
    def __init__(self, texts: Sequence[frozenset[str]]) -> None:
        self._texts = texts
        self.counts = Counter(chain.from_iterable(texts))
        self.weights = {term: rarity(count, len(texts)) for term, count in self.counts.items()}
        self._sizes: dict[int, float] = {}

    def between(self, one: int, other: int) -> float:
        """Return how alike two texts are, from 0 (no word in common) to 1 (the same words)."""
        shared = self._weight(self._texts[one] & self._texts[other])
        if not shared:
            return 0.0
        return shared / math.sqrt(self._size(one) * self._size(other))

    def pairs(self, least: float) -> Iterator[tuple[int, int, float]]:
        """Yield (earlier text, later text, score) for pairs that are at least that alike."""
        index = _RareWordIndex(self.counts)
        for number, terms in enumerate(self._texts):
            met = index.add(number, terms)
            # Texts share one rare word by chance, unless it is about all that they have.
            fewest = 1 if len(terms) <= 2 else 2
            for other, count in Counter(met).most_common(_MOST_COMPARED):
                if count < fewest:
                    continue
                score = self.between(other, number)
                if score >= least:
                    yield other, number, score

    def _size(self, number: int) -> float:
        if number not in self._sizes:
            self._sizes[number] = self._weight(self._texts[number])
        return self._sizes[number]

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(map(self.weights.__getitem__, terms))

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


class Likeness:
    def __init__(self, texts: Sequence[frozenset[str]]) -> None:
        self._texts = texts
        self.counts = Counter(chain.from_iterable(texts))
        total = len(texts) + _SMALLEST_VAULT
        # A word that only one text has cannot be shared, and must not drown those that are.
        self._weights = {term: math.log(total / max(n, 2)) for term, n in self.counts.items()}
        self._sizes: dict[int, float] = {}

    def between(self, one: int, other: int) -> float:
        """From 0, no word in common, to 1, the same words."""
        shared = self._weight(self._texts[one] & self._texts[other])
        return shared and shared / math.sqrt(self._size(one) * self._size(other))

    def pairs(self, least: float) -> Iterator[tuple[int, int, float]]:
        """Pairs that are at least that alike, the earlier text first."""
        shared = sorted((count, term) for term, count in self.counts.items() if count > 1)
        unshared = len(shared)
        rarity = dict.fromkeys(self.counts, unshared)
        rarity |= {term: rank for rank, (_, term) in enumerate(shared)}
        filed: list[list[int]] = [[] for _ in shared]
        paired: dict[tuple[int, int], list[int]] = {}
        for number, terms in enumerate(self._texts):
            met: list[int] = []
            rarest = sorted(map(rarity.__getitem__, terms))[:_RAREST]
            rarest = [rank for rank in rarest if rank != unshared]
            for rank in rarest:
                met += filed[rank][-_LATEST:]
                filed[rank].append(number)
            crowded = [rank for rank in rarest[:_PAIRED] if shared[rank][0] > _LATEST]
            for pair in combinations(crowded, 2):
                others = paired.setdefault(pair, [])
                met += 2 * others[-_LATEST:]
                others.append(number)
            # Texts share one rare word by chance, unless it is about all that they have.
            fewest = 1 if len(terms) <= 2 else 2
            for other, count in Counter(met).most_common(_MOST_COMPARED):
                if count >= fewest and (score := self.between(other, number)) >= least:
                    yield other, number, score

    def _size(self, number: int) -> float:
        if number not in self._sizes:
            self._sizes[number] = self._weight(self._texts[number])
        return self._sizes[number]

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, terms))

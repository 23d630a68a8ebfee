"""Three-way alignment of sequences: which item is which, and in what order they end up."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+")
# Pairing by likeness compares every pair, so past this many it is not attempted.
_MAX_PAIRS = 250_000
# An edited item must keep more of its words to be recognised if it was also moved.
_LEAST_ALIKE_IN_PLACE = 0.4
_LEAST_ALIKE_ELSEWHERE = 0.7


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def likeness(one: frozenset[T], other: frozenset[T]) -> float:
    """Return how much two sets overlap, from 0 to 1."""
    if not one and not other:
        return 0.0
    return 2 * len(one & other) / (len(one) + len(other))


def choose(base: T, one: T, other: T) -> T:
    """Return the side's value that differs from `base`, or `one` if both do."""
    return other if one == base else one


def align(base: Sequence[str], side: Sequence[str], kind: Callable[[str], str]) -> dict[int, int]:
    """Return, for each item of `side` that was kept, moved or edited, its position in `base`."""
    pairing = _Pairing(base, side, kind)
    rewritten = []
    for tag, old_from, old_to, new_from, new_to in _opcodes(base, side):
        olds, news = range(old_from, old_to), range(new_from, new_to)
        if tag == "equal":
            for old, new in zip(olds, news, strict=True):
                pairing.add(old, new)
        elif tag == "replace":
            rewritten.append((olds, news))
    pairing.pair_moved()
    for olds, news in rewritten:
        pairing.pair_alike(olds, news, _LEAST_ALIKE_IN_PLACE)
    pairing.pair_alike(range(len(base)), range(len(side)), _LEAST_ALIKE_ELSEWHERE)
    for olds, news in rewritten:
        pairing.pair_by_position(olds, news)
    return pairing.origins


class _Pairing:
    """Pairs items of a side with items of the base. Each item is in one pair at most."""

    def __init__(self, base: Sequence[str], side: Sequence[str], kind: Callable[[str], str]):
        self.origins: dict[int, int] = {}  # position in the side: position in the base
        self._taken: set[int] = set()
        self._base = base
        self._side = side
        self._kind = kind

    def add(self, old: int, new: int) -> None:
        self.origins[new] = old
        self._taken.add(old)

    def pair_moved(self) -> None:
        """Pair items that have the same text in another place."""
        free = defaultdict(list)
        for old, text in enumerate(self._base):
            if old not in self._taken:
                free[text].append(old)
        for new, text in enumerate(self._side):
            if new not in self.origins and free[text]:
                self.add(free[text].pop(0), new)

    def pair_alike(self, olds: range, news: range, least: float) -> None:
        """Pair items whose words are at least that alike, the most alike first."""
        old_words = {old: words(self._base[old]) for old in olds if old not in self._taken}
        new_words = {new: words(self._side[new]) for new in news if new not in self.origins}
        if len(old_words) * len(new_words) > _MAX_PAIRS:
            return
        best_first = sorted(
            (-likeness(old_words[old], new_words[new]), old, new)
            for old, new in product(old_words, new_words)
        )
        for negated_score, old, new in best_first:
            if -negated_score >= least:
                self._add_if_possible(old, new)

    def pair_by_position(self, olds: range, news: range) -> None:
        """Pair items that were rewritten where they stood, in wholly other words."""
        free_olds = [old for old in olds if old not in self._taken]
        free_news = [new for new in news if new not in self.origins]
        if len(free_olds) == len(free_news) and len(free_olds) ** 2 <= _MAX_PAIRS:
            for old, new in zip(free_olds, free_news, strict=True):
                self._add_if_possible(old, new)

    def _add_if_possible(self, old: int, new: int) -> None:
        is_free = old not in self._taken and new not in self.origins
        if is_free and self._kind(self._base[old]) == self._kind(self._side[new]):
            self.add(old, new)


def merge_order(
    base: Sequence[T],
    one: Sequence[T],
    other: Sequence[T],
    depth: Callable[[T], int] = lambda item: 0,
) -> list[T]:
    """Return every item of either side, once. Each stays after the item that it followed."""
    known = set(base)
    if _keeps_order(base, one) and not _keeps_order(base, other):
        one, other = other, one
    merged = list(one)
    only_one = set(one) - set(other)
    position = {item: index for index, item in enumerate(one)}
    inserts: dict[int, list[T]] = defaultdict(list)
    at = 0
    for item in other:
        if item in position:
            at = position[item] + 1
            continue
        # Go past what the first side put here, unless that would give the item a new parent.
        while at < len(one) and one[at] in only_one and depth(one[at]) >= depth(item):
            if one[at] in known and item in known:
                break
            at += 1
        inserts[at].append(item)
    for index in sorted(inserts, reverse=True):
        merged[index:index] = inserts[index]
    return merged


def _keeps_order(base: Sequence[T], side: Sequence[T]) -> bool:
    shared = set(base) & set(side)
    return [x for x in base if x in shared] == [x for x in side if x in shared]


def merge_sets(base: Sequence[T], one: Sequence[T], other: Sequence[T]) -> list[T]:
    """Return what either side added, and what neither removed."""
    removed = set(base) - (set(one) & set(other))
    return [item for item in dict.fromkeys([*one, *other]) if item not in removed]


def _opcodes(base: Sequence[str], side: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    counts = Counter(base)
    if sum(counts[item] for item in side) <= _MAX_PAIRS:
        return SequenceMatcher(None, base, side).get_opcodes()
    # Many repeats make difflib crawl. With its neighbours, an item is nearly always unique.
    return SequenceMatcher(None, _in_context(base), _in_context(side)).get_opcodes()


def _in_context(items: Sequence[str]) -> list[tuple[str, ...]]:
    return [(item, *items[max(at - 2, 0) : at]) for at, item in enumerate(items)]


def merge_runs(base: Sequence[str], one: Sequence[str], other: Sequence[str]) -> list[str] | None:
    """Return `base` with both sides' edits, or None if they touch the same items."""
    edits = {
        (old_from, old_to, tuple(side[new_from:new_to]))
        for side in (one, other)
        for tag, old_from, old_to, new_from, new_to in _opcodes(base, side)
        if tag != "equal"
    }
    merged: list[str] = []
    done = 0
    for start, end, items in sorted(edits):
        if start < done:
            return None
        merged += [*base[done:start], *items]
        done = end
    return [*merged, *base[done:]]

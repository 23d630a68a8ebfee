"""Three-way alignment of sequences: which item is which, and in what order they end up."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

T = TypeVar("T", bound=Hashable)

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+")
# Pairing by likeness compares every pair, so past this many it is not attempted.
_MAX_PAIRS = 250_000


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def likeness(one: frozenset[T], other: frozenset[T]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0.0


def choose(base: T, one: T, other: T) -> T:
    """The value that changed; `one` if both did."""
    return other if one == base else one


def align(base: Sequence[str], side: Sequence[str], kind: Callable[[str], str]) -> dict[int, int]:
    """For each item of `side` that was kept, moved or edited, its position in `base`."""
    found: dict[int, int] = {}
    hunks = []
    for tag, i1, i2, j1, j2 in _opcodes(base, side):
        if tag == "equal":
            found.update(zip(range(j1, j2), range(i1, i2), strict=True))
        elif tag == "replace":
            hunks.append((range(i1, i2), range(j1, j2)))
    taken = set(found.values())
    free = defaultdict(list)
    for i, text in enumerate(base):
        if i not in taken:
            free[text].append(i)
    for j, text in enumerate(side):
        if j not in found and free[text]:
            found[j] = free[text].pop(0)
            taken.add(found[j])

    def pair(olds: range, news: range, least: float, in_place: bool = False) -> None:
        old = {i: words(base[i]) for i in olds if i not in taken}
        new = {j: words(side[j]) for j in news if j not in found}
        if len(old) * len(new) > _MAX_PAIRS or (in_place and len(old) != len(new)):
            return
        pairs = zip(old, new, strict=True) if in_place else ((i, j) for i in old for j in new)
        for score, i, j in sorted((-likeness(old[i], new[j]), i, j) for i, j in pairs):
            alike = -score >= least and kind(base[i]) == kind(side[j])
            if alike and i not in taken and j not in found:
                found[j] = i
                taken.add(i)

    for olds, news in hunks:
        pair(olds, news, 0.4)
    pair(range(len(base)), range(len(side)), 0.7)
    for olds, news in hunks:
        pair(olds, news, 0, in_place=True)  # Rewritten where it stood, in wholly other words.
    return found


def merge_order(
    base: Sequence[T],
    one: Sequence[T],
    other: Sequence[T],
    depth: Callable[[T], int] = lambda item: 0,
) -> list[T]:
    """Every item of either side, once. Each stays after the item it followed on its side."""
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
    """What either side added, and what neither removed."""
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
    """Both sides' edits, or None if they touch the same items."""
    edits = {
        (i1, i2, tuple(side[j1:j2]))
        for side in (one, other)
        for tag, i1, i2, j1, j2 in _opcodes(base, side)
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

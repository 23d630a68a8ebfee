"""Finds the related pairs among many pages, without comparing each with every other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from kbgit.vault.related.likeness import Likeness
from kbgit.vault.related.scoring import LEAST_RELATED, Pair, Profile, Scorer, best_first

# A key, or a word of a title, that more pages than this have says little about any two.
_MOST_SHARING = 6


def all_pairs(
    profiles: Sequence[Profile], likeness: Likeness, similar: Mapping[tuple[str, str], float]
) -> list[Pair]:
    """Return the related pairs, the closest first.

    `likeness` holds the profiles' terms, and `similar` the pairs of paths that are near in meaning.
    """
    candidates = {(one, other): 0.0 for one, other, _ in likeness.pairs(LEAST_RELATED)}
    candidates |= dict.fromkeys(_sharing_a_key(profiles), 0.0)
    numbers = {profile.page.path: number for number, profile in enumerate(profiles)}
    for paths, similarity in similar.items():
        if all(path in numbers for path in paths):
            one, other = sorted(numbers[path] for path in paths)
            candidates[one, other] = similarity
    scorer = Scorer(likeness.weights.__getitem__)
    return best_first(
        scorer.pair(profiles[one], profiles[other], similarity)
        for (one, other), similarity in candidates.items()
    )


def _sharing_a_key(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    holders: dict[object, list[int]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        for key in (*profile.keys, *profile.title):
            holders[key].append(number)
    for numbers in holders.values():
        if len(numbers) <= _MOST_SHARING:
            yield from combinations(numbers, 2)

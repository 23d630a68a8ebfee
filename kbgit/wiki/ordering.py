"""Finds the largest part of a sequence that is already in order."""

from bisect import bisect_right
from collections.abc import Sequence


def longest_in_order(values: Sequence[int]) -> list[int]:
    """Return the positions of a longest selection of `values` that never decreases."""
    ends: list[int] = []  # For each length, where the selection with the lowest last value ends.
    previous: list[int] = []
    for position, value in enumerate(values):
        length = bisect_right(ends, value, key=values.__getitem__)
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [position]
    chosen = []
    position = ends[-1] if ends else -1
    while position >= 0:
        chosen.append(position)
        position = previous[position]
    return chosen[::-1]

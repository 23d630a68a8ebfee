"""What a check would not let into a note or a page, and why."""

from collections.abc import Iterable
from dataclasses import dataclass

FACT = "fact"


@dataclass(frozen=True)
class Refusal:
    text: str
    reason: str  # it completes "Refused because ..."
    part: str = FACT  # or the lesser part of a page that was refused, such as "summary" or "ref"


def count_facts(refusals: Iterable[Refusal]) -> int:
    """Return how many of the refusals cost a whole fact."""
    return sum(refusal.part == FACT for refusal in refusals)

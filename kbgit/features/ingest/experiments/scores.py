"""Reads scores, and puts those of one column on one scale so that they can be compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from kbgit.features.ingest.readers.document import Unreadable

_SCORE = re.compile(
    r"([-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?)\s*(%|[a-zµμ]+(?:/[a-z]+)?)?\s*([±(].*)?", re.I
)
_CLOCK = re.compile(r"(?:(\d+) ?h)? ?(?:(\d+) ?m(?:in)?)? ?(?:(\d+(?:\.\d+)?) ?s)?")
_BYTES = re.compile(r"([kmgt])(i?)b|([KMGT])(i?)B")
# Beside percentages this small, 0.9 could be 0.9% as well as 90%.
_SMALL_PERCENTAGE = 10
_SIGNIFICANT_DIGITS = 12


@dataclass(frozen=True)
class Score:
    number: float
    unit: str
    text: str


class Incomparable(Exception):
    """The scores cannot be ranked with certainty. The message says why."""


def read_score(cell: str, where: str) -> Score | None:
    """Return the number and the unit in a cell, or None if it holds anything else."""
    cell = cell.strip().replace("−", "-")
    if match := _SCORE.fullmatch(cell):
        digits, unit = _plain_digits(match[1], where), match[2] or ""
        try:
            return Score(float(digits), unit, digits + unit)
        except ValueError:
            return None
    if cell and (clock := _CLOCK.fullmatch(cell)):
        hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return Score(3600 * hours + 60 * minutes + seconds, "s", cell)
    return None


def on_one_scale(scores: Sequence[Score], *, is_share: bool) -> list[float]:
    """Return the scores as numbers in one unit, or raise Incomparable.

    `is_share` is for a measure such as accuracy, which is a fraction or a percentage.
    """
    units = {score.unit for score in scores}
    numbers = [score.number for score in scores]
    if units == {""} and is_share and any(0 < n < 1 for n in numbers) and max(numbers) > 1:
        raise Incomparable("some look like fractions and others like percentages")
    if len(units) == 1:
        return numbers
    if units == {"", "%"}:
        numbers = _as_percentages(scores)
    elif "" in units:
        raise Incomparable("some have a unit and others have none")
    else:
        numbers = _converted(scores)
    # Conversion leaves rounding errors, which must not count as a gain.
    return [float(f"{number:.{_SIGNIFICANT_DIGITS}g}") for number in numbers]


def _plain_digits(written: str, where: str) -> str:
    digits = written.rstrip(".,")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        raise Unreadable(
            f"{where} is {digits}, in which the comma may mark decimals or thousands",
            "write the number with a decimal point and no separator",
        )
    if digits.count(",") == 1 and digits.rfind(",") > digits.rfind("."):
        digits = digits.replace(".", "").replace(",", ".")
    return digits.replace(",", "")


def _as_percentages(scores: Sequence[Score]) -> list[float]:
    bare = [abs(score.number) for score in scores if not score.unit]
    marked = [abs(score.number) for score in scores if score.unit]
    if all(1 < number <= 100 for number in bare):
        return [score.number for score in scores]
    if max(bare) <= 1 and min(marked) > _SMALL_PERCENTAGE:
        return [score.number if score.unit else 100 * score.number for score in scores]
    raise Incomparable("a number without a percent sign could be a fraction or a percentage")


def _converted(scores: Sequence[Score]) -> list[float]:
    import pint

    written = " and ".join(sorted({score.unit for score in scores}))
    problem = Incomparable(f"the units {written} cannot be converted into each other")
    try:
        amounts = [_registry().Quantity(s.number, _unit_name(s.unit)) for s in scores]
        # To Pint, bytes and percentages are both plain numbers. Their root units differ.
        if len({amount.to_root_units().units for amount in amounts}) > 1:
            raise problem
        return [float(amount.to(amounts[0].units).magnitude) for amount in amounts]
    except (pint.PintError, ValueError):
        raise problem from None


def _unit_name(unit: str) -> str:
    """Return Pint's name for a unit as logs write it, where `m` is minutes and `gb` gigabytes."""
    if unit == "m":
        return "minute"
    if _BYTES.fullmatch(unit):
        name = unit[0].upper() + unit[1:-1] + "B"
        return name.replace("KB", "kB")
    return unit


@cache
def _registry() -> Any:
    """Return Pint's units. Loading them is slow, so it waits until two units differ."""
    import pint

    return pint.UnitRegistry()

"""Splits text into whole sentences, and finds the ones that a quote was taken from."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_MARKER = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]) +(?:\[[ x]\] )?")
_HEADING = re.compile(r"#{1,6} +|\*\*[^*]{1,80}\*\*:?$")
_END = re.compile(
    r"""`[^`\n]{0,200}`|(?P<stop>(?<![.!?])[.!?]++["'”’)*_]*+(?= |$)|[。！？।]++[”」]?)"""
)
_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:e\.?g|i\.?e|vs|cf|approx|incl|mr|mrs|ms|dr|fig)|\s|\.\.)\.$"
)
# Alone, this word says nothing. It belongs to the complaint before it.
_LONE_AGAIN = re.compile(r"(?i) +(?:yet |once )?again[.!]*(?:$|(?<=[.!]) )")
_TO_THE_AGENT = re.compile(r"(?i) *(?:you|u)\b")
_LOOSE = str.maketrans("‘’“”–—", "''\"\"--", "*`_")
_SHORTEST_QUOTE = 12


@dataclass(frozen=True, slots=True)
class Passage:
    """Redacted text, and who it came from: `user`, `assistant`, `tool` or `document`."""

    speaker: str
    text: str
    time: str = ""  # When it was said, as in 2026-03-01T09:00:00Z. Empty if unknown.
    is_prompt: bool = False  # Of the assistant's: a script or an agent sent it as the user.


@dataclass(frozen=True, slots=True)
class Line:
    """A line as it is read: one that was only wrapped is joined to the next."""

    text: str
    kind: str  # prose, item, heading, quote or code
    paragraph: int


def sentences(text: str) -> list[str]:
    """Return the sentences of the prose and lists in `text`."""
    prose = (line for line in read_lines(text) if line.kind in ("prose", "item"))
    return [sentence for line in prose for sentence in split_line(line.text)]


def read_lines(text: str) -> Iterator[Line]:
    """Yield the lines of `text` without bullets, joining those that were only wrapped."""
    parts: list[str] = []
    kind, paragraph, fence = "", 0, ""
    for raw in [*text.splitlines(), ""]:
        row = " ".join(raw.split())
        new_kind = "code" if fence else _kind_of(raw)
        new_fence = _fence_after(raw, fence)
        is_fence_line = new_fence != fence
        is_prose = new_kind == "prose" and not is_fence_line
        if is_prose and _continues(parts, kind, row):
            parts.append(row)
            continue
        if parts:
            yield Line(" ".join(parts), kind, paragraph)
        parts, kind, fence = [], new_kind, new_fence
        if is_fence_line or not row:
            paragraph += 1
        else:
            parts = [_without_bullet(row, kind)]


def _fence_after(raw: str, fence: str) -> str:
    """Return the code fence that is open after this line, given the one that was open before."""
    marker = _FENCE.match(raw)
    if not marker:
        return fence
    if not fence:
        return marker[1]
    if marker[1].startswith(fence) and raw.strip() == marker[1]:
        return ""
    return fence


def _without_bullet(row: str, kind: str) -> str:
    if kind == "item" and (bullet := _MARKER.match(row)):
        return row[bullet.end() :]
    return row


def _continues(parts: list[str], kind: str, row: str) -> bool:
    return bool(parts) and _is_wrapped(kind, parts[-1], row)


def split_line(line: str) -> list[str]:
    """Return the sentences of one line."""
    found, start = [], 0
    for end in _END.finditer(line):
        before, after = line[max(0, end.end() - 9) : end.end()], line[end.end() : end.end() + 2]
        goes_on = before.endswith("etc.)") and after.islower()
        if _LONE_AGAIN.match(line, end.end()) and _TO_THE_AGENT.match(line, start):
            goes_on = True
        if end["stop"] and not goes_on and not _ABBREVIATION.search(before):
            found.append(line[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in [*found, line[start:].strip()] if sentence]


def _kind_of(raw: str) -> str:
    row = raw.strip()
    if _MARKER.match(raw):
        return "item"
    if raw.startswith(("    ", "\t")) or row.startswith("|"):
        return "code"
    if row.startswith(">"):
        return "quote"
    if _HEADING.match(row):
        return "heading"
    return "prose"


def _is_wrapped(kind: str, previous: str, row: str) -> bool:
    if kind not in ("prose", "item") or not row or previous[-1:] in ".!?:。":
        return False
    dangles = re.search(r"(?:,|\b(?:the|an?|of|to|in|and|or|with|for|not|on|is))$", previous[-6:])
    return bool(dangles) or (60 <= len(previous) <= 120 and (row[0].islower() or row[0] in "`("))


class Quotable:
    """Sentences in order, searchable without regard to case, spacing or markdown emphasis."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._loose = [_loosely(text) for text in texts]
        self._starts = [0, *accumulate(len(text) for text in self._loose)]
        self._joined = "".join(self._loose)

    def find(self, quote: str) -> range:
        """Return the sentences that `quote` overlaps, so that a fragment cannot lose its "not"."""
        wanted = _loosely(_without_bullet(quote, "item"))
        if wanted and wanted in self._loose:
            index = self._loose.index(wanted)
            return range(index, index + 1)
        wanted = wanted.strip(".…\"'")
        start = self._joined.find(wanted)
        if start < 0 or len(wanted.encode()) < _SHORTEST_QUOTE:
            return range(0)
        last = bisect_right(self._starts, start + len(wanted) - 1)
        return range(bisect_right(self._starts, start) - 1, last)


def verify(quote: str, text: str) -> str | None:
    """Return the whole sentences of `text` that hold `quote`, or None if it is not there."""
    pieces = [piece for line in read_lines(text) for piece in split_line(line.text)]
    return " ".join(pieces[index] for index in Quotable(pieces).find(quote)) or None


def _loosely(text: str) -> str:
    return "".join(text.casefold().translate(_LOOSE).split())

"""Cuts a page into the passages that are scored and quoted.

Blank lines, headings and list items are cut enough for that, at a fifth of the cost of parsing.
"""

import re
from collections.abc import Iterator

from kbgit.wiki.evidence import strip_citations

Passage = tuple[str, int, int, str]  # heading, first line, last line, text

PASSAGE_SIZE = 3_000
_MARK = re.compile(
    r" {0,3}(?:(?P<heading>#{1,6}(?:[ \t]|$))|(?P<fence>`{3,}(?=[^`]*$)|~{3,})"
    r"|(?P<rule>[-=*_]{3,}\s*$))|(?P<item>(?:[-*+]|\d{1,9}[.)])[ \t])"
)


def cut_passages(body: str, first_line: int) -> Iterator[Passage]:
    """A heading with nothing under it gets an empty passage, so that it can still be found."""
    lines = body.split("\n")
    heading, bare_at = "", 0
    for is_heading, first, stop in _blocks(lines):
        text = strip_citations("\n".join(lines[first:stop])).rstrip()
        if is_heading:
            if bare_at:
                yield heading, bare_at, bare_at, ""
            heading, bare_at = _heading_text(text), first + first_line
        else:
            yield from _pieces(heading, first + first_line, text)
            bare_at = 0
    if bare_at:
        yield heading, bare_at, bare_at, ""


def _blocks(lines: list[str]) -> Iterator[tuple[bool, int, int]]:
    """Whether each block is a heading, and its range of lines."""
    start, fence = -1, ""
    for number, line in enumerate(lines):
        if fence:
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                yield False, start, number + 1
                start, fence = -1, ""
            continue
        mark = _MARK.match(line)
        kind = _kind_of(line, mark)
        if kind != "text" and start >= 0:
            is_underlined = kind == "rule" and start == number - 1 and lines[start][0].isalnum()
            yield is_underlined, start, number
            start = -1
        if kind == "heading":
            yield True, number, number + 1
        elif start < 0 and kind not in ("blank", "rule"):
            start, fence = number, (mark and mark["fence"]) or ""
    if start >= 0:
        yield False, start, len(lines)


def _kind_of(line: str, mark: re.Match[str] | None) -> str | None:
    if mark:
        return mark.lastgroup
    if line.strip():
        return "text"
    return "blank"


def _heading_text(line: str) -> str:
    heading = line.strip().lstrip("#").strip()[:300]
    if heading.rstrip("#").endswith(" "):  # As in `## Title ##`, but not `## C#`.
        return heading.rstrip("#").rstrip()
    return heading


def _pieces(heading: str, line: int, text: str) -> Iterator[Passage]:
    """Yield a block as passages of at most PASSAGE_SIZE characters."""
    at = 0
    while len(text) - at > PASSAGE_SIZE:
        piece = _up_to_last_gap(text[at : at + PASSAGE_SIZE])
        yield heading, line, line + piece.count("\n", 0, -1), piece.rstrip()
        line, at = line + piece.count("\n"), at + len(piece)
    yield heading, line, line + text.count("\n", at), text[at:]


def _up_to_last_gap(text: str) -> str:
    """Return `text` up to its last line break, or else blank, if its second half has one."""
    for gap in "\n ":
        if (at := text.rfind(gap, len(text) // 2)) >= 0:
            return text[: at + 1]
    return text

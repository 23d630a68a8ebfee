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
        if not is_heading:
            yield from _pieces(heading, first + first_line, text)
        elif bare_at:
            yield heading, bare_at, bare_at, ""
        if is_heading:
            heading = text.strip().lstrip("#").strip()[:300]
            heading = heading.rstrip("#").rstrip() if heading.rstrip("#")[-1:] == " " else heading
        bare_at = first + first_line if is_heading else 0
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
        kind = mark.lastgroup if mark else "text" if line.strip() else "blank"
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


def _pieces(heading: str, line: int, text: str) -> Iterator[Passage]:
    at = 0
    while len(text) - at > PASSAGE_SIZE:
        limit = at + PASSAGE_SIZE
        cuts = (text.rfind(gap, at + PASSAGE_SIZE // 2, limit) + 1 for gap in "\n ")
        piece = text[at : next(filter(None, cuts), limit)]
        yield heading, line, line + piece.count("\n", 0, -1), piece.rstrip()
        line, at = line + piece.count("\n"), at + len(piece)
    yield heading, line, line + text.count("\n", at), text[at:]

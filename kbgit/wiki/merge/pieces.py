"""A body cut into headings and statements, so that joining them gives the same text back."""

import hashlib
import re
from dataclasses import dataclass

_HEADING = re.compile(r" {0,3}#{1,6}(\s|$)")
_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?")
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
_CITATION = re.compile(r"\s{0,8}\(\[\[[^\[\]]*#\^e\w+[^\[\]]*\]\]\)")


@dataclass(frozen=True)
class Piece:
    """A heading, paragraph, list item, table row or code block."""

    gap: str  # The blank lines before it.
    marker: str  # A list item's indentation, bullet and checkbox.
    claim: str
    citations: tuple[str, ...]

    @property
    def text(self) -> str:
        return self.marker + self.claim + "".join(self.citations)

    @property
    def kind(self) -> str:
        return "item" if self.marker else kind_of(self.claim)

    @property
    def depth(self) -> int:
        return len(self.text) - len(self.text.lstrip(" \t"))

    @property
    def key(self) -> str:
        """What it says, whatever its layout."""
        if self.kind == "code":
            return self.claim
        # The backslash keeps an item that starts with `#` or `|` from passing for another kind.
        escape = "\\" if self.marker and kind_of(self.claim) != "text" else ""
        return escape + " ".join(self.claim.split())

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.key.encode()).hexdigest()[:8]


def kind_of(text: str) -> str:
    if _HEADING.match(text):
        return "heading"
    if _FENCE.match(text.partition("\n")[0]):
        return "code"
    return "row" if text.lstrip().startswith("|") else "text"


def split_pieces(body: str) -> tuple[list[Piece], str]:
    """Return the body's pieces, and the blank lines after the last."""
    groups: list[tuple[str, list[str]]] = []
    gap = fence = ""
    is_open = False
    if not body:
        return [], ""
    for line in body.removesuffix("\n").split("\n"):
        if fence:
            groups[-1][1].append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif not line.strip():
            gap += line + "\n"
            is_open = False
        elif is_open and kind_of(line) == "text" and not _ITEM.match(line):
            groups[-1][1].append(line)
        else:
            groups.append((gap, [line]))
            gap = ""
            if opening := _FENCE.match(line):
                fence = opening[1]
            is_open = kind_of(line) == "text"
    return [_piece(before, "\n".join(lines)) for before, lines in groups], gap


def _piece(gap: str, text: str) -> Piece:
    """Split a piece's text into its list marker, its claim and the citations at its end."""
    item = _ITEM.match(text)
    marker = item[0] if item else ""
    if "#^e" not in text:
        return Piece(gap, marker, text[len(marker) :], ())
    citations: list[str] = []
    end = len(text)
    for found in reversed(list(_CITATION.finditer(text, len(marker)))):
        if found.end() != end:
            break
        citations.insert(0, found[0])
        end = found.start()
    return Piece(gap, marker, text[len(marker) : end], tuple(citations))


def join_pieces(pieces: list[Piece], tail: str = "") -> str:
    return "".join(f"{piece.gap}{piece.text}\n" for piece in pieces) + tail

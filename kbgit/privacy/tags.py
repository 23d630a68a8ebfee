"""Finds and cuts tagged stretches of text, such as `<private>...</private>`."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Element(NamedTuple):
    start: int  # of the opening tag
    end: int  # after the closing tag, or the end of the text
    inner: str
    is_closed: bool


def find_elements(text: str, names: str) -> Iterator[Element]:
    """Yield the outermost elements whose name matches the pattern `names`.

    Elements may nest, and one that is never closed runs to the end. A lone tag in backticks is
    only being talked about.
    """
    if "<" not in text:
        return
    start, inner_start, depth, opened = 0, 0, 0, ""
    for tag in re.finditer(rf"<(/?)({names})(?:\s[^<>]{{0,500}})?>", text, re.IGNORECASE):
        closes, name = bool(tag[1]), tag[2].lower()
        if not depth:
            quoted = text[tag.start() - 1 : tag.start()] == "`" == text[tag.end() : tag.end() + 1]
            if not closes and not quoted:
                start, inner_start, depth, opened = tag.start(), tag.end(), 1, name
        elif name == opened:
            depth += -1 if closes else 1
            if not depth:
                yield Element(start, tag.end(), text[inner_start : tag.start()], is_closed=True)
    if depth:
        yield Element(start, len(text), text[inner_start:], is_closed=False)


def cut_elements(text: str, names: str) -> tuple[str, list[str]]:
    """Return `text` without the elements that `find_elements` finds, and what they held."""
    kept, cut, position = [], [], 0
    for element in find_elements(text, names):
        kept.append(text[position : element.start])
        cut.append(element.inner)
        position = element.end
    return "".join([*kept, text[position:]]), cut

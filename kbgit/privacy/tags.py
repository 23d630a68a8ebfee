"""Cuts tagged stretches, such as `<private>...</private>`, out of text."""

import re


def cut_elements(text: str, names: str) -> tuple[str, list[str]]:
    """`text` without the elements whose name matches the pattern `names`, and what was cut.

    Elements may nest, and one that is never closed runs to the end. A lone tag in backticks is
    only being talked about.
    """
    if "<" not in text:
        return text, []
    kept, cut = [], []
    position, depth, opened = 0, 0, ""
    for tag in re.finditer(rf"<(/?)({names})(?:\s[^<>]{{0,500}})?>", text, re.IGNORECASE):
        closes, name = bool(tag[1]), tag[2].lower()
        if not depth:
            quoted = text[tag.start() - 1 : tag.start()] == "`" == text[tag.end() : tag.end() + 1]
            if not closes and not quoted:
                kept.append(text[position : tag.start()])
                position, depth, opened = tag.end(), 1, name
        elif name == opened:
            depth += -1 if closes else 1
            if not depth:
                cut.append(text[position : tag.start()])
                position = tag.end()
    (cut if depth else kept).append(text[position:])
    return "".join(kept), cut

"""Markdown as a tree of `[tag, attributes, *children]`, where a child may be a string.

No HTML is ever written or parsed: the site builds its elements from this tree, so that page
text stays text.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

import pyromark

from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.links import heading_key
from kbgit.wiki.markdown import BLOCK_ID, DIALECT, split_destination

Tree = list[Any]
# Given a link's target: {"page": number}, {"image": file}, or nothing.
Locate = Callable[[str], dict[str, Any]]

_OPTIONS = DIALECT | pyromark.Options.ENABLE_STRIKETHROUGH
_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "HtmlBlock": "pre",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
}
_BREAKS: dict[str, Tree | str] = {"SoftBreak": " ", "HardBreak": ["br", {}], "Rule": ["hr", {}]}
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
# As in Obsidian, the text of `[[a|__init__.py]]` is not markdown.
_ALIAS = re.compile(rb"\[\[[^|\]]*\|(.+)\]\]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# JSON and the browser both give up on very deep trees, so deeper elements are flattened.
_DEEPEST = 40


def render(body: str, locate: Locate, statements: Mapping[int, int]) -> Tree:
    """Return the tree of `body`. `statements` has each one's number by its first line, from 0."""
    text = strip_citations(body)
    builder = _TreeBuilder(text.encode(), locate, statements)
    events: Any = pyromark.events_with_range(text, options=_OPTIONS)
    for event, span in events:
        if isinstance(event, str):
            builder.add(_BREAKS.get(event, ""))
            continue
        ((kind, value),) = event.items()
        if kind == "Start":
            builder.open(value, span["start"])
        elif kind == "End":
            builder.close(span["start"], span["end"])
        else:
            builder.add(_leaf(kind, value))
    return builder.root


class _TreeBuilder:
    """Keeps the elements that are open while the parser's events arrive."""

    def __init__(self, source: bytes, locate: Locate, statements: Mapping[int, int]) -> None:
        self.root: Tree = ["div", {}]
        self._source = source
        self._locate = locate
        self._line_ends = list(accumulate(len(line) + 1 for line in source.split(b"\n")))
        self._unmarked_statements = dict(statements)
        self._elements = [self.root]
        self._names: list[str] = []  # the parser's names for the open elements, without the root

    def open(self, tag: Any, start: int) -> None:
        name, details = tag, None
        if not isinstance(tag, str):
            ((name, details),) = tag.items()
        element = self._elements[-1]
        if len(self._elements) <= _DEEPEST:
            element = _element(name, details, self._locate)
            self._elements[-1].append(element)
        is_top_block = not self._names and name != "List"
        is_top_item = self._names == ["List"]
        if is_top_block or is_top_item:
            line = bisect_right(self._line_ends, start)
            if line in self._unmarked_statements:
                element[1]["statement"] = self._unmarked_statements.pop(line)
        self._elements.append(element)
        self._names.append(name)

    def close(self, start: int, end: int) -> None:
        element, name = self._elements.pop(), self._names.pop()
        parent = self._elements[-1]
        if element is parent:  # It was too deep, and was flattened.
            return
        _finish(name, element, parent)
        if name == "Link" and (alias := _ALIAS.fullmatch(self._source, start, end)):
            element[2:] = [alias[1].decode()]

    def add(self, child: Tree | str) -> None:
        parent = self._elements[-1]
        if isinstance(child, str) and isinstance(parent[-1], str):
            parent[-1] += child
        else:
            parent.append(child)


def _element(name: str, details: Any, locate: Locate) -> Tree:
    if name in ("Link", "Image"):
        return _link(details, name == "Image", locate)
    if name == "Heading":
        return [f"h{max(int(details['level'][1]), 2)}", {}]
    if name == "List":
        return ["ul", {}] if details is None else ["ol", {"start": details}]
    if name == "FootnoteDefinition":
        return ["aside", {}, ["sup", {}, details]]
    return [_TAGS.get(name, "span"), {}]


def _link(details: Mapping[str, Any], is_image: bool, locate: Locate) -> Tree:
    destination = details["dest_url"]
    if details["link_type"] == "Email":
        destination = f"mailto:{destination}"
    if _WEB.match(destination):
        # An image on the web becomes a link, so that opening a page tells no one.
        return ["web", {"url": destination, "image": is_image}]
    is_wikilink = isinstance(details["link_type"], dict)
    target, heading, _ = split_destination(destination if is_wikilink else unquote(destination))
    place = locate(target)
    if "page" in place:
        if is_wikilink and not details["link_type"]["WikiLink"]["has_pothole"] and not heading:
            place["titled"] = True
        if heading:
            place["heading"] = heading_key(heading.rpartition("#")[2])
        return ["page", place]
    return ["image", place] if place else ["absent", {}]


def _leaf(kind: str, value: Any) -> Tree | str:
    if kind in ("Code", "InlineMath", "DisplayMath"):
        return ["code", {}, value]
    if kind == "FootnoteReference":
        return ["sup", {}, value]
    if kind == "TaskListMarker":
        return "☑ " if value else "☐ "
    return "" if kind == "InlineHtml" and value.startswith("<!--") else str(value)


def _finish(name: str, element: Tree, parent: Tree) -> None:
    if name == "Heading":
        element[1]["anchor"] = heading_key(_plain(element))
    elif name == "TableHead":
        for cell in (cell for cell in element[2:] if isinstance(cell, list)):
            cell[0] = "th"
    elif name == "HtmlBlock":
        element[2:] = [_COMMENT.sub("", _plain(element)).strip()]
        if not element[2]:
            parent.pop()
    elif name in ("Paragraph", "Item") and isinstance(element[-1], str) and "^" in element[-1]:
        element[-1] = BLOCK_ID.sub("", element[-1])


def _plain(element: Tree) -> str:
    return "".join(child if isinstance(child, str) else _plain(child) for child in element[2:])

"""Finds the links, sections and statements of a markdown body."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyromark

DIALECT = (
    pyromark.Options.ENABLE_WIKILINKS
    | pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)
_URL_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
BLOCK_ID = re.compile(r"(?:^|\s)\^([A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Link:
    """A link as written. `target` is "" for a link within its own page."""

    target: str
    heading: str
    block: str
    text: str
    line: int
    raw: str
    type: str = "link"  # or the property that holds it, such as `supersedes`
    embed: bool = False
    offset: int = -1  # in UTF-8 bytes from the start of the body; -1 in a property
    in_table: bool = False  # where a bar must be written `\|`


@dataclass(frozen=True)
class Section:
    """A heading and the text up to the next one. Text before any heading has level 0."""

    heading: str
    level: int
    start_line: int
    end_line: int
    text: str


@dataclass(frozen=True)
class Statement:
    """A paragraph, a top-level list item, a table, a quotation or a code block."""

    text: str
    heading: str
    start_line: int
    end_line: int


@dataclass(frozen=True)
class Outline:
    sections: tuple[Section, ...]
    statements: tuple[Statement, ...]


def split_destination(destination: str) -> tuple[str, str, str]:
    """Return the target, heading and block that a link names."""
    # In a table the bar is written `\|`, and the parser leaves the backslash behind.
    target, _, fragment = destination.removesuffix("\\").partition("#")
    fragment = fragment.strip()
    if fragment.startswith("^"):
        return target.strip(), "", fragment[1:]
    return target.strip(), fragment, ""


def links(body: str, first_line: int = 1) -> tuple[Link, ...]:
    """Return the links to files in `body`, which starts on `first_line` of its file."""
    if "[" not in body:
        return ()
    data = body.encode("utf-8", "replace")
    found = []
    line, counted, table_end = first_line, 0, 0
    # The parser drops `[[|a]]`, which Obsidian takes for a link to "|a".
    for event, span in _events(data.replace(b"[[|", b"[[!")):
        # An event is a name, or a mapping of one name; so is the tag that an element starts with.
        if "Start" not in event or type(tag := event["Start"]) is str:
            continue
        if "Table" in tag:
            table_end = span["end"]
        elif details := tag.get("Link") or tag.get("Image"):
            start = span["start"]
            raw = data[start : span["end"]].decode(errors="replace")
            line += data.count(b"\n", counted, start)
            counted = max(counted, start)
            if parts := _destination_and_text(details, raw):
                destination, text = parts
                link = Link(
                    *split_destination(destination),
                    text=text,
                    line=line,
                    raw=raw,
                    embed=raw.startswith("!"),
                    offset=start,
                    in_table=start < table_end,
                )
                found.append(link)
    return tuple(found)


def _events(data: bytes) -> Any:
    return pyromark.events_with_range(data.decode(), options=DIALECT)


def _destination_and_text(details: dict[str, Any], raw: str) -> tuple[str, str] | None:
    """Return where a link points and its label, or None if it does not point at a file."""
    destination = details["dest_url"]
    if type(details["link_type"]) is dict:  # Only a wikilink's type has fields.
        inner = raw[raw.find("[[") + 2 : -2]
        if "\n" in inner or not inner.strip():
            return None
        if inner.startswith("|"):
            return inner, ""
        return destination, inner.partition("|")[2]
    if not destination or details["link_type"] == "Email" or _URL_SCHEME.match(destination):
        return None
    label = ""
    if "](" in raw:
        label = raw[raw.find("[") + 1 : raw.rfind("](")]
    return unquote(destination), label


class _Heading(NamedTuple):
    text: str
    level: int
    first_row: int  # counted from 0 in the body
    last_row: int


def outline(body: str, first_line: int = 1) -> Outline:
    """Return the sections and statements of `body`, which starts on `first_line` of its file."""
    data = body.encode("utf-8", "replace")
    lines = body.split("\n")
    line_ends = list(accumulate(len(line) + 1 for line in data.split(b"\n")))
    headings: list[_Heading] = []
    statements: list[Statement] = []
    under = ""
    for level, span in _headings_and_statements(data):
        raw = data[span["start"] : span["end"]].rstrip()
        first = bisect_right(line_ends, span["start"])
        last = first + raw.count(b"\n")
        if level:
            under = _heading_text(raw.decode(errors="replace"))
            headings.append(_Heading(under, level, first, last))
        else:
            text = "\n".join(lines[first : last + 1])
            statements.append(Statement(text, under, first + first_line, last + first_line))
    return Outline(_sections(lines, headings, first_line), tuple(statements))


def _headings_and_statements(data: bytes) -> Iterator[tuple[int, dict[str, int]]]:
    """Yield the level and byte span of each heading, and of each statement with the level 0."""
    depth = 0
    statement_depth = 1
    for event, span in _events(data):
        if isinstance(event, str):
            continue
        if "End" in event:
            depth -= 1
        if "Start" not in event:
            continue
        tag = event["Start"]
        name = tag if isinstance(tag, str) else next(iter(tag))
        depth += 1
        if depth == 1:
            statement_depth = 2 if name == "List" else 1  # Each item of a list is a statement.
        if name == "Heading":
            yield int(tag[name]["level"].removeprefix("H")), span
        elif depth == statement_depth:
            yield 0, span


def _heading_text(raw: str) -> str:
    line = raw.partition("\n")[0].strip()
    return re.sub(r"^#+[ \t]*|(?<![ \t])[ \t]+#+$", "", line)


def _sections(lines: list[str], headings: list[_Heading], first_line: int) -> tuple[Section, ...]:
    marks = [_Heading("", 0, 0, -1), *headings]  # The first stands for text before any heading.
    stops = [heading.first_row for heading in headings] + [len(lines)]
    sections = []
    for (heading, level, first, last), stop in zip(marks, stops, strict=True):
        while stop > last + 1 and not lines[stop - 1].strip():
            stop -= 1
        text = "\n".join(lines[last + 1 : stop]).strip("\n")
        if level or text:
            sections.append(
                Section(heading, level, first + first_line, stop - 1 + first_line, text)
            )
    return tuple(sections)

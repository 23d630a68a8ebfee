"""Cuts a guide into sections of markdown that a page can hold."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from kbgit.wiki import markdown
from kbgit.wiki.page import parse_page

_UNDERLINE = re.compile(r"""([=\-~^"'`#*+])\1{2,}\s*""")
_DIRECTIVE = re.compile(r"\s*\.\. ([\w:-]+)::(.*)")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode", "testcode", "doctest", "parsed-literal")
_UNSHOWN_DIRECTIVES = ("image", "toctree", "testsetup", "testcleanup", "currentmodule", "raw")
_OPTION = re.compile(r"\s*:[\w-]+:(\s.*)?")
_ROLE = re.compile(r":(?:\w+:)+`[~.]*([^`<]+?)(?: ?<[^`]*)?`")
_BADGES = re.compile(r"^(?:\[?!\[.*[\])] *)\n", re.MULTILINE)
_COMMENT = re.compile(r"^ {0,3}<!--.*?-->[ \t]*", re.MULTILINE | re.DOTALL)
_CONFLICT_MARKER = re.compile(r"^(?=<{7}|>{7})", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    heading: str  # "" for the text before the first
    text: str


def sections_of(path: str, text: str) -> list[Section]:
    """Return the guide's sections that have text, with no link to a file left in them."""
    if path.lower().endswith((".rst", ".txt")):
        text = "\n".join(_from_restructured_text(text.split("\n")))
    body = parse_page(path, text.encode()).body
    body = _without_file_links(_BADGES.sub("", _COMMENT.sub("", body)))
    rows = _CONFLICT_MARKER.sub(" ", body).split("\n")
    found = []
    for section in markdown.outline(body).sections:
        own = rows[section.start_line - 1 : section.end_line]
        if section.level:
            own = own[1:] if own[0].lstrip().startswith("#") else own[2:]
        if any(map(str.isalnum, content := "\n".join(own).strip("\n"))):
            found.append(Section(section.heading, content.rstrip()))
    return found


def _without_file_links(body: str) -> str:
    """Return the text with each link to a file as its label, since in a vault it would be dead."""
    data = body.encode()
    unchanged_until = len(data)
    for link in sorted(markdown.links(body), key=lambda link: -link.offset):
        end = link.offset + len(link.raw.encode())
        if end <= unchanged_until:
            data = data[: link.offset] + _label(link).encode() + data[end:]
            unchanged_until = link.offset
    text = data.decode(errors="replace")
    if text != body:
        return _without_file_links(text)  # A link can hold a picture, which is a link too.
    return text


def _label(link: markdown.Link) -> str:
    label = link.text or link.target or link.heading
    if by_reference := re.fullmatch(r"!?\[([^\[\]]+)\](?:\[[^\[\]]*\])?", link.raw):
        label = by_reference[1]
    return re.sub(r"[\[\]]", "", label)


def _from_restructured_text(lines: list[str]) -> Iterator[str]:
    """Yield the lines with markdown's headings and fences. Other markup reads well as it is."""
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        directive = _DIRECTIVE.fullmatch(line)
        name = directive[1] if directive else ""
        if _UNDERLINE.fullmatch(line) and not line.startswith("```"):
            continue
        if at < len(lines) and line[:1].strip() and _UNDERLINE.fullmatch(lines[at]):
            yield from ("", f"## {_inline(line)}")
            at += 1
        elif name in _UNSHOWN_DIRECTIVES:
            at = _end_of_block(lines, at)
        elif name in _CODE_DIRECTIVES or (not name and line.rstrip().endswith("::")):
            end = _end_of_block(lines, at)
            code = "\n".join(row for row in lines[at:end] if not _OPTION.fullmatch(row))
            lead = "" if name else _inline(line.strip().removesuffix(":"))
            yield from (lead, "", "````", textwrap.dedent(code).strip("\n"), "````", "")
            at = end
        else:
            yield _inline(line)


def _end_of_block(lines: list[str], start: int) -> int:
    """Return where the lines end that are indented under the one before `start`."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    for at in range(start, len(lines)):
        if lines[at].strip() and indent(lines[at]) <= indent(lines[start - 1]):
            return at
    return len(lines)


def _inline(line: str) -> str:
    return re.sub(r"(?<!`)``(?!`)", "`", _ROLE.sub(r"`\1`", line))

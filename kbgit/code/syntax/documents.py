"""Finds the named parts of files that are not source code.

These are the keys of JSON, YAML and TOML, the targets of a Makefile, and markdown headings.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from kbgit.code.syntax.fingerprints import digest
from kbgit.code.syntax.symbols import is_source, plain_text
from kbgit.wiki.markdown import outline

# YAML's aliases let a small file stand for an enormous one.
_MAX_VALUES = 200_000
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)
_MAKEFILE = re.compile(r"(?:gnu)?makefile(?:\.\w+)?|.*\.mk", re.IGNORECASE)
_MAKE_RULE = re.compile(r"(?P<names>[^\s#:=][^#:=]*)::?(?![:=])")
_MAKE_VARIABLE = re.compile(r"(?:export\s+|override\s+)?(?P<names>[\w.-]+)\s*[:?+!]{0,2}=")
_JUST_RECIPE = re.compile(r"(?:alias\s+(?=[\w-]+\s*:=))?@?(?P<names>[\w-]+)[^:\n]*:")


@dataclass(frozen=True)
class Part:
    name: str  # a key's is dotted, as in `scripts.test`
    content: str  # what it says, without its name and its layout
    lines: tuple[int, int]  # its first and last, counted from 1


@lru_cache(maxsize=16)
def parts(path: str, data: bytes) -> tuple[Part, ...] | None:
    """Return the file's parts in order, or None if it is of another kind or cannot be parsed."""
    read, data = _reader_for(path), plain_text(data)
    if read is None or not is_source(data):
        return None
    try:
        return tuple(read(data.decode(errors="replace")))
    except (ValueError, RecursionError):
        return None


def find_part(path: str, data: bytes, name: str) -> Part | None:
    """Return the part with this name, or None.

    Outer keys may be left out, and a heading may be spelled as in a link. Parts that share the
    name count as one.
    """
    every = parts(path, data) or ()
    found = [part for part in every if part.name == name]
    if not found and _reader_for(path) is _headings:
        found = [part for part in every if _slug(part.name) == _slug(name) != ""]
    elif not found:
        found = [part for part in every if part.name.endswith(f".{name}")]
    if not found:
        return None
    return Part(found[0].name, "\n".join(part.content for part in found), found[0].lines)


def is_makefile(path: str) -> bool:
    return bool(_MAKEFILE.fullmatch(path.rpartition("/")[2]))


def is_justfile(path: str) -> bool:
    return path.rpartition("/")[2].lower() in ("justfile", ".justfile") or path.endswith(".just")


def _reader_for(path: str) -> Callable[[str], Iterator[Part]] | None:
    extension = path.rpartition(".")[2].lower()
    if extension in ("md", "mdx", "markdown"):
        return _headings
    if extension in _LOADERS:
        return partial(_keys, _LOADERS[extension])
    if is_makefile(path):
        return partial(_rules, (_MAKE_VARIABLE, _MAKE_RULE))
    if is_justfile(path):
        return partial(_rules, (_JUST_RECIPE,))
    return None


def _load_json(text: str) -> Any:
    """Parse JSON, with the comments and trailing commas that settings files often have."""
    for _ in range(2):  # A comment can hide that a comma is the last.
        text = _JSON_EXTRAS.sub(lambda match: match[1] or "", text)
    return json.loads(text)


def _load_yaml(text: str) -> Any:
    """Parse YAML with every value as text. Several documents are numbered, as a list's items."""
    import yaml

    try:
        documents = list(yaml.load_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError from error
    return documents[0] if len(documents) == 1 else documents


_LOADERS: dict[str, Callable[[str], Any]] = {
    "json": _load_json,
    "jsonc": _load_json,
    "yaml": _load_yaml,
    "yml": _load_yaml,
    "toml": tomllib.loads,
}


def _keys(load: Callable[[str], Any], text: str) -> Iterator[Part]:
    """Yield a part for each key, and for each item of a list under its number."""
    # Each name and content, its first line, and how many keys came before its end.
    found: list[tuple[str, str, int, int]] = []
    finder = _KeyFinder(text)

    def visit(name: str, value: Any, first_line: int) -> str:
        if len(found) > _MAX_VALUES:
            raise ValueError("too many values")
        prefix = f"{name}." if name else ""
        if isinstance(value, dict):
            pairs = [(key, visit(prefix + key, value[key], finder.line_of(key))) for key in value]
            content = digest(ascii(sorted(pairs)).encode())
        elif isinstance(value, list):
            items = [visit(f"{prefix}{at}", item, finder.line) for at, item in enumerate(value)]
            content = digest(ascii(items).encode())
        else:
            content = json.dumps(value, default=str)
        found.append((name, content, first_line, len(finder.lines)))
        return content

    visit("", load(text), 1)
    next_lines = [*finder.lines, text.count("\n") + 2]
    for name, content, first_line, keys in sorted(found[:-1], key=itemgetter(2)):
        yield Part(name, content, (first_line, max(first_line, next_lines[keys] - 1)))


class _KeyFinder:
    """Gives the lines of keys that are asked for in order, which the parsers do not report."""

    def __init__(self, text: str) -> None:
        self.line = 1
        self.lines: list[int] = []  # every answer so far
        self._text = text
        self._offset = 0

    def line_of(self, key: str) -> int:
        at = self._text.find(key, self._offset)
        while at >= 0 and key:
            end = at + len(key)
            if self._text[end : end + 40].lstrip("\"' ").startswith((":", "=", ".", "]")):
                self.line += self._text.count("\n", self._offset, end)
                self._offset = end
                break
            at = self._text.find(key, end)
        self.lines.append(self.line)
        return self.line


def _rules(openings: tuple[re.Pattern[str], ...], text: str) -> Iterator[Part]:
    """Yield each target with its prerequisites and its recipe, and each variable."""
    lines = text.split("\n")
    for row, line in enumerate(lines):
        match = next(filter(None, (opening.match(line) for opening in openings)), None)
        if match is None or (row and lines[row - 1].endswith("\\")):
            continue
        last = _last_row_of_rule(lines, row)
        body = [line[match.end("names") :].partition("#")[0], *lines[row + 1 : last + 1]]
        kept = [" ".join(each.split()) for each in body if each.strip()[:1] not in ("", "#")]
        for name in match["names"].split():
            yield Part(name, "\n".join(kept), (row + 1, last + 1))


def _last_row_of_rule(lines: list[str], first: int) -> int:
    last = first
    for row in range(first + 1, len(lines)):
        line = lines[row]
        if not line.strip() or line.startswith(("#", "ifeq ", "ifneq ", "ifdef ", "ifndef ")):
            continue
        if line[0] in " \t" or lines[row - 1].endswith("\\"):
            last = row
        elif line.split()[0] not in ("else", "endif"):
            break
    return last


def _headings(text: str) -> Iterator[Part]:
    """Yield each heading with its text and its subsections."""
    lines = text.split("\n")
    sections = [section for section in outline(text).sections if section.level]
    for at, section in enumerate(sections):
        last = section.end_line
        for later in sections[at + 1 :]:
            if later.level <= section.level:
                break
            last = later.end_line
        words = " ".join(lines[section.start_line : last]).split()
        yield Part(section.heading, " ".join(words), (section.start_line, last))


def _slug(heading: str) -> str:
    return "-".join(re.sub(r"[^\w\s-]", "", heading.casefold()).replace("-", " ").split())

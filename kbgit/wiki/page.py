"""A markdown file, parsed. Parsing never raises: a bad file has a `problem`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kbgit.base.repositories import REPOSITORY
from kbgit.wiki import frontmatter, limits, markdown
from kbgit.wiki.decoding import decode
from kbgit.wiki.frontmatter import Problem
from kbgit.wiki.markdown import Link, Section, Statement

WIKI = "wiki/"
DEFAULT_TYPE = "concept"
UNTRUSTED_FOLDERS = ("raw/", "sessions/")
NOT_CURRENT = frozenset(
    {"superseded", "retired", "archived", "deprecated", "refuted", "rejected", "proposed"}
)

_PROPERTY_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]")
_COMMA_LISTS = ("tags", "aliases")


@dataclass(frozen=True)
class Page:
    path: str
    text: str
    yaml: str | None  # None if the file has no frontmatter
    meta: Mapping[str, Any]
    body: str
    problem: Problem | None = None

    def value(self, key: str) -> str:
        found = self.meta.get(key)
        return found.strip() if isinstance(found, str) else ""

    def values(self, key: str) -> tuple[str, ...]:
        return frontmatter.as_list(self.meta.get(key), commas=key in _COMMA_LISTS)

    def flag(self, key: str) -> bool:
        return self.value(key).lower() in ("true", "yes", "on", "1")

    def line_of(self, key: str) -> int:
        return frontmatter.key_line(self.yaml or "", key)

    @property
    def name(self) -> str:
        return page_name(self.path)

    @property
    def body_line(self) -> int:
        return self.text.count("\n", 0, len(self.text) - len(self.body)) + 1

    @property
    def title(self) -> str:
        return self.value("title") or self.name

    @property
    def type(self) -> str:
        return self.value("type")

    @property
    def summary(self) -> str:
        return self.value("summary")

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(tag.removeprefix("#") for tag in self.values("tags"))

    @property
    def aliases(self) -> tuple[str, ...]:
        return self.values("aliases")

    @property
    def refs(self) -> tuple[str, ...]:
        return self.values("refs")

    @property
    def applies_to(self) -> tuple[str, ...]:
        """Where the page holds, as `.gitignore` patterns. These never make it stale."""
        return self.values("applies_to")

    @property
    def repositories(self) -> tuple[str, ...]:
        """The marks of the repositories in which its refs, patterns and names are meant."""
        return self.values(REPOSITORY)

    @property
    def commands(self) -> tuple[str, ...]:
        """The opening words of the shell commands that the page bears on."""
        return self.values("commands")

    @property
    def errors(self) -> tuple[str, ...]:
        """Text in the output of the failures that the page bears on."""
        return self.values("errors")

    @property
    def anchors(self) -> tuple[str, ...]:
        return self.values("anchors")

    @property
    def sources(self) -> tuple[str, ...]:
        return self.values("sources")

    @property
    def status(self) -> str:
        return self.value("status").lower()

    @property
    def pinned(self) -> bool:
        return self.flag("pinned")

    @property
    def created(self) -> str:
        return self.value("created")

    @property
    def updated(self) -> str:
        return self.value("updated") or self.created

    @property
    def stated_by(self) -> str:
        """Whose words the page rests on; "" for a page written by hand."""
        return self.value("stated_by")

    @property
    def is_current(self) -> bool:
        return self.status not in NOT_CURRENT

    @property
    def is_trusted(self) -> bool:
        """Whether a person said, wrote or accepted it. Only such a page can be a rule."""
        return self.stated_by in ("", "user") or bool(self.value("accepted"))

    @cached_property
    def _outline(self) -> markdown.Outline:
        return markdown.outline(self.body, self.body_line)

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return (*self._property_links(), *markdown.links(self.body, self.body_line))

    @property
    def sections(self) -> tuple[Section, ...]:
        return self._outline.sections

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self._outline.statements

    @cached_property
    def blocks(self) -> frozenset[str]:
        return frozenset(block.lower() for block in markdown.BLOCK_ID.findall(self.body))

    def _property_links(self) -> Iterator[Link]:
        if "[[" not in (self.yaml or ""):
            return
        for key, value in self.meta.items():
            for text in _strings(value):
                if match := _PROPERTY_LINK.fullmatch(text.strip()):
                    raw, destination, label = match[0], match[1], match[2] or ""
                    place = markdown.split_destination(destination)
                    yield Link(*place, label, self._line_in_property(key, raw), raw, type=key)

    def _line_in_property(self, key: str, text: str) -> int:
        """Return the line on which a property has `text`, or else the property's first line."""
        first = self.line_of(key)
        rows = (self.yaml or "").split("\n")[max(first - 2, 0) :]  # The YAML starts on line 2.
        return next((line for line, row in enumerate(rows, first) if text in row), first)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def page_name(path: str) -> str:
    """The name that links use: the file's, without `.md`."""
    return path.rpartition("/")[2].removesuffix(".md")


def implied_title(page: Page) -> str:
    """Return a title for a page that states none: the top heading it opens with, or its name."""
    if not page.sections or page.sections[0].level != 1:
        return page.name
    heading = page.sections[0].heading
    has_markup = re.search(r"\[\[|\]\(|<%|\{\{", heading)
    if not heading or has_markup:
        return page.name
    return heading


def is_blank(page: Page, key: str) -> bool:
    """Return True if setting the property would overwrite nothing that a person typed."""
    if page.meta.get(key):
        return False
    return not frontmatter.written_value(page.yaml or "", key).strip("\"' ")


def is_page(path: str) -> bool:
    """Return True for a markdown file in `wiki/`."""
    return path.startswith(WIKI) and path.endswith(".md")


def parse_page(path: str, data: bytes) -> Page:
    limit = limits.FILE_BYTES if path.startswith(UNTRUSTED_FOLDERS) else limits.PAGE_BYTES
    if len(data) > limit:
        return Page(path, "", None, {}, "", Problem(1, f"the file is over {limit >> 20} MB"))
    text = decode(data)
    source, body = frontmatter.split(text)
    if not source:
        return Page(path, text, source, {}, body)
    meta, problem = frontmatter.load(source)
    return Page(path, text, source, meta, body, problem)

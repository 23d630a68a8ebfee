"""What `kb.yaml` declares: the format version, page types, typed links and lint levels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from kbgit.base.files import read_bytes
from kbgit.base.paths import bundled
from kbgit.wiki import frontmatter
from kbgit.wiki.decoding import decode
from kbgit.wiki.frontmatter import Problem
from kbgit.wiki.version import FORMAT, SCHEMA_FILE


class LinkEnds(NamedTuple):
    """The types of page that a typed link may join. Each is a type or "any"."""

    source: str
    target: str


@dataclass(frozen=True)
class Schema:
    format: int
    types: Mapping[str, str]  # each type's family
    links: Mapping[str, LinkEnds]  # by property
    lint: Mapping[str, str]  # rule: level
    problem: Problem | None = None  # set if the file is unreadable and the defaults stand in

    @property
    def writable_types(self) -> list[str]:
        """The types that a person or a model may give a page. Only ingest writes the code ones."""
        return [name for name, family in self.types.items() if family != "code"]


_EMPTY = Schema(FORMAT, {}, {}, {})


@cache
def default_schema() -> Schema:
    data = read_bytes(bundled("vault_template", SCHEMA_FILE)) or b""
    meta, _ = frontmatter.load(decode(data))
    return _schema(meta, fallback=_EMPTY)


def parse_schema(data: bytes | None) -> Schema:
    if data is None:
        return default_schema()
    meta, problem = frontmatter.load(decode(data), first_line=1)
    if not problem and not str(meta.get("format", FORMAT)).isdecimal():
        problem = Problem(1, "`format` is not a whole number")
    if problem:
        default = default_schema()
        return Schema(FORMAT, default.types, default.links, default.lint, problem)
    if isinstance(meta.get("types"), dict) and isinstance(meta.get("links"), dict):
        return _schema(meta, fallback=_EMPTY)
    return _schema(meta, fallback=default_schema())


def _schema(meta: Mapping[str, Any], fallback: Schema) -> Schema:
    def table(key: str) -> dict[str, Any]:
        value = meta.get(key)
        return value if isinstance(value, dict) else {}

    types = {
        name: family
        for family, names in table("types").items()
        for name in frontmatter.as_list(names, commas=True)
    }
    links = {
        name: LinkEnds(str(ends.get("from", "any")), str(ends.get("to", "any")))
        for name, ends in table("links").items()
        if isinstance(ends, dict)
    }
    levels = {rule: str(level) for rule, level in table("lint").items()}
    return Schema(
        int(meta.get("format", FORMAT)), types or fallback.types, links or fallback.links, levels
    )

"""What `kb.yaml` declares: the format version, page types, typed links and lint levels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from kbgit.base.files import read_bytes
from kbgit.base.paths import bundled
from kbgit.wiki import frontmatter
from kbgit.wiki.decoding import decode
from kbgit.wiki.frontmatter import Problem
from kbgit.wiki.version import FORMAT, SCHEMA_FILE


@dataclass(frozen=True)
class Schema:
    format: int
    types: Mapping[str, str]  # each type's family
    links: Mapping[str, tuple[str, str]]  # property: (from, to), each a type or "any"
    lint: Mapping[str, str]  # rule: level
    problem: Problem | None = None  # set if the file is unreadable and the defaults stand in

    @property
    def writable_types(self) -> list[str]:
        """Only repository ingestion writes the code family."""
        return [name for name, family in self.types.items() if family != "code"]


@cache
def default_schema() -> Schema:
    data = read_bytes(bundled("vault_template", SCHEMA_FILE)) or b""
    return _schema(frontmatter.load(decode(data))[0], Schema(FORMAT, {}, {}, {}))


def parse_schema(data: bytes | None) -> Schema:
    if data is None:
        return default_schema()
    meta, problem = frontmatter.load(decode(data), first_line=1)
    if not problem and not str(meta.get("format", FORMAT)).isdecimal():
        problem = Problem(1, "`format` is not a whole number")
    if problem:
        default = default_schema()
        return Schema(FORMAT, default.types, default.links, default.lint, problem)
    is_whole = isinstance(meta.get("types"), dict) and isinstance(meta.get("links"), dict)
    return _schema(meta, Schema(FORMAT, {}, {}, {}) if is_whole else default_schema())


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
        name: (str(ends.get("from", "any")), str(ends.get("to", "any")))
        for name, ends in table("links").items()
        if isinstance(ends, dict)
    }
    levels = {rule: str(level) for rule, level in table("lint").items()}
    return Schema(
        int(meta.get("format", FORMAT)), types or fallback.types, links or fallback.links, levels
    )

"""Three-way merge of YAML, by key. A key that only one side changed keeps that side's lines."""

import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from kbgit.base.repositories import REPOSITORY
from kbgit.wiki import frontmatter
from kbgit.wiki.merge.align import choose, merge_order, merge_sets
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import set_meta

LISTS = frozenset(
    {"tags", "aliases", "questions", "sources", "refs", "anchors", REPOSITORY, *TRIGGERS}
    | {"disputes", "disputed_with"}
)
LATEST_WINS = frozenset({"updated", "verified", "accepted"})
# Worked out by kb rather than stated by anyone, so either side's value will do.
DERIVED = frozenset({"made_by", "effectiveness", "disputed", "code_branch", "code_commit"})
# A merged page is only as trustworthy as its least trustworthy part. "" is written by hand.
_TRUST = ("web", "document", "tool", "assistant", "user", "")

_STARTS_KEY = re.compile(r"[^\s#\-\]}]|-\S")


@dataclass(frozen=True)
class _Property:
    lines: str = ""  # With the comments above it.
    value: Any = None


def merge_yaml(base: str, one: str, other: str) -> tuple[str, dict[str, Any]] | None:
    """Return the merged YAML and, for each key that both changed, the value that lost to `one`'s.

    Returns None if a side is not valid YAML.
    """
    if one == other or base in (one, other):
        return choose(base, one, other), {}
    old, first, second = _properties(base) or {}, _properties(one), _properties(other)
    if first is None or second is None:
        return None
    lines = []
    lost = {}
    keys = merge_order(list(old), list(first), list(second))
    for key in sorted(keys, key=lambda key: key == ""):  # Closing comments stay at the end.
        merged, losers = _merge_key(key, old, first, second)
        lines.append(merged)
        lost.update(losers)
    return "".join(lines), lost


def _merge_key(
    key: str, old: dict[str, _Property], first: dict[str, _Property], second: dict[str, _Property]
) -> tuple[str, dict[str, Any]]:
    """Return one key's merged lines, and the value that lost, if any, under that key."""
    base, one, other = (side.get(key, _Property()) for side in (old, first, second))
    if one.value == other.value:
        return choose(base.lines, one.lines, other.lines), {}
    if key == "stated_by" and (not old or base.value not in (one.value, other.value)):
        return min(one, other, key=_trust).lines, {}
    if one.value == base.value:
        return other.lines, {}
    if other.value == base.value:
        return one.lines, {}
    if key == "summary" and "made_by" in first and "made_by" in second:
        return one.lines or other.lines, {}  # A model wrote both, so either will do.
    return _merge_property(key, base, one, other)


def _trust(speaker: _Property) -> int:
    name = speaker.value or ""
    return _TRUST.index(name) if name in _TRUST else -1


def _merge_property(
    key: str, base: _Property, one: _Property, other: _Property
) -> tuple[str, dict[str, Any]]:
    """Merge a property that the two sides changed in different ways."""
    values = [base.value, one.value, other.value]
    if isinstance(one.value, dict) and isinstance(other.value, dict):
        return _merge_nested(key, base, one, other)
    if any(isinstance(value, dict) for value in values):
        return _keep_one(key, one, other)
    if key in LISTS or any(isinstance(value, list) for value in values):
        items = merge_sets(*(_items(key, value) for value in values))
        return _with_value(one.lines, key, [json.loads(item) for item in items]), {}
    return _merge_scalar(key, one, other)


def _merge_scalar(key: str, one: _Property, other: _Property) -> tuple[str, dict[str, Any]]:
    if key in LATEST_WINS:
        return max(one, other, key=lambda side: side.value or "").lines, {}
    if key == "created":
        return min(one, other, key=lambda side: side.value or "~").lines, {}  # "~" sorts last.
    return _keep_one(key, one, other)


def _keep_one(key: str, one: _Property, other: _Property) -> tuple[str, dict[str, Any]]:
    """Keep `one`'s value unless it removed the key, and report the value that lost."""
    winner, loser = (one, other) if one.lines else (other, one)
    if key in DERIVED:
        return winner.lines, {}
    return winner.lines, {key: loser.value}


def _merge_nested(
    key: str, base: _Property, one: _Property, other: _Property
) -> tuple[str, dict[str, Any]]:
    def head_and_members(side: _Property) -> tuple[str, str]:
        for lines in (side.lines, _with_value("", key, side.value)):
            if head := re.match(r"(?:(?:#.*)?\n)*[^\n:]+:[ \t]*(?:#.*)?\n", lines):
                return head[0], textwrap.dedent(lines[head.end() :])
        return "", ""

    head, first = head_and_members(one)
    merged = merge_yaml(head_and_members(base)[1], first, head_and_members(other)[1])
    if merged is None or not head:
        return one.lines, {key: other.value}
    members, lost = merged
    lines = head + textwrap.indent(members, "  ")
    if lost:
        return lines, {key: other.value}
    return lines, {}


def _items(key: str, value: object) -> list[str]:
    if not isinstance(value, list):
        value = list(frontmatter.as_list(value, commas=key in ("tags", "aliases")))
    return [json.dumps(item) for item in value]


def _with_value(lines: str, key: str, value: object) -> str:
    page = set_meta(f"---\n{lines}---\n".encode(), {key: value})
    return frontmatter.split(page.decode())[0] or ""


def _properties(source: str) -> dict[str, _Property] | None:
    """Return each top-level key with its lines. Comments at the very end have the key ""."""
    meta, problem = frontmatter.load(source)
    if problem:
        return None
    chunks, closing_comments = _split_by_key(source)
    if [frontmatter.load(chunk)[0] for chunk in chunks] != [{k: v} for k, v in meta.items()]:
        # Flow style, aliases or a repeated key: the lines cannot be told apart, so write anew.
        chunks = [_with_value("", key, value) for key, value in meta.items()]
    found = {key: _Property(chunk, meta[key]) for key, chunk in zip(meta, chunks, strict=True)}
    if closing_comments and source:
        found[""] = _Property(closing_comments)
    return found


def _split_by_key(source: str) -> tuple[list[str], str]:
    """Return the lines of each key with the comments above it, and the comments at the end."""
    chunks: list[str] = []
    comments = ""
    for line in source.removesuffix("\n").split("\n"):
        if not line.strip() or line.startswith("#"):
            comments += line + "\n"
            continue
        if _STARTS_KEY.match(line) or not chunks:
            chunks.append("")
        chunks[-1] += f"{comments}{line}\n"
        comments = ""
    return chunks, comments

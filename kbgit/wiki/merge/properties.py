"""Three-way merge of YAML, by key. A key that only one side changed keeps that side's lines."""

import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from kbgit.wiki import frontmatter
from kbgit.wiki.merge.align import choose, merge_order, merge_sets
from kbgit.wiki.triggers import TRIGGERS
from kbgit.wiki.writing import set_meta

LISTS = frozenset(
    {"tags", "aliases", "questions", "sources", "refs", "anchors", "disputes", *TRIGGERS}
)
LATEST_WINS = frozenset({"updated", "verified", "accepted"})
# Worked out by kb rather than stated by anyone, so either side's value will do.
DERIVED = frozenset({"made_by", "effectiveness", "disputed"})
# A merged page is only as trustworthy as its least trustworthy part. "" is written by hand.
_TRUST = ("web", "document", "tool", "assistant", "user", "")

_STARTS_KEY = re.compile(r"[^\s#\-\]}]|-\S")


@dataclass(frozen=True)
class _Property:
    lines: str = ""  # With the comments above it.
    value: Any = None


def merge_yaml(base: str, one: str, other: str) -> tuple[str, dict[str, Any]] | None:
    """The merged YAML and, for each key that both changed, the value that lost to `one`'s.

    None if a side is not valid YAML.
    """
    if one == other or base in (one, other):
        return choose(base, one, other), {}
    old, first, second = _properties(base) or {}, _properties(one), _properties(other)
    if first is None or second is None:
        return None
    by_model = "made_by" in first and "made_by" in second
    lines = []
    lost = {}
    for key in sorted(merge_order(list(old), list(first), list(second)), key=lambda k: not k):
        was, a, b = (side.get(key, _Property()) for side in (old, first, second))
        if a.value == b.value:
            lines.append(choose(was.lines, a.lines, b.lines))
        elif key == "stated_by" and (not old or was.value not in (a.value, b.value)):
            lines.append(min(a, b, key=_trust).lines)
        elif was.value in (a.value, b.value):
            lines.append(b.lines if a.value == was.value else a.lines)
        elif key == "summary" and by_model:
            lines.append(a.lines or b.lines)
        else:
            merged, losers = _merge_property(key, was, a, b)
            lines.append(merged)
            lost.update(losers)
    return "".join(lines), lost


def _trust(speaker: _Property) -> int:
    name = speaker.value or ""
    return _TRUST.index(name) if name in _TRUST else -1


def _merge_property(
    key: str, base: _Property, one: _Property, other: _Property
) -> tuple[str, dict[str, Any]]:
    values = [base.value, one.value, other.value]
    if any(isinstance(value, dict) for value in values):
        if isinstance(one.value, dict) and isinstance(other.value, dict):
            return _merge_nested(key, base, one, other)
    elif key in LISTS or any(isinstance(value, list) for value in values):
        items = merge_sets(*(_items(key, value) for value in values))
        return _with_value(one.lines, key, [json.loads(item) for item in items]), {}
    elif key in LATEST_WINS:
        return max(one, other, key=lambda side: side.value or "").lines, {}
    elif key == "created":
        return min(one, other, key=lambda side: side.value or "~").lines, {}
    winner, loser = (one, other) if one.lines else (other, one)
    return winner.lines, {} if key in DERIVED else {key: loser.value}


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
    if merged is None or merged[1] or not head:
        kept = one.lines if merged is None or not head else head + textwrap.indent(merged[0], "  ")
        return kept, {key: other.value}
    return head + textwrap.indent(merged[0], "  "), {}


def _items(key: str, value: object) -> list[str]:
    if not isinstance(value, list):
        value = list(frontmatter.as_list(value, commas=key in ("tags", "aliases")))
    return [json.dumps(item) for item in value]


def _with_value(lines: str, key: str, value: object) -> str:
    page = set_meta(f"---\n{lines}---\n".encode(), {key: value})
    return frontmatter.split(page.decode())[0] or ""


def _properties(source: str) -> dict[str, _Property] | None:
    """Each top-level key with its lines. Comments at the very end come under the key ""."""
    meta, problem = frontmatter.load(source)
    if problem:
        return None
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
    if [frontmatter.load(chunk)[0] for chunk in chunks] != [{k: v} for k, v in meta.items()]:
        # Flow style, aliases or a repeated key: the lines cannot be told apart, so write anew.
        chunks = [_with_value("", key, value) for key, value in meta.items()]
    found = {key: _Property(chunk, meta[key]) for key, chunk in zip(meta, chunks, strict=True)}
    return {**found, "": _Property(comments)} if comments and source else found

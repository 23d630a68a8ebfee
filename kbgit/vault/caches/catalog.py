"""One short row for each page: all that the brief, the index and the daily notes need.

Reading every card from the search index would be most of the cost of a commit.
"""

import marshal
import math
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from kbgit.base.code_files import split_ref
from kbgit.base.wrapper import one_line
from kbgit.index.answers import answer_cards
from kbgit.index.index import Index
from kbgit.inject.brief_cache import AVOID, DECISIONS, LESSONS, RULES
from kbgit.inject.brief_choice import name_keys
from kbgit.rank import store as ranking_store
from kbgit.wiki.clock import parse_time
from kbgit.wiki.page import is_page

if TYPE_CHECKING:
    from kbgit.rank.card import Card


class Row(NamedTuple):
    """A page's entry in the catalog. It is stored as a plain tuple, which marshal requires."""

    rank: tuple[float, ...]  # sorts the pages that most deserve a place in the brief first
    pinned: bool
    ingested: bool  # whether only a document vouches for the page
    disputed: bool
    type: str
    index_line: str  # its line in index.md
    group: str  # its heading in the brief, or "" if it has no place there
    created_day: str
    updated_day: str
    updated_at: float  # in epoch seconds
    code_paths: tuple[str, ...]  # the files and folders that it refers to
    repositories: tuple[str, ...]
    only_in: tuple[str, ...]  # the patterns of a rule that does not hold everywhere
    card: bytes  # what the brief is made from, marshalled; empty if the page is never in it
    name_keys: bytes
    digest: str


Rows = dict[str, Row]

# Earlier types win a place when nothing else tells two pages apart.
_RULE_TYPES = ("tenet", "pattern", "process", "heuristic", "learning")
_LESSON_TYPES = (*_RULE_TYPES, "anti-pattern", "decision", "environment")
_EVERYWHERE = {"*", "**", "**/*", "/**", "/"}
_INJECTED_KEYS = (
    *("path", "name", "title", "type", "summary", "status", "pinned", "disputed"),
    *("refs", "anchors", "stated_by", "is_trusted", "rivals", "applies_to", "repositories"),
)


def updated_rows(index: Index, rows: Rows, changed: Collection[str] | None) -> Rows:
    """Return `rows` with the `changed` pages read again from the index, or with None all pages."""
    if changed is None:
        rows = {card["path"]: _row(card, rows.get(card["path"])) for card in index.cards()}
    else:
        rows = dict(rows)
        for path in filter(is_page, changed):
            if card := index.card(path):
                rows[path] = _row(card, rows.get(path))
            else:
                rows.pop(path, None)
    # An answer can lapse, or hold again, while its own file stays the same.
    answers = (card for card in answer_cards(index.db) if card["path"] in rows)
    return rows | {card["path"]: _row(card, None) for card in answers}


def superseded(index: Index) -> set[str]:
    """Return the pages that another replaces, whatever their own status says."""
    sql = """SELECT path FROM pages WHERE id IN (
        SELECT b.page FROM keys a CROSS JOIN keys b ON b.kind = ? AND b.key = a.key WHERE a.kind = ?
        UNION SELECT page FROM keys WHERE kind = ?)"""
    kinds = (ranking_store.FILE, ranking_store.SUPERSEDES, ranking_store.SUPERSEDED_BY)
    named = index.db.execute(sql, kinds).fetchall()
    return {path for (path,) in named if index.successors(path)}


def _row(card: "Card", known: Row | None) -> Row:
    """Return the card's row, which is `known` if the page has not changed."""
    if known and known.digest == card["digest"]:
        return known
    updated_at, updated_day = _when(card["updated"])
    _, created_day = _when(card["created"])
    group, packed = "", b""
    if card["is_current"] and card["injectable"] and not _is_from_repository(card):
        group, packed = _group(card), packed_card(card)
    return Row(
        rank=_rank(card, updated_at),
        pinned=bool(card["pinned"]),
        ingested=not card["is_trusted"] and card["stated_by"] == "document",
        disputed=card["disputed"] and card["is_current"],
        type=card["type"] or "untyped",
        index_line=_index_line(card),
        group=group,
        created_day=created_day,
        updated_day=updated_day,
        updated_at=updated_at,
        code_paths=_code_paths(card),
        repositories=tuple(card["repositories"]),
        only_in=_only_in(card),
        card=packed,
        name_keys=b"".join(name_keys(card)),
        digest=card["digest"],
    )


def packed_card(card: "Card") -> bytes:
    """Return what the brief needs of the card, marshalled."""
    kept = {key: value for key, value in card.items() if key in _INJECTED_KEYS}
    return marshal.dumps({**kept, "only_in": _only_in(card)})


def _is_from_repository(card: "Card") -> bool:
    """Return True for a page that was generated from a repository's files, and is not pinned."""
    return card["generated"] and not card["pinned"]


def _only_in(card: "Card") -> tuple[str, ...]:
    """Return the patterns that limit a rule or decision, or none if it holds everywhere.

    What an agent found out is no order, and is worth knowing before its files are opened.
    """
    is_finding = not card["is_trusted"] and card["type"] not in ("tenet", "anti-pattern")
    if (is_finding and card["stated_by"] != "document") or _EVERYWHERE & {*card["applies_to"]}:
        return ()
    if all(_names_file(card, pattern) for pattern in card["applies_to"]):
        return ()
    return tuple(card["applies_to"])


def _names_file(card: "Card", pattern: str) -> bool:
    """Return True if the pattern is one file that the page speaks of.

    "Always add a changelog entry" states its own scope, and is needed by an agent that would
    otherwise never open CHANGELOG.md.
    """
    if pattern.endswith("/") or set(pattern) & set("*?[!"):
        return False
    file = PurePosixPath(pattern)
    text = f"{card['title']} {card['summary']}"
    return bool(file.suffix and re.search(rf"\b{re.escape(file.stem)}\b", text, re.IGNORECASE))


def _rank(card: "Card", updated_at: float) -> tuple[float, ...]:
    """Return a sort key: pinned, trusted, often repeated, effective and recent pages come first."""
    precedence = len(_RULE_TYPES)
    if card["type"] in _RULE_TYPES:
        precedence = _RULE_TYPES.index(card["type"])
    return (
        not card["pinned"],
        not card["is_trusted"],
        -card["repeated"],
        bool(card["applies_to"]),  # It has another way in: with its files.
        -_effectiveness(card),
        precedence,
        -updated_at,
    )


def _code_paths(card: "Card") -> tuple[str, ...]:
    return tuple({path for path, _ in map(split_ref, card["refs"]) if path not in ("", ".")})


def _group(card: "Card") -> str:
    """Return the page's heading in the brief, or "" if it has no place there.

    Only what a person said, wrote or accepted can be a rule, and no open question is one.
    """
    if card["status"] == "open" and not card["pinned"]:
        return ""
    if not card["is_trusted"]:
        is_lesson = card["type"] in _LESSON_TYPES and card["stated_by"] in ("assistant", "tool")
        return LESSONS if is_lesson or card["pinned"] else ""
    if card["type"] == "decision":
        return DECISIONS
    if card["type"] == "anti-pattern":
        return AVOID
    return RULES if card["type"] in _RULE_TYPES or card["pinned"] else ""


def _effectiveness(card: "Card") -> float:
    with suppress(ValueError):
        if math.isfinite(score := float(card["effectiveness"])):
            return score
    return 0.0


def _when(text: str) -> tuple[float, str]:
    """Return epoch seconds and the user's own calendar date, or 0 and "" for a bad time."""
    with suppress(ValueError, OverflowError, OSError):
        if moment := parse_time(text):
            return moment.timestamp(), moment.astimezone().date().isoformat()
    return 0.0, ""


def _index_line(card: "Card") -> str:
    title = card["title"].translate(str.maketrans("[]|", "()/"))
    target = card["path"].removeprefix("wiki/").removesuffix(".md")
    line = f"- [[{target}|{title}]]"
    if not card["is_current"]:
        line += f" ({card['status']})"
    # An agent may read the index, so it quotes no page that could not be injected.
    summary = one_line(card["summary"], 140) if card["injectable"] else ""
    if summary.rstrip(".…") not in card["title"]:
        line += f": {summary}"
    return line

"""One short row for each page: all that the brief, the index and the daily notes need.

Reading every card from the search index would be most of the cost of a commit.
"""

import marshal
import math
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Final

from kbgit.base.code_files import split_ref
from kbgit.base.wrapper import one_line
from kbgit.index.answers import answer_cards
from kbgit.index.index import Index
from kbgit.inject.brief_cache import AVOID, DECISIONS, RULES
from kbgit.inject.brief_choice import name_keys
from kbgit.rank import store as ranking_store
from kbgit.wiki.clock import parse_time
from kbgit.wiki.page import is_page

if TYPE_CHECKING:
    from kbgit.rank.card import Card

# A plain tuple, as marshal stores no other kind. These name its fields.
Row = tuple[tuple[float, ...], str, str, str, str, tuple[str, ...], bytes, bytes, str, str]
RANK: Final = 0
TYPE: Final = 1
LINE: Final = 2  # in index.md
GROUP: Final = 3  # in the brief, if it can be there
DAY: Final = 4  # of its last update
REFS: Final = 5
CARD: Final = 6  # empty if the page is never injected
NAMES: Final = 7
CREATED: Final = 8
DIGEST: Final = 9
Rows = dict[str, Row]

# Earlier types win a place when nothing else tells two pages apart.
_RULE_TYPES = ("tenet", "pattern", "process", "heuristic", "learning")
_INJECTED_KEYS = (
    *("path", "name", "title", "type", "summary", "status", "pinned", "disputed"),
    *("refs", "anchors", "stated_by", "is_trusted"),
)


def updated_rows(index: Index, rows: Rows, changed: Collection[str] | None) -> Rows:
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
    """The pages that another replaces, whatever their own status says."""
    sql = """SELECT path FROM pages WHERE id IN (
        SELECT b.page FROM keys a CROSS JOIN keys b ON b.kind = ? AND b.key = a.key WHERE a.kind = ?
        UNION SELECT page FROM keys WHERE kind = ?)"""
    kinds = (ranking_store.FILE, ranking_store.SUPERSEDES, ranking_store.SUPERSEDED_BY)
    named = index.db.execute(sql, kinds).fetchall()
    return {path for (path,) in named if index.successors(path)}


def _row(card: "Card", known: Row | None) -> Row:
    if known and known[DIGEST] == card["digest"]:
        return known
    kind, is_live = card["type"], card["is_current"] and card["injectable"]
    updated, day = _when(card["updated"])
    precedence = _RULE_TYPES.index(kind) if kind in _RULE_TYPES else len(_RULE_TYPES)
    proven = (-card["repeated"], -_effectiveness(card))
    rank = (not card["pinned"], not card["is_trusted"], *proven, precedence, -updated)
    return (
        rank,
        kind or "untyped",
        _index_line(card),
        _group(card) if is_live else "",
        day,
        tuple({path for path, _ in map(split_ref, card["refs"]) if path not in ("", ".")}),
        marshal.dumps({k: v for k, v in card.items() if k in _INJECTED_KEYS}) if is_live else b"",
        b"".join(name_keys(card)),
        _when(card["created"])[1],
        card["digest"],
    )


def _group(card: "Card") -> str:
    """Only what a person said, wrote or accepted can be a rule, and no open question is one."""
    if not card["is_trusted"] or (card["status"] == "open" and not card["pinned"]):
        return ""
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
    """Epoch seconds, and the user's own calendar date."""
    with suppress(ValueError, OverflowError, OSError):
        if moment := parse_time(text):
            return moment.timestamp(), moment.astimezone().date().isoformat()
    return 0.0, ""


def _index_line(card: "Card") -> str:
    title = card["title"].translate(str.maketrans("[]|", "()/"))
    target = card["path"].removeprefix("wiki/").removesuffix(".md")
    status = "" if card["is_current"] else f" ({card['status']})"
    # An agent may read the index, so it quotes no page that could not be injected.
    summary = one_line(card["summary"], 140) if card["injectable"] else ""
    is_new = summary.rstrip(".…") not in card["title"]
    return f"- [[{target}|{title}]]{status}" + (f": {summary}" if is_new else "")

"""One short row for each page: all that the brief, the index and the daily notes need."""

import json
import marshal
import math
import re
import struct
from contextlib import suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from kbgit.base.code_files import split_ref
from kbgit.base.wrapper import one_line
from kbgit.inject.brief_cache import AVOID, DECISIONS, LESSONS, ONLY_IN, RULES
from kbgit.inject.brief_choice import ancestors, name_keys
from kbgit.rank.store import storable
from kbgit.wiki.clock import parse_time
from kbgit.wiki.links import fold
from kbgit.wiki.page import page_name

if TYPE_CHECKING:
    from kbgit.rank.card import Card


class Row(NamedTuple):
    """A page's entry in the catalog. Each field is a column, so lists are held as JSON."""

    path: str
    digest: str
    type: str
    is_current: bool
    is_superseded: bool
    is_live: bool  # whether the brief may show it at all
    pinned: bool
    ingested: bool  # whether only a document vouches for the page
    has_refs: bool
    rank: bytes  # sorts the pages that most deserve a place in the brief first
    heading: str  # under which the brief states it, or "" if it is only listed
    list_section: int | None  # its place in the brief's index, or None if it is not listed
    created_day: str
    updated_day: str
    updated_at: float  # in epoch seconds
    repositories: str
    rivals: str  # the two names of each dispute that it is in, or "" if it is in none
    index_line: str  # its line in index.md
    name_keys: bytes
    card: bytes  # what the brief is made from, marshalled; empty unless it is live


# Stands in for a code path: the pages that may be in the brief wherever the work is.
ANYWHERE = ""

# Earlier types win a place when nothing else tells two pages apart.
_RULE_TYPES = ("tenet", "pattern", "process", "heuristic", "learning")
_LESSON_TYPES = (*_RULE_TYPES, "anti-pattern", "decision", "environment")
_EVERYWHERE = {"*", "**", "**/*", "/**", "/"}
_INJECTED_KEYS = (
    *("path", "name", "title", "type", "summary", "status", "pinned", "disputed"),
    *("refs", "anchors", "stated_by", "is_trusted", "rivals", "applies_to", "repositories"),
)


def row_of(card: "Card", is_superseded: bool) -> Row:
    updated_at, updated_day = _when(card["updated"])
    _, created_day = _when(card["created"])
    # A filed answer waits for its question. Only that hook checks the pages that it rests on.
    is_for_the_brief = not (_is_from_repository(card) or card["is_answer"])
    may_be_shown = card["is_current"] and card["injectable"] and is_for_the_brief
    row = Row(
        path=card["path"],
        digest=card["digest"],
        type=storable(card["type"]) or "untyped",
        is_current=card["is_current"],
        is_superseded=is_superseded,
        is_live=bool(may_be_shown) and not is_superseded,
        pinned=bool(card["pinned"]),
        ingested=_is_ingested(card),
        has_refs=bool(_code_paths(card)),
        rank=_rank(card, updated_at),
        heading="",
        list_section=None,
        created_day=created_day,
        updated_day=updated_day,
        updated_at=updated_at,
        repositories=json.dumps(card["repositories"]),
        rivals=_rivals(card),
        index_line=storable(_index_line(card)),
        name_keys=b"".join(name_keys(card)),
        card=b"",
    )
    if not row.is_live:
        return row
    return row._replace(
        heading=_heading(card), list_section=_list_section(card), card=packed_card(card)
    )


def near_keys(card: "Card", row: Row) -> set[str]:
    """Return the code paths near which the page competes for a place in the brief."""
    if not row.heading:
        return set()
    only_in = _only_in(card)
    if only_in and not row.pinned:
        return {storable(ONLY_IN + folder) for folder in _whole_folders(only_in)}
    return {ANYWHERE, *(storable(path) for ref in _code_paths(card) for path in ancestors(ref))}


def _whole_folders(patterns: tuple[str, ...]) -> list[str]:
    """Return the folders that the patterns cover with everything in them."""
    if any(pattern.startswith("!") for pattern in patterns):
        return []
    folders = (pattern.removesuffix("/**").strip("/") for pattern in patterns)
    return [folder for folder in folders if not set(folder) & set("*?[")]


def _is_ingested(card: "Card") -> bool:
    return not card["is_trusted"] and card["stated_by"] == "document"


def _list_section(card: "Card") -> int | None:
    """Return a number that puts pinned pages first, then overviews, and ingested pages last."""
    if _only_in(card):
        return None
    return 4 * (not card["pinned"]) + 2 * (card["type"] != "overview") + _is_ingested(card)


def _rivals(card: "Card") -> str:
    if not (card["disputed"] and card["is_current"]):
        return ""
    name = page_name(fold(card["path"]))
    return json.dumps([sorted((name, rival)) for rival in card["rivals"] or [name]])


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


def _rank(card: "Card", updated_at: float) -> bytes:
    """Return a sort key: pinned, trusted, often repeated, effective and recent pages come first."""
    precedence = len(_RULE_TYPES)
    if card["type"] in _RULE_TYPES:
        precedence = _RULE_TYPES.index(card["type"])
    numbers = (
        not card["pinned"],
        not card["is_trusted"],
        -card["repeated"],
        bool(card["applies_to"]),  # It has another way in: with its files.
        -_effectiveness(card),
        precedence,
        -updated_at,
    )
    return b"".join(map(_sortable, numbers)) + card["path"].encode()


def _sortable(number: float) -> bytes:
    """Return eight bytes that sort as the number does."""
    bits = int.from_bytes(struct.pack(">d", abs(number)))
    if number < 0:
        bits = -bits
    return (2**63 + bits).to_bytes(8)


def _code_paths(card: "Card") -> tuple[str, ...]:
    return tuple({path for path, _ in map(split_ref, card["refs"]) if path not in ("", ".")})


def _heading(card: "Card") -> str:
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

"""Marks a filed answer as retired in the index while a page that it rests on is not as it was.

The index sees every change, also one made with an editor, with plain git or by a pull.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from kbgit.rank import store

if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.card import Card

_LINKED_PAGES = f"""WHERE path != ?1 AND id IN (
    SELECT target.page FROM pages answer JOIN keys link ON link.page = answer.id
    CROSS JOIN keys target ON target.kind = {store.FILE} AND target.key = link.key
    WHERE answer.path = ?1 AND +link.kind = {store.LINK}) ORDER BY path"""


def answer_cards(db: Connection) -> list[Card]:
    """Return the answers that follow their pages, whether or not they hold just now."""
    return [card for card in store.select_cards(db, "WHERE type = 'qa'") if card["is_answer"]]


def recheck_answers(db: Connection) -> None:
    """Retire or restore each answer, following its cited pages. Call inside a transaction."""
    answers = answer_cards(db)
    # One answer may rest on another, so each round that changes a card is followed by another.
    for _ in answers:
        rechecked = [_rechecked(db, card) for card in answers]
        changed = [new for new, old in zip(rechecked, answers, strict=True) if new != old]
        if not changed:
            return
        rows = [(store.pack(card), card["path"]) for card in changed]
        db.executemany("UPDATE pages SET card = ? WHERE path = ?", rows)
        answers = rechecked


def _rechecked(db: Connection, answer: Card) -> Card:
    cited = store.select_cards(db, _LINKED_PAGES, answer["path"])
    gists = {card["gist"] for card in cited if _stands(db, card)}
    # An answer that records no basis is taken to rest on its pages as the index first saw them.
    basis = answer["basis"] or sorted(card["gist"] or "overturned" for card in cited)
    holds = gists.issuperset(basis)
    return {
        **answer,
        "basis": basis,
        "rests_on": [card["path"] for card in cited],
        "is_current": holds,
        "status": "" if holds else "retired",
    }


def _stands(db: Connection, card: Card) -> bool:
    has_lapsed = card["is_answer"] and not card["is_current"]
    return not has_lapsed and not store.successors(db, card["path"])

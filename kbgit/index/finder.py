"""Finds pages across indexes by their words, and orders them by status and links."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kbgit.index.filters import Filters
from kbgit.index.index import Index
from kbgit.rank import ranking, store
from kbgit.rank.compounds import respelled
from kbgit.rank.ranking import Query

if TYPE_CHECKING:
    from kbgit.rank.card import Card, Passage

QUERY_SIZE = 10_000

_POSTINGS = 3000
_TITLED_POOL = 10
_RETIRED_SHARE = 0.5
_LINKED_SHARE = 0.4
_LINKS_FOLLOWED_FROM = 3
_MOST_LINKS = 20
_MOST_TYPED_NEIGHBOURS = 5
_LONGEST_CHAIN = 50


class Found:
    """A page on its way through the stages of a search, each of which may change its score."""

    __slots__ = ("card", "index", "match", "passage", "score", "status", "via")

    def __init__(self, index: Index, card: Card, score: float, via: str = "") -> None:
        self.index = index
        self.card = card
        self.score = score
        self.via = via  # why it is here, if not for its words
        self.status = card["status"]
        self.match: ranking.Match | None = None
        self.passage = 0  # where to start reading if no word matched

    @property
    def key(self) -> tuple[str, str]:
        return self.index.file, self.card["path"]

    def best_passage(self, query: Query) -> tuple[list[Passage], int]:
        """The passages around the best one, and its place among them."""
        if self.match and query.only_stops:
            passages = self.match.passages()
            for number, passage in enumerate(passages):
                self.index.analyzer.terms(passage["text"], stops := set[str]())
                if not stops.isdisjoint(query.weights):
                    return passages, number
        if self.match:
            return self.match.passages(), self.match.best_passage(query)
        return self.index.passages(self.card["path"]), self.passage


def read(indexes: Sequence[Index], text: str) -> Query:
    """Return `text` as a query, with its terms weighed over all the indexes."""
    analyzer = indexes[0].analyzer
    terms = ranking.read_query(analyzer, respelled(indexes[0].db, analyzer, text), QUERY_SIZE)
    return Query([index.db for index in indexes], terms)


def by_words(index: Index, query: Query, filters: Filters, pool: int) -> list[Found]:
    """Return about `pool` pages that match the query's words, best first."""
    terms = ranking.rarest(query, _POSTINGS, at_least=3)
    parts = ranking.candidates(index.db, terms, pool, *filters.where())
    if len(parts) < pool and len(terms) < len(query.weights):
        parts += ranking.candidates(index.db, list(query.weights), pool, *filters.where())
    if len(parts) >= pool:  # Long pages that repeat the words could fill the pool.
        parts += ranking.titled(index.db, query, _TITLED_POOL, *filters.where())
    found = []
    for match in ranking.score_parts(index.db, query, parts):
        found.append(Found(index, match.card(), match.score))
        found[-1].match = match
    return found


def allowed_card(index: Index, path: str, filters: Filters) -> Card | None:
    """Return the page's card if it passes the filters."""
    where, values = filters.where()
    clause = f"{where} AND path = ?" if where else "WHERE path = ?"
    return next(iter(store.select_cards(index.db, clause, *values, path)), None)


def ordered(found: list[Found]) -> list[Found]:
    return sorted(found, key=lambda item: (-item.score, item.card["path"]))


def with_linked(found: list[Found], filters: Filters) -> list[Found]:
    """Add the pages linked to or from the best few, below those few.

    The top hit's typed neighbours, such as a workflow's steps, come straight after them.
    """
    known = {item.key: item for item in found}
    best = found[:_LINKS_FOLLOWED_FROM]

    def add(item: Found, others: list[str], score: float) -> None:
        for other in others:
            if seen := known.get((item.index.file, other)):
                seen.score = max(seen.score, score)
            elif card := allowed_card(item.index, other, filters):
                via = f"linked with {item.card['path']}"
                known[item.index.file, other] = Found(item.index, card, score, via)

    if not best:
        return []
    just_below = best[-1].score * 0.99
    if typed := _neighbours(best[0], store.TYPED_LINK):
        for item in found[_LINKS_FOLLOWED_FROM:]:
            item.score *= 0.98  # Even a page that ties with the best few makes room.
        add(best[0], typed[:_MOST_TYPED_NEIGHBOURS], just_below)
    for item in best:
        add(item, _neighbours(item, store.LINK), min(item.score * _LINKED_SHARE, just_below))
    return ordered(list(known.values()))


def _neighbours(item: Found, kind: int) -> list[str]:
    """Return the pages that this one links to, then those that link to it."""
    index, path = item.index, item.card["path"]
    return index.links(path, kind)[:_MOST_LINKS] + index.backlinks(path, kind)[:_MOST_LINKS]


def below_successors(found: list[Found], filters: Filters, limit: int) -> list[Found]:
    """Return the best `limit`, with retired pages lowered and superseded ones after successors."""
    order = _SuccessorOrder(found, filters)
    for item in found:
        if item.key not in order.placed:
            order.place(item, ())
    return ordered(list(order.placed.values()))[:limit]


class _SuccessorOrder:
    """Hands each superseded page's score on to the pages that replace it."""

    def __init__(self, found: list[Found], filters: Filters) -> None:
        self.placed: dict[tuple[str, str], Found] = {}
        self._filters = filters
        self._known = {item.key: item for item in found}
        self._earned = {item.key: item.score for item in found}  # before any lowering

    def place(self, item: Found, chain: tuple[str, ...]) -> None:
        """Give the page its final score. `chain` is the superseded pages that led to it."""
        cards = item.index.successors(item.card["path"])
        if cards and item.card["is_current"]:
            item.status = "superseded"
        if cards or not item.card["is_current"]:
            item.score = min(item.score, self._earned[item.key] * _RETIRED_SHARE)
        for card in cards:
            is_new = card["path"] not in chain and len(chain) < _LONGEST_CHAIN
            if is_new and allowed_card(item.index, card["path"], self._filters):
                self._place_above(card, item, chain)
        self.placed[item.key] = item

    def _place_above(self, card: Card, item: Found, chain: tuple[str, ...]) -> None:
        path, key = item.card["path"], (item.index.file, card["path"])
        successor = self._known.setdefault(key, Found(item.index, card, 0))
        successor.via = "" if successor.match else f"supersedes {path}"
        earned = self._earned
        if key not in self.placed or earned[item.key] > earned[key]:
            successor.score = earned[key] = max(earned.get(key, 0), earned[item.key])
            self.place(successor, (*chain, path))
        item.score = min(item.score, successor.score * 0.99)

"""A tree of topics, pages and sections that fits a budget of tokens."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from kbgit.base.errors import UsageError
from kbgit.base.tokens import count_tokens
from kbgit.base.verdicts import remark_of
from kbgit.base.wrapper import defuse, one_line, tier_of, wrap
from kbgit.features.query.search import Preset, card_states, open_searcher
from kbgit.features.query.search_results import disputed_label, labels
from kbgit.index.filters import Filters
from kbgit.inject.recall_vault import PERSONAL
from kbgit.rank.card import Card
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import counted

_LEAST_BUDGET = 100
_MATCHES = Preset(60, linked=True, embeddings=False, rerank=False)
_SECTIONS_PER_PAGE = 8


@dataclass(frozen=True)
class MappedPage:
    path: str
    title: str
    type: str
    tier: str
    state: str
    sections: tuple[str, ...]


@dataclass(frozen=True)
class Topic:
    name: str
    size: int  # its pages, listed or not
    pages: tuple[MappedPage, ...]


@dataclass(frozen=True)
class VaultMap:
    text: str
    topics: tuple[Topic, ...]
    tokens: int  # of `to_context_string()`
    left_out: int  # pages

    def to_context_string(self) -> str:
        return wrap(self.text)


def map_vault(ws: Workspace, query: str = "", *, budget: int = 2000) -> VaultMap:
    """The whole vault, or the part around `query`. Sections give way first, then pages."""
    if budget < _LEAST_BUDGET:
        raise UsageError(f"a budget of {budget} tokens is too small", "give 100 or more")
    with open_searcher(ws) as searcher:
        if query.strip():
            _, found = searcher.find(query, Filters(), _MATCHES)
            cards = [(item.card, item.index is searcher.personal) for item in found]
        else:
            cards = [(c, i is searcher.personal) for i in searcher.indexes for c in i.cards("")]
            cards.sort(key=lambda pair: pair[0]["updated"], reverse=True)
            cards.sort(key=lambda pair: (not pair[0]["is_current"], not pair[0]["pinned"]))
    groups = _group(cards)
    if not query.strip():
        groups = dict(sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])))
    # A state only lengthens a line, so the pages that fit without one are all that need one.
    own = {card["path"]: card for card, is_personal in cards if not is_personal}
    listed = (page.path for topic in _fit(groups, budget, {}).topics for page in topic.pages)
    return _fit(groups, budget, card_states(ws, [own[path] for path in listed if path in own]))


def _group(cards: list[tuple[Card, bool]]) -> dict[str, list[Card]]:
    """Each page under its most used tag, a `domain/` tag if it has one; or else under its type."""
    uses = Counter(tag for card, _ in cards for tag in card["tags"])
    groups: dict[str, list[Card]] = {}
    for card, is_personal in cards:
        tags = sorted(card["tags"], key=lambda t: (not t.startswith("domain/"), -uses[t], t))
        topic = one_line(tags[0] if tags else card["type"] or "other", 60)
        groups.setdefault(f"{PERSONAL}: {topic}" if is_personal else topic, []).append(card)
    return groups


class _Room:
    def __init__(self, tokens: int) -> None:
        self.tokens = tokens

    def take(self, line: str, keep: int = 0) -> bool:
        cost = count_tokens(defuse(line) + "\n")
        if cost > self.tokens - keep:
            return False
        self.tokens -= cost
        return True


def _fit(groups: dict[str, list[Card]], budget: int, states: dict[str, str]) -> VaultMap:
    """Return as much of the map as the budget allows: topics, then pages, then sections."""
    total = sum(map(len, groups.values()))
    room = _Room(budget - count_tokens(wrap(_footer(total, len(groups)))))
    listed = _pages_that_fit(groups, room, states)
    lines, topics = [], []
    for name, cards in listed.items():
        lines.append(_topic_line(name, len(groups[name])))
        pages = []
        for card in cards:
            page = _mapped_page(card, _state(states, name, card), room)
            lines.append(_page_line(name, card, page.state))
            lines += [f"    # {heading}" for heading in page.sections]
            pages.append(page)
        topics.append(Topic(name, len(groups[name]), tuple(pages)))
    left_out = total - sum(map(len, listed.values()))
    if left_out:
        lines.append(_footer(left_out, len(groups) - len(listed)))
    text = defuse("\n".join(lines)) or "No pages."
    return VaultMap(text, tuple(topics), count_tokens(wrap(text)), left_out)


def _pages_that_fit(
    groups: dict[str, list[Card]], room: _Room, states: dict[str, str]
) -> dict[str, list[Card]]:
    for_pages = room.tokens // 2
    listed: dict[str, list[Card]] = {
        name: [] for name in groups if room.take(_topic_line(name, len(groups[name])), for_pages)
    }
    # Topics take turns, so that a large one cannot crowd out the rest.
    turns = zip_longest(*([(name, card) for card in groups[name]] for name in listed))
    for name, card in (entry for turn in turns for entry in turn if entry):
        if not room.take(_page_line(name, card, _state(states, name, card))):
            break
        listed[name].append(card)
    return listed


def _mapped_page(card: Card, state: str, room: _Room) -> MappedPage:
    """Return the page with as many of its sections as there is room for."""
    headings = [one_line(h, 60) for h in card["headings"] if h != card["title"]]
    sections = tuple(h for h in headings[:_SECTIONS_PER_PAGE] if room.take(f"    # {h}"))
    path = card["path"]
    return MappedPage(path, card["title"], card["type"], tier_of(path), state, sections)


def _state(states: dict[str, str], topic: str, card: Card) -> str:
    if topic.startswith(f"{PERSONAL}: "):
        return "unanchored"
    return states.get(card["path"], "")


def _topic_line(name: str, size: int) -> str:
    return f"{name} ({size})"


def _page_line(topic: str, card: Card, state: str) -> str:
    kind = "" if card["type"] == topic else card["type"]
    standing = (card["status"], disputed_label(card["disputed"]), remark_of(state))
    remarks = labels(kind, *standing, tier_of(card["path"]))
    title = "" if card["title"] == card["name"] else f": {one_line(card['title'], 100)}"
    return f"  {one_line(card['name'])}{title}{remarks} [{state}]"


def _footer(pages: int, topics: int) -> str:
    more = f" and {counted(topics, 'topic')}" if topics else ""
    return f"Left out: {counted(pages, 'page')}{more}. Narrow it with `kb map QUERY`."

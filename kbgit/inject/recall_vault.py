"""Reads pages to inject from the vaults' indexes: which of them hold now, and what to quote."""

import os

from kbgit.base.paths import Places
from kbgit.base.wrapper import one_line
from kbgit.inject.recall_edits import catch_up, is_ready, is_saved_after, seen_at
from kbgit.inject.recall_links import is_only_links, linked_names
from kbgit.rank import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection

    from kbgit.rank import ranking
    from kbgit.rank.card import Card, Passage, Recalled

PROJECT, PERSONAL = "project", "personal"
# The project wins a close call.
PERSONAL_SHARE = 0.9

_FALSE_BELIEF = "false-belief"
_MOST_SUCCESSORS = 20
_EXCERPT_SIZE = 1200
_WAIT_SECONDS = 0.05


class OpenVault:
    """A vault with its index open."""

    __slots__ = ("db", "label", "places")

    def __init__(self, places: Places, label: str) -> None:
        self.places = places
        self.label = label
        self.db = store.connect(store.index_file(places), _WAIT_SECONDS)
        # Few parts of the file are read twice, and fresh memory for each would cost more.
        self.db.execute("PRAGMA cache_size = 12")
        self.db.execute("BEGIN")  # Another process's write, seen halfway, would look like damage.

    def offers(self, card: "Card") -> bool:
        """Return True if the page may be given to an agent: current, allowed and still on disk."""
        return (
            card["is_current"]
            and card["injectable"]
            and not store.successors(self.db, card["path"])
            and os.path.isfile(os.path.join(self.places.vault, card["path"]))
        )

    def recalled(self, card: "Card", passages: "list[Passage]", best: int = 0) -> "Recalled":
        """Return the page with an excerpt around passage number `best`."""
        heading = passages[best]["heading"] if passages else ""
        text = excerpt(passages, best)
        if card["type"] == _FALSE_BELIEF:
            from kbgit.inject.beliefs import correction

            heading, text = "", correction(passages, _EXCERPT_SIZE)
        names = [*linked_names(f"{text} {card['summary']}"), *card["rivals"]]
        found = (store.keyed_cards(self.db, store.FILE, name) for name in names)
        return {
            **card,
            "score": 0.0,
            "sure": True,
            "heading": heading,
            "excerpt": text,
            "linked": {name: cards[0] for name, cards in zip(names, found, strict=True) if cards},
            "matched": 0,
            "vault": self.label,
        }

    def successors(self, card: "Card") -> "list[Card]":
        """Return the current pages that replace this one, however many steps later."""
        reached, waiting = {card["path"]: card}, [card]
        while waiting and len(reached) < _MOST_SUCCESSORS:
            later = store.successors(self.db, waiting.pop()["path"])
            waiting += [each for each in later if each["path"] not in reached]
            reached.update({each["path"]: each for each in later})
        return [*filter(self.offers, reached.values())]

    def current_versions(self, card: "Card") -> "list[Card]":
        """Return the page itself if it may be given, or else the pages that replace it."""
        if self.offers(card):
            return [card]
        return self.successors(card)

    def opening(self, card: "Card") -> "Recalled":
        """Return the page with an excerpt from its start."""
        return self.recalled(
            card, store.passages(self.db, store.parts_of(self.db, card["path"])[0])
        )

    def matched(
        self, match: "ranking.Match", query: "ranking.Query", sure: bool
    ) -> "list[Recalled]":
        """Return the page that matched or, if it is superseded, the pages that hold now."""
        if self.offers(card := match.card()):
            pages = [self._at_match(card, match, query, sure)]
        else:
            pages = [*map(self.opening, self.successors(card))]
        for page in pages:
            page["score"] = match.score
            if self.label == PERSONAL:
                page["score"] *= PERSONAL_SHARE
            page["sure"] = sure
            page["matched"] = len(query.weights.keys() & f"{match.title} {match.body}".split())
        return pages

    def _at_match(
        self, card: "Card", match: "ranking.Match", query: "ranking.Query", sure: bool
    ) -> "Recalled":
        passages, best = match.passages(), match.best_passage(query)
        page = self.recalled(card, passages, best)
        if card["type"] == _FALSE_BELIEF:
            return page  # The line that matched may be the guess.
        properties, *lines = match.body.split("\n")
        about = query.weights.keys() & f"{match.title} {properties}".split()
        # A doubtful page gets one line, which should be the one that the prompt is about.
        if not sure and lines and (query.weights.keys() & lines[best].split()) - about:
            page["summary"] = one_line(passages[best]["text"].lstrip("-* "), 240) or card["summary"]
        return page


def is_overridden(project: "Connection", card: "Card", own: "Connection") -> bool:
    """Return True if the project has a current page with this personal page's name or title."""
    if project is own:
        return False
    sql = "SELECT kind, key FROM keys WHERE page = (SELECT id FROM pages WHERE path = ?)"
    names = own.execute(f"{sql} AND kind IN (?, ?)", (card["path"], store.FILE, store.NAME))
    namesakes = (page for kind, key in names for page in store.keyed_cards(project, kind, key))
    return any(page["is_current"] for page in namesakes)


def excerpt(passages: "list[Passage]", best: int, size: int = _EXCERPT_SIZE) -> str:
    """Return the best passage, with as many of its section's other passages as fit."""
    if not passages:
        return ""
    texts = [passage["text"] for passage in passages]
    first = last = best
    room = size - len(texts[best])
    if room < 0:
        return texts[best][: size - 1].rstrip() + "…"

    def fits(at: int) -> bool:
        if not 0 <= at < len(texts) or len(texts[at]) >= room:
            return False
        return passages[at]["heading"] == passages[best]["heading"]

    while fits(last + 1) or fits(first - 1):
        if fits(last + 1):
            last += 1
            room -= len(texts[last]) + 1
        if fits(first - 1):
            first -= 1
            room -= len(texts[first]) + 1
    return "\n".join([text for text in texts[first : last + 1] if text and not is_only_links(text)])


def read_pages(
    places: Places, personal: Places | None, choose: "Callable[[list[OpenVault]], list[Recalled]]"
) -> "list[Recalled]":
    """Return what `choose` picks from the vaults, once the index has caught up with hand edits."""
    vaults = {PROJECT: places}
    if personal and personal.id != places.id:
        vaults[PERSONAL] = personal
    # Taken before the index is read, since another process may catch up at any moment.
    seen = {label: seen_at(vault) for label, vault in vaults.items()}
    found = _choose_from(vaults, choose)
    has_changed = False
    for label, vault in vaults.items():
        paths = [path for page in found if page["vault"] == label for path in _files_behind(page)]
        if is_ready(vault) and catch_up(vault, ["wiki", *paths]):
            has_changed = True
    if has_changed:
        seen = {label: seen_at(vault) for label, vault in vaults.items()}
        found = _choose_from(vaults, choose)
    # Better nothing than words that a person has since corrected.
    return [
        page for page in found if not _is_edited(vaults[page["vault"]], page, seen[page["vault"]])
    ]


def _files_behind(page: "Recalled") -> list[str]:
    return [page["path"], *page["rests_on"]]


def _is_edited(places: Places, page: "Recalled", since: int) -> bool:
    return any(is_saved_after(places, path, since) for path in _files_behind(page))


def _choose_from(
    vaults: dict[str, Places], choose: "Callable[[list[OpenVault]], list[Recalled]]"
) -> "list[Recalled]":
    opened = []
    try:
        for label, places in vaults.items():
            try:
                opened.append(OpenVault(places, label))
            except (*store.DAMAGE, OSError) as error:
                _discard_if_damaged(places, error)
        return choose(opened)
    except store.DAMAGE as error:
        for vault in opened:
            _discard_if_damaged(vault.places, error)
        return []
    finally:
        for vault in opened:
            vault.db.close()


def _discard_if_damaged(places: Places, error: BaseException) -> None:
    """Delete a damaged index, so that the worker builds another."""
    try:
        if not store.is_unavailable(error):
            store.discard(store.index_file(places))
    except OSError:
        pass

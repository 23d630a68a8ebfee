"""Finds the pages that bear on an action: by their `commands`, `applies_to` and `refs`."""

from kbgit.inject.memory import Memory
from kbgit.inject.recall_vault import PROJECT, OpenVault, is_overridden, read_pages
from kbgit.inject.triggers import Action, commands_run, patterns_touched
from kbgit.rank import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kbgit.rank.card import Card, Recalled

# Beyond this many, only guards are still looked for.
_PAGES_TRIED = 40


class Bearing:
    """How a page bears on an action."""

    __slots__ = ("is_change", "subject", "trigger")

    def __init__(self, trigger: str, subject: str, is_change: bool) -> None:
        self.trigger = trigger  # `commands`, `applies_to` or `refs`
        self.subject = subject  # the page's own command, or the file's path
        self.is_change = is_change  # False for a read


def pages_on(memory: Memory, action: Action) -> "list[tuple[Recalled, Bearing]]":
    """Return the current pages on the action, each once, the most particular first."""
    bearings: dict[tuple[str, str], Bearing] = {}

    def choose(opened: list[OpenVault]) -> "list[Recalled]":
        bearings.clear()
        pages: list[Recalled] = []
        for vault in opened:
            has_code = vault.label == PROJECT and memory.checkout is not None
            for card, bearing in _candidates(vault, action, has_code):
                key = (vault.label, card["path"])
                if key in bearings or (len(pages) >= _PAGES_TRIED and not card["guard"]):
                    continue
                if bearing.trigger != "commands" and memory.checker.is_foreign(card):
                    continue  # It means another repository's file of that path.
                if vault.offers(card) and not is_overridden(opened[0].db, card, vault.db):
                    bearings[key] = bearing
                    pages.append(vault.opening(card))
        return pages

    pages = read_pages(memory.places, memory.personal, choose)
    pages.sort(key=lambda page: page["generated"])  # They only retell the code.
    return [(page, bearings[page["vault"], page["path"]]) for page in pages]


def _candidates(
    vault: OpenVault, action: Action, has_code: bool
) -> "Iterator[tuple[Card, Bearing]]":
    """Yield the pages on the action's commands, those that govern its files, then the others."""
    for command in commands_run(vault.places, action):
        for card in store.keyed_cards(vault.db, store.TRIGGER_KINDS["commands"], command):
            yield card, Bearing("commands", command, is_change=True)
    scoped = [
        card
        for pattern in patterns_touched(vault.places, action)
        for card in store.keyed_cards(vault.db, store.TRIGGER_KINDS["applies_to"], pattern)
    ]
    for path in action.paths:
        for card in _covering(scoped, path):
            yield card, Bearing("applies_to", path, path in action.written)
    if has_code:
        for path in action.paths:
            for card in store.anchored_cards(vault.db, path):
                yield card, Bearing("refs", path, path in action.written)


def _covering(cards: "list[Card]", path: str) -> "list[Card]":
    """Return the cards whose patterns, with their exceptions, cover the path."""
    if not cards:
        return []
    from kbgit.base.globs import covers

    return [card for card in cards if covers(card["applies_to"], path)]

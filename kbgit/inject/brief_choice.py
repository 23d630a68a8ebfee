"""Chooses the brief's pages: pinned ones, then those nearest the work, then the best ranked."""

import os

from kbgit.base.files import read_bytes
from kbgit.base.paths import Checkout, Places
from kbgit.base.verdicts import Checker
from kbgit.inject.brief_cache import entries_near, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kbgit.inject.brief_cache import BriefData, Entry
    from kbgit.inject.brief_changes import Changes
    from kbgit.inject.inject_text import AnyCard

# A page about a changed file beats any that only shares a folder with the work.
_SAME_FILE = 100
_RELIABLE = ("fresh", "unanchored")


class Shelf:
    """One vault's part in a brief."""

    __slots__ = ("changes", "checker", "checkout", "data", "label", "places", "rival", "states")

    def __init__(
        self,
        places: Places,
        data: "BriefData",
        checkout: Checkout | None,
        label: str,
        changes: "Changes | None",
    ) -> None:
        self.places = places
        self.data = data
        self.checkout = checkout
        self.checker = Checker(places, checkout)
        self.label = label
        self.changes = changes  # if git has been asked already
        self.rival = b""  # the project's page names, which win over a personal page's
        self.states: dict[str, str] = {}  # by path

    def yield_to(self, project: "Shelf") -> None:
        self.rival = read_bytes(project.places.in_cache("brief", "names")) or b""

    def cards(self, packed: list[bytes]) -> "Iterator[AnyCard]":
        for data in packed:
            card = unpack(data, self.label)
            if not (self.rival and any(name in self.rival for name in name_keys(card))):
                yield card


def name_keys(card: "AnyCard") -> list[bytes]:
    return [f"\n{card[key].casefold()}\n".encode("utf-8", "replace") for key in ("name", "title")]


def state_of(shelves: list[Shelf], card: "AnyCard") -> str:
    """A personal page describes no code that is here."""
    shelf = shelves[0]
    if card["vault"] != shelf.label:
        return "unanchored"
    if card["path"] not in shelf.states:
        shelf.states[card["path"]] = shelf.checker.state(card)
    return shelf.states[card["path"]]


def candidates(shelf: Shelf, cwd: str) -> "list[tuple[Entry, str]]":
    """The shelf's entries, best first, each with the reason for its place."""
    found = {entry[0]: (0, entry, "among the best ranked") for entry in shelf.data["top"]}
    if shelf.checkout and shelf.data["near"]:
        wanted = _places_of_work(shelf.checkout, shelf.changes, cwd)
        for path, entries in entries_near(shelf.places, shelf.data["near"], [*wanted]).items():
            nearness, reason = wanted[path]
            for entry in entries:
                if nearness > found.get(entry[0], (0,))[0]:
                    found[entry[0]] = (nearness, entry, reason)
    ranked = sorted(found.values(), key=lambda item: (not item[1][2], -item[0], item[1][0]))
    return [(entry, "pinned" if entry[2] else reason) for _, entry, reason in ranked]


def _places_of_work(
    checkout: Checkout, changes: "Changes | None", cwd: str
) -> dict[str, tuple[int, str]]:
    """Code paths near the work: the deeper, the nearer."""
    from kbgit.inject.brief_changes import Changes

    wanted = {}
    for file in (changes or Changes(checkout)).files():
        for folder in ancestors(file)[:-1]:
            wanted[folder] = (2 * folder.count("/") + 1, f"about {folder}/, where the branch works")
        wanted[file] = (_SAME_FILE, f"about {file}, which the branch changes")
    here = os.path.relpath(os.path.realpath(cwd), checkout.root).replace(os.sep, "/")
    for folder in ancestors(here) if here != "." else ():
        # What is in the working folder itself beats a mere neighbour of a changed file.
        nearness = _SAME_FILE // 2 if folder == here else 2 * folder.count("/") + 2
        wanted[folder] = (nearness, f"about {folder}/, where the session works")
    return wanted


def ancestors(path: str) -> list[str]:
    """`a/b/c` gives `a`, `a/b` and `a/b/c`."""
    parts = path.split("/")[:20]
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def is_reliable(card: "AnyCard", state: str) -> bool:
    """Whether the page may be stated as a rule."""
    return state in _RELIABLE or bool(card["pinned"])

"""Chooses the brief's pages: pinned ones, then those nearest the work, then the best ranked."""

import os

from kbgit.base import local_files
from kbgit.base.files import read_bytes
from kbgit.base.paths import Checkout, Places
from kbgit.base.verdicts import Checker
from kbgit.inject.brief_cache import ONLY_IN, entries_near, unpack
from kbgit.inject.client_files import LoadedText

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from kbgit.inject.brief_cache import BriefData, Entry
    from kbgit.inject.brief_changes import Changes
    from kbgit.inject.inject_text import AnyCard, Injection
    from kbgit.inject.session import Session

# A page about a changed file beats any that only shares a folder with the work.
_SAME_FILE = 100
# A page whose code merely changed probably still holds, so it keeps its place, with a label.
_RELIABLE = ("fresh", "unanchored", "changed", "stale")


class VaultBrief:
    """One vault's part in a brief."""

    __slots__ = (
        "changes",
        "checker",
        "checkout",
        "data",
        "has_only_own_pages",
        "label",
        "places",
        "project_names",
    )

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
        self.has_only_own_pages = not any(
            self.checker.is_foreign({"repositories": marks}) for marks in data["repositories"]
        )
        self.label = label
        self.changes = changes  # if git has been asked already
        self.project_names = b""  # the project's page names, which win over a personal page's

    def yield_to(self, project: "VaultBrief") -> None:
        """Leave out the pages that have the name or title of one in the project."""
        self.project_names = read_bytes(project.places.in_cache(local_files.BRIEF, "names")) or b""

    def cards(self, packed: list[bytes]) -> "Iterator[AnyCard]":
        """Yield the unpacked cards, except those that a project page overrides."""
        for data in packed:
            card = unpack(data, self.label)
            if self.project_names and any(name in self.project_names for name in name_keys(card)):
                continue
            yield {**card, "pack": self.data["pack_of"].get(card["path"], "")}


def name_keys(card: "AnyCard") -> list[bytes]:
    """Return the page's name and title as they are listed in the `names` cache."""
    return [f"\n{card[key].casefold()}\n".encode("utf-8", "replace") for key in ("name", "title")]


class Chooser:
    """What one brief draws on, and which pages it has dealt with so far."""

    __slots__ = ("_candidates", "_cwd", "_loaded", "_session", "_states", "placed", "vaults")

    def __init__(
        self, vaults: list[VaultBrief], cwd: str, session: "Session", client_files: list[str]
    ) -> None:
        self.vaults = vaults
        # The pages that the agent has, by vault and path, and whether each is pinned.
        self.placed: dict[tuple[str, str], bool] = {}
        self._cwd = cwd
        self._session = session
        self._loaded = LoadedText(client_files)
        self._candidates: dict[str, list[Candidate]] = {}
        self._states: dict[str, str] = {}

    def candidates(self, vault: VaultBrief) -> "list[Candidate]":
        if vault.label not in self._candidates:
            self._candidates[vault.label] = _candidates(vault, self._cwd)
        return self._candidates[vault.label]

    def state(self, card: "AnyCard") -> str:
        """Return the freshness of a page. A personal page describes no code that is here."""
        vault = self.vaults[0]
        if card["vault"] != vault.label:
            return "unanchored"
        if card["path"] not in self._states:
            self._states[card["path"]] = vault.checker.state(card)
        return self._states[card["path"]]

    def place(self, card: "AnyCard") -> None:
        self.placed[card["vault"], card["path"]] = bool(card["pinned"])

    def is_known(self, out: "Injection", card: "AnyCard") -> bool:
        """Return True if the agent has the page already, and record in `out` how it came."""
        if (card["vault"], card["path"]) in self.placed:
            return True
        if "summary" in card and self._session.has_seen(card):
            out.withheld.append((card, "already in this context"))
        elif self._client_has(card):
            out.withheld.append((card, "the client loads it from its own instruction files"))
        else:
            return False
        self.place(card)
        return True

    def _client_has(self, card: "AnyCard") -> bool:
        # The client's copy carries no warning, so a page in doubt is still given.
        if not self._loaded.says(card.get("summary") or card["title"]) or card["disputed"]:
            return False
        return self.state(card) in _RELIABLE


class Candidate:
    """A page that may get a place in the brief. The cache stores it as a plain tuple."""

    __slots__ = ("group", "nearness", "packed_card", "pinned", "rank", "reason")

    def __init__(self, entry: "Entry", nearness: int, reason: str) -> None:
        self.rank, self.group, self.pinned, self.packed_card = entry
        self.nearness = nearness
        self.reason = reason
        if self.pinned:
            self.reason = "pinned"


def _candidates(vault: VaultBrief, cwd: str) -> list[Candidate]:
    """Return the vault's candidates: pinned ones, then the nearest, then the best ranked."""
    offered = [Candidate(entry, 0, "among the best ranked") for entry in vault.data["top"]]
    if vault.checkout and vault.data["near"]:
        wanted = _places_of_work(vault.checkout, vault.changes, cwd)
        for path, entries in entries_near(vault.places, vault.data["near"], [*wanted]).items():
            offered += [Candidate(entry, *wanted[path]) for entry in entries]
    if not vault.has_only_own_pages:
        offered = [each for each in offered if each.pinned or not _is_elsewhere(vault, each)]
    offered.sort(key=lambda each: (not each.pinned, -each.nearness, each.rank))
    nearest: dict[bytes, Candidate] = {}
    for candidate in offered:
        nearest.setdefault(candidate.rank, candidate)
    return list(nearest.values())


def _is_elsewhere(vault: VaultBrief, candidate: Candidate) -> bool:
    """Return True if the page is about another repository's files."""
    card = unpack(candidate.packed_card, vault.label)
    return bool(card["refs"] or card["applies_to"]) and vault.checker.is_foreign(card)


def _places_of_work(
    checkout: Checkout, changes: "Changes | None", cwd: str
) -> dict[str, tuple[int, str]]:
    """Return the code paths near the work, each with its nearness and the reason."""
    from kbgit.inject.brief_changes import Changes

    wanted = {}
    for file in (changes or Changes(checkout)).files():
        for folder in ancestors(file)[:-1]:
            wanted[folder] = (2 * folder.count("/") + 1, f"about {folder}/, where the branch works")
        wanted[file] = (_SAME_FILE, f"about {file}, which the branch changes")
    here = os.path.relpath(os.path.realpath(cwd), checkout.root).replace(os.sep, "/")
    if here == ".":
        return wanted
    for folder in ancestors(here):
        nearness = 2 * folder.count("/") + 2
        if folder == here:  # The working folder itself beats a mere neighbour of a changed file.
            nearness = _SAME_FILE // 2
        wanted[folder] = (nearness, f"about {folder}/, where the session works")
        wanted[ONLY_IN + folder] = (_SAME_FILE, f"holds in {folder}/, where the session works")
    return wanted


def ancestors(path: str) -> list[str]:
    """Return the path's folders and the path: `a`, `a/b` and `a/b/c` for `a/b/c`."""
    parts = path.split("/")[:20]
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def is_reliable(card: "AnyCard", state: str) -> bool:
    """Return True if the page may be stated as a rule."""
    return state in _RELIABLE or bool(card["pinned"])

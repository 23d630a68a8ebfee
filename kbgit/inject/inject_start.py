"""Gathers what a session's start is composed from, and sees that it is up to date."""

import os
import time

from kbgit.base.files import modified
from kbgit.base.paths import Places
from kbgit.inject.brief import compose
from kbgit.inject.brief_cache import is_outdated, load_brief, rebuild
from kbgit.inject.brief_choice import Shelf
from kbgit.inject.brief_notes import notices
from kbgit.inject.inject_text import Injection
from kbgit.inject.memory import Memory
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.brief_changes import Changes


def at_start(
    memory: Memory, session: Session, mode: str, mention_pending: bool, changes: "Changes | None"
) -> Injection:
    """The brief for a hook, which first has the caches rebuilt if they lag behind the vault."""
    shelves = shelves_of(memory, changes)
    remarks: list[str] = []
    on_hand = {shelf.places: shelf.data for shelf in shelves}
    if behind := [places for places in memory.vaults if is_outdated(places, on_hand.get(places))]:
        for places in behind:
            rebuild(places)
        shelves = shelves_of(memory, changes)
        if any(is_outdated(shelf.places, shelf.data) for shelf in shelves):
            remarks.append("These pages may lag behind the vault (`kb doctor`).")
        elif not on_hand:
            remarks.append("kb's caches were missing or damaged, and have been rebuilt.")
    out = brief_from(shelves, memory, session, mode, mention_pending, remarks)
    if edited := _edited_in_place(shelves, out):
        for places in edited:
            rebuild(places)
        shelves = shelves_of(memory, changes)
        out = brief_from(shelves, memory, session, mode, mention_pending, remarks)
    if shelves:
        shelves[0].checker.remember()
    return out


def brief_from(
    shelves: list[Shelf],
    memory: Memory,
    session: Session,
    mode: str,
    mention_pending: bool,
    remarks: list[str],
) -> Injection:
    if not shelves:
        out = Injection()
        out.add("kb could not read its memory for this session. `kb doctor` says why.")
        return out
    uncompiled = shelves[0].data["pending"] if mention_pending else None
    lines = [*notices(memory.places, uncompiled, session.id), *remarks]
    return compose(shelves, mode, memory.cwd, lines, session)


def shelves_of(memory: Memory, changes: "Changes | None" = None) -> list[Shelf]:
    shelves: list[Shelf] = []
    for places in memory.vaults:
        if (data := load_brief(places)) is None:
            break
        label = "personal" if shelves else memory.label
        shelves.append(Shelf(places, data, None if shelves else memory.checkout, label, changes))
    if len(shelves) > 1:
        shelves[1].yield_to(shelves[0])
    return shelves


def _edited_in_place(shelves: list[Shelf], out: Injection) -> set[Places]:
    """Saving over a page leaves no trace on its folder, so the chosen pages are looked at."""
    now = time.time_ns()
    return {
        shelf.places
        for shelf in shelves
        for card, _ in out.pages
        if card["vault"] == shelf.label
        and shelf.data["time"] < modified(os.path.join(shelf.places.vault, card["path"])) <= now
    }

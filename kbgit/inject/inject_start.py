"""Gathers what a session's start is composed from, and sees that it is up to date."""

import os
import time

from kbgit.base.files import modified
from kbgit.base.paths import Places
from kbgit.base.release_branches import saved_remarks
from kbgit.inject.brief import compose
from kbgit.inject.brief_cache import is_outdated, load_brief, rebuild
from kbgit.inject.brief_choice import Chooser, VaultBrief
from kbgit.inject.brief_notes import notices
from kbgit.inject.client_files import instruction_files
from kbgit.inject.inject_text import Injection
from kbgit.inject.last_session import await_last_session, last_session
from kbgit.inject.memory import Memory
from kbgit.inject.person_line import person_line
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.brief_changes import Changes

_PERSON_ARRIVES = ("startup", "resume", "clear")
_NEW_CONTEXT = ("startup", "clear")
_ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"


class Start:
    """A client's request for a brief."""

    __slots__ = ("agent", "mention_pending", "mode", "source")

    def __init__(self, agent: str, source: str, mode: str, mention_pending: bool) -> None:
        self.agent = agent
        self.source = source  # as the client names it, such as "clear"; empty for a sub-agent
        self.mode = mode
        self.mention_pending = mention_pending


def at_start(
    memory: Memory, session: Session, start: Start, changes: "Changes | None"
) -> Injection:
    """Return the brief for a hook. Caches that lag behind the vault are rebuilt first."""
    if start.source in _NEW_CONTEXT and memory.checkout and start.mode != "lazy":
        await_last_session(memory.places, session.id, was_cleared=start.source == "clear")
    if memory.checkout and saved_remarks(memory.places, memory.checkout) is None:
        rebuild(memory.places, memory.checkout.root)  # Only on a release branch.
    vaults, remarks = _current_briefs(memory, changes)
    out = brief_from(vaults, memory, session, start, remarks)
    if edited := _edited_in_place(vaults, out):
        for places in edited:
            rebuild(places)
        vaults = load_vault_briefs(memory, changes)
        out = brief_from(vaults, memory, session, start, remarks)
    if vaults:
        vaults[0].checker.save_hashes()
        if start.source in _PERSON_ARRIVES and os.environ.get(_ATTENDED) != "0":
            out.for_person = person_line(memory.places, vaults[0].data, out.missing_pins)
    return out


def _current_briefs(
    memory: Memory, changes: "Changes | None"
) -> tuple[list[VaultBrief], list[str]]:
    """Return the vaults' briefs, rebuilt if they are outdated, and what to say about that."""
    cached = load_vault_briefs(memory, changes)
    data = {vault.places: vault.data for vault in cached}
    outdated = [places for places in memory.vaults if is_outdated(places, data.get(places))]
    if not outdated:
        return cached, []
    for places in outdated:
        rebuild(places)
    vaults = load_vault_briefs(memory, changes)
    if any(is_outdated(vault.places, vault.data) for vault in vaults):
        return vaults, ["These pages may lag behind the vault (`kb doctor`)."]
    if not cached:
        return vaults, ["kb's caches were missing or damaged, and have been rebuilt."]
    return vaults, []


def brief_from(
    vaults: list[VaultBrief], memory: Memory, session: Session, start: Start, remarks: list[str]
) -> Injection:
    """Compose the brief from what is cached, and end it with kb's notices and `remarks`."""
    if not vaults:
        out = Injection()
        out.add("kb could not read its memory for this session. `kb doctor` says why.")
        out.for_person = "kb: memory could not be read (`kb doctor`)"
        return out
    uncompiled = vaults[0].data["pending"] if start.mention_pending else None
    lines = [*notices(memory.places, uncompiled, session.id), *remarks]
    root = memory.checkout.root if memory.checkout else memory.cwd
    chooser = Chooser(vaults, memory.cwd, session, instruction_files(start.agent, root, memory.cwd))
    stopped = ""
    if start.source in _NEW_CONTEXT and memory.checkout:
        stopped = last_session(memory.places, memory.checkout)
    return compose(chooser, start.mode, lines, stopped)


def load_vault_briefs(memory: Memory, changes: "Changes | None" = None) -> list[VaultBrief]:
    """Return the main vault's cached brief, then the personal vault's, as far as they load."""
    data = load_brief(memory.places)
    if data is None:
        return []
    main = VaultBrief(memory.places, data, memory.checkout, memory.label, changes)
    if memory.personal is None or (data := load_brief(memory.personal)) is None:
        return [main]
    personal = VaultBrief(memory.personal, data, None, "personal", changes)
    personal.yield_to(main)
    return [main, personal]


def _edited_in_place(vaults: list[VaultBrief], out: Injection) -> set[Places]:
    """Return the vaults in which a chosen or withheld page was saved since the cache was made.

    Saving over a page leaves no trace on its folder, so the vault's stamp misses it.
    """
    now = time.time_ns()
    return {
        vault.places
        for vault in vaults
        for card, _ in (*out.pages, *out.withheld)
        if card["vault"] == vault.label
        and vault.data["time"] < modified(os.path.join(vault.places.vault, card["path"])) <= now
    }

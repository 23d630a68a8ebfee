"""Finds where a pack is kept, and what is in it now."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import local_files, paths
from kbgit.base.errors import KbError, NotFound
from kbgit.features.packs.composing import compose, window_start
from kbgit.features.packs.digest import week
from kbgit.features.packs.entries import (
    MOST_ENTRIES,
    Entry,
    arrange,
    has_tag,
    in_turns,
    rank_of_card,
)
from kbgit.features.packs.preferences import preferences_in
from kbgit.features.packs.scope import KINDS, SECTIONS, Scope
from kbgit.features.packs.versions import Version, latest_versions
from kbgit.rank.card import Card
from kbgit.vault.index import open_index
from kbgit.vault.local_notes import whole_notes
from kbgit.vault.workspace import Workspace, enabled_vaults, open_workspace
from kbgit.wiki.snapshot import Snapshot, folder_snapshot, memory_snapshot

DIGEST = "digest"


@dataclass(frozen=True)
class Week:
    """The digest's entries, and each project's vault by the name that they use."""

    entries: list[Entry]
    vaults: dict[str, Workspace]
    commits: dict[str, str]
    since: str


def vault_holding(ws: Workspace, name: str, kind: str = "") -> Workspace:
    """Return the vault that the pack is kept in: the project's, or the personal one."""
    if "person" in (name, kind):
        return ws.require_personal()
    if kind or name in KINDS or not ws.personal or name in latest_versions(ws.head()):
        return ws
    if name in latest_versions(ws.personal.head()):
        return ws.personal
    return ws


def scopes_in(snapshot: Snapshot) -> dict[str, Scope]:
    """Return the scope of every pack that another may include: built, or built into kb."""
    built = {name: version.scope for name, version in latest_versions(snapshot).items()}
    return {**{kind: Scope(kind) for kind in KINDS if kind not in ("person", DIGEST)}, **built}


def scope_of(snapshot: Snapshot, name: str) -> Scope:
    scopes = scopes_in(snapshot)
    if name in scopes:
        return scopes[name]
    if name in KINDS:
        return Scope(name)
    raise NotFound(f"there is no pack named {name}", "`kb pack list` shows them")


def entries_now(
    ws: Workspace, snapshot: Snapshot, name: str, scope: Scope, edited: Collection[str] = ()
) -> list[Entry]:
    """Return the entries that the pack would have if it were built from `snapshot`.

    `edited` are pages of `snapshot` that the index has not seen.
    """
    # Plain git may have moved the vault. A compile, which names its pages, has seen to that.
    with open_index(ws, () if edited else None) as index:
        cards = index.cards()
    cards.sort(key=rank_of_card, reverse=True)
    entries = compose(
        snapshot,
        name,
        {**scopes_in(snapshot), name: scope},
        lambda wanted: {*_shortlist(cards, wanted), *edited},
    )
    if scope != Scope("person"):
        return entries
    stated = (list(preferences_in(*each)) for each in _vaults_by_project().items())
    return arrange([*entries, *in_turns(stated)], scope.kind)


def _shortlist(cards: list[Card], scope: Scope) -> Iterator[str]:
    """Yield the paths that may be in scope, judged from the index without parsing pages."""
    live = [
        c for c in cards if c["is_current"] and (not scope.tags or has_tag(c["tags"], scope.tags))
    ]
    for types in SECTIONS[scope.kind].values():
        found = [card["path"] for card in live if card["type"] in types]
        # An activity is looked for in the text, which a card does not hold.
        yield from found if scope.activity else found[:MOST_ENTRIES]


def digest_folder() -> Path:
    """Return the folder of the digest's versions. It spans projects, so it is in no vault."""
    return Path(paths.data_home(), local_files.DIGEST)


def digest_files() -> Snapshot:
    return folder_snapshot(digest_folder()) if digest_folder().is_dir() else memory_snapshot({})


def this_week(version: Version | None = None) -> Week:
    """Return the last seven days in all of the user's projects, or those of an earlier version."""
    since = version.since if version else window_start(DIGEST)
    vaults = _vaults_by_project()
    commits: dict[str, str] = {}
    weeks = []
    for project, vault in vaults.items():
        commit = version.commits.get(vault.places.id, "") if version else vault.store.head()
        commits[vault.places.id] = commit
        snapshot = vault.store.snapshot(commit)
        notes = whole_notes(vault.places, snapshot, since)
        entries = list(week(project, vault.store, snapshot, notes, since))
        if version:  # Action items are in no commit, so later ones have to be left out by name.
            entries = [e for e in entries if e.type != "action" or e.path in version.items]
        weeks.append(entries)
    return Week(_interleaved(weeks), vaults, commits, since)


def _interleaved(weeks: list[list[Entry]]) -> list[Entry]:
    """Let projects take turns in each section, so that a busy one cannot crowd out the others."""
    entries = []
    for types in SECTIONS[DIGEST].values():
        entries += in_turns([entry for entry in own if entry.type in types] for own in weeks)
    return arrange(entries, DIGEST)


def _vaults_by_project() -> dict[str, Workspace]:
    """Return each project's vault by its folder's name, made unique where two share one."""
    vaults: dict[str, Workspace] = {}
    for vault in _project_vaults():
        project = (vault.code_root or vault.vault).name
        if project in vaults:
            project += f"-{vault.places.id[:4]}"
        vaults[project] = vault
    return vaults


def _project_vaults() -> Iterator[Workspace]:
    for places in enabled_vaults():
        if paths.read_id(os.path.join(places.vault, ".git")) == places.id:
            try:
                vault = open_workspace(places.vault, places.vault)
            except KbError:
                continue  # One project of a newer format must not hide the others' week.
            if not vault.is_personal:
                yield vault

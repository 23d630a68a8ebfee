"""Moves a vault onto a rewritten history, and erases the old one wherever it was kept."""

import os
from collections.abc import Mapping
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, remove, remove_tree, write_atomic
from kbgit.base.paths import OWN_CONTEXT, cache_home, data_home
from kbgit.features.capture.remedies.remembering import without_forgotten
from kbgit.features.freshness.touched import copies_of
from kbgit.features.sync.remote import write_lines
from kbgit.privacy.forgetting import Forgetting, digest
from kbgit.store import transaction, worktree
from kbgit.store.backup import rebuild_backup
from kbgit.store.locking import paths_under
from kbgit.store.remote import TRACKING
from kbgit.store.rewrite import all_refs, purge
from kbgit.vault.caches.generated import remove_generated
from kbgit.vault.caches.refresh import refresh_caches
from kbgit.vault.local_notes import local_paths
from kbgit.vault.publish import run_after_commit_steps
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.note_parts import UNTITLED, retitled_path
from kbgit.wiki.page import page_name

LEASE = "lease"
_UNFINISHED = "unfinished-forget"


def check_can_rewrite(ws: Workspace) -> None:
    if ws.store.ref("refs/stash"):
        raise KbError(
            f"{ws.vault} has a git stash, which rewriting its history would lose",
            "pop or drop it with git there, then try again",
        )


def move_refs(ws: Workspace, forgetting: Forgetting, new: Mapping[str, str], head: str) -> None:
    """Point each ref at its `new` commit and the branch at `head`. Needs the lock."""
    store = ws.store
    # The text cannot be written down for a later run, so what needs it comes first.
    _scrub_state(ws, forgetting)
    _scrub_unsaved(ws, forgetting)
    if forgetting.texts or forgetting.paths:
        write_atomic(ws.places.in_state(local_files.FORGOT_AT), clock.now().encode(), durable=True)
    if ws.is_personal:
        _drop_projects_copies(forgetting)
    write_atomic(ws.places.in_state(local_files.SYNC, _UNFINISHED), b"", durable=True)
    commands = []
    for ref, old in all_refs(store).items():
        if ref == store.head_ref() or new.get(old, old) == old:
            continue
        if ref == TRACKING + ws.settings.text("branch"):
            write_lines(ws, LEASE, {old})
        if ref.startswith("refs/remotes/"):
            commands.append(f"delete {ref}\n")
        else:
            commands.append(f"update {ref} {new[old]}\n")
    store.git("update-ref", "--no-deref", "--stdin", stdin="".join(commands).encode())
    transaction.advance(store, store.head(), head)


def finish_erasing(ws: Workspace) -> None:
    """Delete the old objects, backup and caches. After a kill, the next call completes it."""
    marker = ws.places.in_state(local_files.SYNC, _UNFINISHED)
    if not os.path.exists(marker):
        return
    with transaction.locked(ws.store):
        purge(ws.store)
        worktree.dirty_paths(ws.store, refresh=True)  # Marks withheld files in the new index.
        rebuild_backup(ws.store, ws.places)
        # Deleted terms survive a vacuum of the search index, so it is built anew.
        remove_tree(ws.places.cache)
        remove_generated(ws.vault)
        for name in local_files.names_with_text(local_files.SHARED_CACHE):
            remove(os.path.join(cache_home(), name))
        remove(marker)
        refresh_caches(ws, None)
        run_after_commit_steps(ws)


def local_copies(ws: Workspace, forgetting: Forgetting) -> dict[Path, bytes | None]:
    """Return the files outside git that must change, each with its new content or None."""
    notes = _forgotten_notes(ws, forgetting)
    found: dict[Path, bytes | None] = dict.fromkeys(copies_of(ws.places, notes))
    for entry in (*_state_with_text(ws), *_kept_elsewhere(ws)):
        is_named_after_notes = local_files.holds(entry.name) == local_files.NOTE_TEXT
        for path in _plain_files(entry):
            if is_named_after_notes and notes & {path.stem, path.parent.name}:
                found[path] = None
            elif path not in found and (clean := _cleaned(ws, forgetting, path)) is not None:
                found[path] = clean
    return found


def _state_with_text(ws: Workspace) -> list[Path]:
    """Return the files and folders of the vault's state that can hold a user's words."""
    kinds = (local_files.TEXT, local_files.NOTE_TEXT)
    entries = Path(ws.places.state).iterdir()
    return [entry for entry in entries if local_files.holds(entry.name) in kinds]


def _plain_files(entry: Path) -> list[Path]:
    return [p for p in (entry, *paths_under(entry)) if p.is_file() and not p.is_symlink()]


def _cleaned(ws: Workspace, forgetting: Forgetting, path: Path) -> bytes | None:
    """Return the file without what is forgotten, or None if it holds none of that."""
    data = read_bytes(str(path)) or b""
    if str(path) == ws.places.in_state(local_files.REMEDIES):
        clean = without_forgotten(ws, forgetting)
    else:
        clean = forgetting.scrub("", data)
    return None if clean == data else clean


def _forgotten_notes(ws: Workspace, forgetting: Forgetting) -> set[str]:
    """Return the names of the sources that go, with those that they had before they had items."""
    known = (*ws.head().paths, *local_paths(ws.places))
    gone = [path for path in known if digest(path) in forgetting.paths]
    return {page_name(name) for path in gone for name in (path, retitled_path(path, UNTITLED))}


def _kept_elsewhere(ws: Workspace) -> list[Path]:
    """Return the state that vaults share, the user's own context, and Obsidian's copies."""
    names = local_files.names_with_text(local_files.SHARED_STATE)
    shared = [Path(data_home(), name) for name in names]
    obsidian = [ws.vault / ".trash", *ws.vault.glob(".obsidian/workspace*.json")]
    return [path for path in (*shared, ws.vault / OWN_CONTEXT, *obsidian) if path.exists()]


def _scrub_state(ws: Workspace, forgetting: Forgetting) -> None:
    for path, data in local_copies(ws, forgetting).items():
        if data is None:
            remove(str(path))
        else:
            write_atomic(str(path), data, durable=True)
    # The entries keep their own names, by which kb finds them. A file comes before its folder.
    for entry in _state_with_text(ws):
        for path in sorted(paths_under(entry), reverse=True):
            name = forgetting.rename(path.name)
            if name and name != path.name:
                os.replace(path, path.with_name(name))


def _scrub_unsaved(ws: Workspace, forgetting: Forgetting) -> None:
    """Clean the hand edits that are only on disk. Lint often holds one for this very secret."""
    for path in worktree.dirty_paths(ws.store, refresh=True):
        file = str(ws.vault / path)
        if not worktree.is_writable(ws.vault, path) or (data := read_bytes(file)) is None:
            continue
        new_path, clean = forgetting.new_path(path), forgetting.scrub(path, data)
        if new_path and (new_path, clean) != (path, data):
            write_atomic(str(ws.vault / new_path), clean, durable=True, mode=0o666)
        if new_path != path:
            remove(file)


def _drop_projects_copies(forgetting: Forgetting) -> None:
    """Delete the projects' caches that hold the text, as personal pages are shown in each."""
    for path in paths_under(Path(cache_home(), "vaults")):
        # A search index has only its own vault's pages.
        if path.is_file() and path.parent.name != local_files.SEARCH:
            data = read_bytes(str(path)) or b""
            if forgetting.scrub("", data) != data:
                remove(str(path))

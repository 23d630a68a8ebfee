"""Moves a vault onto a rewritten history, and erases the old one wherever it was kept."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.log import clear_log
from kbgit.base.paths import cache_home, data_home
from kbgit.features.capture.remedies.remembering import without_forgotten
from kbgit.features.freshness.touched import copies_of
from kbgit.features.sync.remote import write_lines
from kbgit.inject import remedies
from kbgit.privacy.forgetting import Forgetting, digest
from kbgit.store import transaction, worktree
from kbgit.store.backup import rebuild_backup
from kbgit.store.locking import paths_under
from kbgit.store.remote import TRACKING
from kbgit.store.rewrite import all_refs, purge
from kbgit.vault.caches import refresh_caches
from kbgit.vault.generated import remove_generated
from kbgit.vault.local_notes import local_paths
from kbgit.vault.publish import update_pack_blocks
from kbgit.vault.workspace import Workspace
from kbgit.wiki.note_parts import UNTITLED, retitled_path
from kbgit.wiki.page import page_name

LEASE = "lease"
_UNFINISHED = "unfinished-forget"
# These hold addresses on this machine, which a mask would break, and no word of the vault's.
_NOT_TEXT = (
    *("backup.", "sync", "location", "enabled", "agents", "calls", "inbox", "positions.db"),
    local_files.PACK_BLOCKS,
)
_NAMED_AFTER_NOTES = ("dialogue", "notes", "refused", "touched")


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
    if ws.is_personal:
        _drop_projects_copies(forgetting)
    write_atomic(ws.places.in_state("sync", _UNFINISHED), b"", durable=True)
    commands = []
    for ref, old in all_refs(store).items():
        if ref == store.head_ref() or new.get(old, old) == old:
            continue
        if ref == TRACKING + ws.settings.text("branch"):
            write_lines(ws, LEASE, {old})
        is_remote = ref.startswith("refs/remotes/")
        commands.append(f"delete {ref}\n" if is_remote else f"update {ref} {new[old]}\n")
    store.git("update-ref", "--no-deref", "--stdin", stdin="".join(commands).encode())
    transaction.advance(store, store.head(), head)


def finish_erasing(ws: Workspace) -> None:
    """Delete the old objects, backup and caches. After a kill, the next call completes it."""
    marker = ws.places.in_state("sync", _UNFINISHED)
    if not os.path.exists(marker):
        return
    with transaction.locked(ws.store):
        purge(ws.store)
        worktree.dirty_paths(ws.store, refresh=True)  # Marks withheld files in the new index.
        rebuild_backup(ws.store, ws.places)
        # Deleted terms survive a vacuum of the search index, so it is built anew.
        shutil.rmtree(ws.places.cache, ignore_errors=True)
        remove_generated(ws.vault)
        clear_log()
        remove(marker)
        refresh_caches(ws, None)
        update_pack_blocks(ws)


def local_copies(ws: Workspace, forgetting: Forgetting) -> dict[Path, bytes | None]:
    """Return the files outside git that must change, each with its new content or None."""
    notes = _forgotten_notes(ws, forgetting)
    found: dict[Path, bytes | None] = dict.fromkeys(copies_of(ws.places, notes))
    for top in (*Path(ws.places.state).iterdir(), *_kept_elsewhere(ws)):
        for path in () if top.name.startswith(_NOT_TEXT) else (top, *paths_under(top)):
            if not path.is_file() or path.is_symlink() or path in found:
                continue
            data = read_bytes(str(path)) or b""
            if top.name in _NAMED_AFTER_NOTES and notes & {path.stem, path.parent.name}:
                found[path] = None
            elif top.name == remedies.FILE:
                if (kept := without_forgotten(ws, forgetting)) != data:
                    found[path] = kept
            elif (clean := forgetting.scrub("", data)) != data:
                found[path] = clean
    return found


def _forgotten_notes(ws: Workspace, forgetting: Forgetting) -> set[str]:
    """Return the names of the sources that go, with those that they had before they had items."""
    known = (*ws.head().paths, *local_paths(ws.places))
    gone = [path for path in known if digest(path) in forgetting.paths]
    return {page_name(name) for path in gone for name in (path, retitled_path(path, UNTITLED))}


def _kept_elsewhere(ws: Workspace) -> list[Path]:
    """Return the digest's versions, and what Obsidian keeps of deleted and open pages."""
    obsidian = (ws.vault / ".trash", *ws.vault.glob(".obsidian/workspace*.json"))
    return [path for path in (Path(data_home(), "digest"), *obsidian) if path.exists()]


def _scrub_state(ws: Workspace, forgetting: Forgetting) -> None:
    for path, data in local_copies(ws, forgetting).items():
        if data is None:
            remove(str(path))
        else:
            write_atomic(str(path), data, durable=True)
    for path in sorted(paths_under(Path(ws.places.state)), reverse=True):
        is_text = not path.relative_to(ws.places.state).parts[0].startswith(_NOT_TEXT)
        if is_text and (name := forgetting.rename(path.name) or path.name) != path.name:
            os.replace(path, path.with_name(name))


def _scrub_unsaved(ws: Workspace, forgetting: Forgetting) -> None:
    """Hand edits that lint refused, often for holding the very secret, are only on disk."""
    for path in worktree.dirty_paths(ws.store, refresh=True):
        file = str(ws.vault / path)
        data = read_bytes(file) if worktree.is_writable(ws.vault, path) else None
        if data is None:
            continue
        new_path, clean = forgetting.new_path(path), forgetting.scrub(path, data)
        if new_path and (new_path, clean) != (path, data):
            write_atomic(str(ws.vault / new_path), clean, durable=True, mode=0o666)
        if new_path != path:
            remove(file)


def _drop_projects_copies(forgetting: Forgetting) -> None:
    """Personal pages are injected in every project, whose caches record what was shown."""
    for path in paths_under(Path(cache_home(), "vaults")):
        if path.is_file() and path.parent.name != "search":  # An index has one vault's pages.
            data = read_bytes(str(path)) or b""
            if forgetting.scrub("", data) != data:
                remove(str(path))

"""Copies of the edits that are not committed, kept beside the backup.

They are plain files and no git objects, since they may hold private passages. Secrets are masked.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, remove_tree, write_atomic
from kbgit.base.paths import Places
from kbgit.privacy.redact import redact
from kbgit.store import worktree
from kbgit.store.locking import exclusive
from kbgit.store.repository import Store
from kbgit.store.transaction import JOURNAL
from kbgit.store.withheld import withheld
from kbgit.wiki import limits
from kbgit.wiki.snapshot import hash_blob

_LIST = "list.json"


@dataclass(frozen=True)
class _Copy:
    name: str  # of the copy's file; "" if the edit deletes the file
    base: str  # the blob that the edit started from


def has_copies(places: Places) -> bool:
    return _folder(places).exists()


def save_copies(store: Store, places: Places) -> None:
    """Make the copies match the edits that are now on disk. It does not need the vault's lock."""
    folder = _folder(places)
    with exclusive(Path(places.in_state(local_files.UNSAVED_BACKUP_LOCK))):
        commit = store.head()
        edits = _typed_edits(store)
        # Files that a writer has yet to update, or that go with the whole vault, are no edits.
        if (store.git_dir / JOURNAL).exists() or store.head() != commit:
            return
        if not edits:
            remove_tree(folder)
            return
        head, bases = store.snapshot(commit), withheld(store) | worktree.diverged(store)
        copies = {
            path: _Copy(_write_copy(folder, data), bases.get(path, head.blob_id(path)))
            for path, data in edits.items()
        }
        if copies != _listed(folder):
            listing = json.dumps({path: asdict(copy) for path, copy in copies.items()})
            write_atomic(str(folder / _LIST), listing.encode(), durable=True)
        for name in set(os.listdir(folder)) - {_LIST, *(copy.name for copy in copies.values())}:
            remove(str(folder / name))


def restore_copies(store: Store, places: Places) -> list[str]:
    """Write the copies into a vault that has no files yet. Return the paths that were deleted.

    Each is recorded with the version that it started from, so it merges with later commits.
    """
    folder = _folder(places)
    head, copies = store.snapshot(), _listed(folder)
    bases = {}
    for path, copy in copies.items():
        data = read_bytes(str(folder / copy.name)) if copy.name else None
        if data is not None and worktree.write_if_absent(store.vault, path, data):
            bases[path] = copy.base
    worktree.set_diverged(store, bases)
    deleted = (path for path, copy in copies.items() if not copy.name)
    return [path for path in deleted if path in head and copies[path].base == head.blob_id(path)]


def drop_copies(places: Places) -> None:
    with exclusive(Path(places.in_state(local_files.UNSAVED_BACKUP_LOCK))):
        remove_tree(_folder(places))


def _typed_edits(store: Store) -> dict[str, bytes | None]:
    edits = {}
    for path in worktree.dirty_paths(store, refresh=False):
        if worktree.is_writable(store.vault, path) and redact(path) == path:
            data = worktree.read_typed(store.vault, path)
            if data is None or len(data) <= limits.FILE_BYTES:
                edits[path] = data
    return edits


def _write_copy(folder: Path, data: bytes | None) -> str:
    """Store `data` unless it is there already, and return the copy's name."""
    if data is None:
        return ""
    name = hash_blob(data)
    if not (folder / name).exists():
        if b"\0" not in data:
            text = redact(data.decode("utf-8", "surrogateescape"))
            data = text.encode("utf-8", "surrogateescape")
        write_atomic(str(folder / name), data, durable=True)
    return name


def _listed(folder: Path) -> dict[str, _Copy]:
    try:
        listing = json.loads(read_bytes(str(folder / _LIST)) or b"{}")
        return {path: _Copy(**fields) for path, fields in listing.items()}
    except (ValueError, TypeError, AttributeError):  # Damage here must not block a restore.
        return {}


def _folder(places: Places) -> Path:
    return Path(places.in_state(local_files.UNSAVED_BACKUP))

"""Makes edits that are not committed follow a commit's renames."""

import os
from collections.abc import Collection

from kbgit.base.files import write_atomic
from kbgit.store import worktree
from kbgit.store.repository import Store
from kbgit.wiki.relink import repair_links
from kbgit.wiki.snapshot import Edits, Snapshot


def follow_renames(store: Store, before: Snapshot, changed: Collection[str]) -> None:
    """Move each edited file to its new name, and retarget the links in edited files.

    `before` is the vault ahead of the commit that `changed` these paths. Needs the lock.
    """
    after = store.snapshot()
    if all(path in after for path in changed):
        return
    typed = _edited_files(store)
    if not typed:
        return
    from kbgit.vault.merging.renames import renames

    moves = renames(before, after)
    if not moves:
        return
    now_typed = dict(typed)
    for old, new in moves.items():
        if old in typed and new not in typed and worktree.is_writable(store.vault, new):
            _move_edit(store, old, new, before.blob_id(old))
            now_typed[new] = now_typed.pop(old)
    repaired = repair_links([before.with_edits(typed)], after.with_edits(now_typed), moves)
    _write_repairs(store, repaired, now_typed)


def _write_repairs(store: Store, repaired: Edits, typed: dict[str, bytes]) -> None:
    for path, data in repaired.items():
        # An editor may have saved since the file was read.
        if data and path in typed and worktree.read_typed(store.vault, path) == typed[path]:
            write_atomic(str(store.vault / path), data, durable=True, mode=0o666)


def _edited_files(store: Store) -> dict[str, bytes]:
    dirty = worktree.dirty_paths(store, refresh=False)
    plain_files = (path for path in dirty if worktree.is_writable(store.vault, path))
    return {path: data for path in plain_files if (data := worktree.read_typed(store.vault, path))}


def _move_edit(store: Store, old: str, new: str, base: str) -> None:
    """Move an edited file, and record the version that it started from so that it can merge."""
    bases = worktree.diverged(store)
    worktree.set_diverged(store, {**bases, new: bases.get(old, base)})
    os.replace(store.vault / old, store.vault / new)
    worktree.reset_index(store, store.snapshot(), [new])

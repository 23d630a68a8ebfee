"""A bare copy of the vault in the user's data folder: `git clean -ffdx` deletes the original."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from dulwich.errors import NotGitRepository
from dulwich.repo import Repo

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, remove_tree, write_atomic
from kbgit.base.paths import Places
from kbgit.store.locking import clear_stale_locks
from kbgit.store.repository import BRANCH, Store
from kbgit.store.unsaved import drop_copies, save_copies

# About 750 loose objects, or 128 MB of them, judged from 4 of git's 256 folders.
_SAMPLED_FOLDERS = ("17", "5a", "9c", "e3")
_MOST_SAMPLED_FILES = 12
_MOST_SAMPLED_BYTES = 2_000_000


def open_backup(places: Places) -> Store | None:
    """Return the backup, or None unless there is one that holds the branch."""
    folder = _folder(places)
    with suppress(KbError, NotGitRepository, ValueError, OSError, StopIteration):
        backup = Store(folder, folder)
        if backup.ref(BRANCH):
            return backup
    return None


def update_backup(store: Store, places: Places) -> None:
    """Copy the vault's branch and private refs to the backup, or rebuild it. Needs the lock."""
    backup = open_backup(places)
    try:
        if backup is None:
            raise KbError("there is no backup yet")
        clear_stale_locks(backup.git_dir)
        if not _copy_last_commit(store, backup):
            copy_refs(store, backup)
    except KbError:
        rebuild_backup(store, places)
    else:
        keep_packed(backup)


def rebuild_backup(store: Store, places: Places) -> None:
    """Replace the backup with one that holds only what the vault now reaches."""
    folder = _folder(places)
    fresh = folder.with_suffix(".new")
    remove_tree(fresh)
    fresh.mkdir(parents=True)
    Repo.init_bare(fresh, default_branch=b"kb/memory").close()
    copy_refs(store, Store(fresh, fresh))
    remove_tree(folder)
    os.replace(fresh, folder)
    drop_copies(places)
    save_copies(store, places)


def copy_refs(source: Store, target: Store) -> None:
    """Make the target's branch and private refs those of the source."""
    options = ("-q", "--prune", "--no-tags", "--update-shallow", "--update-head-ok")
    refs = (f"+{source.head_ref()}:{BRANCH}", "+refs/kb/*:refs/kb/*")
    fetch = ("-c", "protocol.file.allow=always", "-c", "core.fsync=committed", "fetch")
    # Git hides settings given in the environment from the side that it reads from.
    reader = shlex.join(["git", "-c", f"safe.directory={source.git_dir}", "upload-pack"])
    reading = ("--no-write-fetch-head", f"--upload-pack={reader}")
    target.git(*fetch, *options, *reading, str(source.git_dir), *refs)


def keep_packed(store: Store) -> None:
    """Pack the repository's loose objects, if they are many or large."""
    sizes = _sampled_sizes(store)
    if len(sizes) < _MOST_SAMPLED_FILES and sum(sizes) < _MOST_SAMPLED_BYTES:
        return
    # Each commit of a large vault has a tree of megabytes, and git would compare ten at a time.
    repack = ("repack", "-d", "-q", "--no-write-bitmap-index", "--window-memory=24m")
    # Geometric repacking rewrites only the small packs, so its cost does not grow.
    if store.git(*repack, "--geometric=2", check=False).returncode:
        store.git(*repack, check=False)  # git 2.31 lacks that option.


def _sampled_sizes(store: Store) -> list[int]:
    sizes = []
    for name in _SAMPLED_FOLDERS:
        # There may be no such folder, and plain git may be packing it just now.
        with suppress(FileNotFoundError):
            sizes += [file.stat().st_size for file in (store.git_dir / "objects" / name).iterdir()]
    return sizes


def _copy_last_commit(store: Store, backup: Store) -> bool:
    """Copy the commit that was just made, if the backup lacks only that. Return whether it did.

    This is the usual case, and needs no git process.
    """
    head, behind = store.head(), backup.ref(BRANCH)
    written = store.last_written
    if not written or written[-1].id.decode() != head or store.parents(head) != [behind]:
        return False
    if store.refs("refs/kb/") != backup.refs("refs/kb/"):
        return False
    for item in written:
        data = read_bytes(str(store.loose_file(item.id)))
        if data is None:  # It went into a pack.
            return False
        if not backup.loose_file(item.id).exists():
            write_atomic(str(backup.loose_file(item.id)), data, durable=True)
    return backup.swap_ref(BRANCH, behind, head)


def _folder(places: Places) -> Path:
    return Path(places.in_state(local_files.BACKUP))

"""Lets a command that only reads keep safe what it has seen, since `git clean` may come next."""

from contextlib import suppress

from kbgit.base.errors import KbError
from kbgit.store.backup import open_backup, update_backup
from kbgit.store.git_hook import drop_needless_hooks_path
from kbgit.store.repository import BRANCH
from kbgit.store.transaction import locked
from kbgit.store.unsaved import save_copies
from kbgit.vault.workspace import Workspace


def keep_what_is_seen(ws: Workspace) -> None:
    """Back up commits that plain git made, and copy the edits that are not committed."""
    # Reading must work on a read-only disk, and while git is at work in the vault.
    with suppress(OSError, KbError):
        drop_needless_hooks_path(ws.store.git_dir)
        backup = open_backup(ws.places)
        if backup and backup.ref(BRANCH) != ws.store.head():
            with locked(ws.store):
                update_backup(ws.store, ws.places)
    copy_hand_edits(ws)


def copy_hand_edits(ws: Workspace) -> None:
    """Copy the edits that are not committed. It takes no lock that a writer holds for long."""
    with suppress(OSError, KbError):
        save_copies(ws.store, ws.places)

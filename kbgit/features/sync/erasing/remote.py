"""Tells whether the remote still holds, or holds again, what was forgotten."""

from contextlib import suppress
from dataclasses import replace

from kbgit.base.errors import KbError
from kbgit.features.sync.erasing.erase import LEASE
from kbgit.features.sync.remote import read_lines
from kbgit.privacy.forgetting import digest, read_records
from kbgit.store.remote import Remote, branches, force_command
from kbgit.store.rewrite import commits
from kbgit.vault.workspace import Workspace

_LOOK_SECONDS = 5


def removal_command(ws: Workspace, remote: Remote) -> str:
    """Return what a person must run to take forgotten text off the remote, or "" if it has none."""
    store = ws.store
    if tip := store.ref(remote.tracking_ref):
        records = {**read_records(store.snapshot(tip)), **read_records(ws.head())}
        replaced = {old for record in records.values() for old in record.replaced}
        if not replaced or replaced.isdisjoint(map(digest, commits(store, tip))):
            return ""
        # Plain git fetched it, so this vault may hold the text too until a pull cleans it.
        return f"kb pull && {force_command(remote, tip)}"
    leases = read_lines(ws, LEASE)
    if not leases or _was_replaced(ws, remote):
        return ""
    return force_command(remote, min(leases))


def _was_replaced(ws: Workspace, remote: Remote) -> bool:
    """Ask the remote, since the forced push that a person runs leaves no trace in the vault."""
    with suppress(KbError):
        quietly = replace(remote, unattended=True, timeout=_LOOK_SECONDS)
        tip = branches(quietly).get(remote.branch)
        if tip in commits(ws.store, "HEAD"):
            ws.store.git("update-ref", remote.tracking_ref, str(tip), check=False)
            return True
        return tip is None
    return False

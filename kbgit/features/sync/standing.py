"""How the vault stands against its remote: what is unpushed, and what is yet to be pulled."""

from dataclasses import replace

from kbgit.base.errors import KbError
from kbgit.store.remote import TRACKING, Remote, branches, fetch
from kbgit.store.rewrite import commits
from kbgit.store.scratch import scratch_store
from kbgit.vault.workspace import Workspace

_LOOK_SECONDS = 5


def count_unpushed(ws: Workspace, remote: Remote) -> int:
    """Return how many commits the remote's branch lacked when it was last fetched."""
    tip = ws.store.ref(remote.tracking_ref)
    published = [f"^{tip}"] if tip else []
    return len(commits(ws.store, "HEAD", *published))


def open_request(ws: Workspace, remote: Remote) -> str:
    """Return the pull request's branch that holds all of the unpushed commits, or ""."""
    head = ws.store.head()
    if head == ws.store.ref(remote.tracking_ref):
        return ""
    for branch, commit in ws.store.refs(TRACKING).items():
        if commit == head and branch.startswith(f"{remote.branch}-pr-"):
            return branch
    return ""


def count_behind(ws: Workspace, remote: Remote) -> int | None:
    """Ask the remote how many commits the vault lacks. Return None if that is not known.

    A remote that the vault has never exchanged anything with is not asked.
    """
    if not ws.store.ref(remote.tracking_ref):
        return None
    quietly = replace(remote, unattended=True, timeout=_LOOK_SECONDS)
    ours = f"^{ws.store.head()}"
    try:
        tip = branches(quietly).get(remote.branch)
        if tip is None:
            return 0
        if ws.store.has_commit(tip):
            return len(commits(ws.store, tip, ours))
        # Only a pull may bring objects into the vault: they could hold what was forgotten.
        with scratch_store(ws.store, ws.places) as scratch:
            return len(commits(scratch, fetch(replace(quietly, vault=scratch.vault)), ours))
    except (KbError, OSError):
        return None

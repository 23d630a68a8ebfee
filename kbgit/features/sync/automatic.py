"""Pulls and pushes that nobody asked for just now: a new vault's first, and the worker's."""

import os
import time
from collections.abc import Iterable
from dataclasses import replace

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure
from kbgit.base.files import write_atomic
from kbgit.features.sync.erasing.erase import finish_erasing
from kbgit.features.sync.pull import Pulled, take_in
from kbgit.features.sync.push import push
from kbgit.features.sync.remote import (
    find_remote,
    is_private,
    project_remotes,
    require_remote,
    syncing,
)
from kbgit.store.remote import Protected, RemoteError, branches, fetch
from kbgit.vault.failures import record_failure
from kbgit.vault.workspace import Workspace

SYNC, UNSEEN = "sync", "pull"
_LOOK_SECONDS = 15
_QUIET_SECONDS = 120


def adopt(ws: Workspace) -> Pulled | None:
    """Take in the team's memory, if the remote has any. Being offline must not fail `kb init`."""
    if find_remote(ws) is None:
        return None
    try:
        remote = require_remote(ws, unattended=True)
        with syncing(ws, remote):
            if remote.branch not in branches(replace(remote, timeout=_LOOK_SECONDS)):
                return None
            return take_in(ws, remote, fetch(remote))
    except KbError as error:
        if ws.settings.text("remote") or not isinstance(error, RemoteError):
            record_failure(ws.places, SYNC, f"{error.message}; run `kb pull`")
        return None


def sync_unattended(ws: Workspace) -> None:
    """Pull and push if `auto_sync` is on. Nobody is asked, so the remote must be marked private."""
    finish_erasing(ws)
    if not ws.settings.flag("auto_sync"):
        return
    try:
        pulled = _sync(ws)
    except KbError as error:
        record_failure(ws.places, SYNC, f"{error.message}; {error.hint}")
        return
    clear_failure(ws.places, SYNC)
    _keep_notices(ws, pulled)


def _keep_notices(ws: Workspace, pulled: Iterable[Pulled]) -> None:
    if notices := [notice for taken in pulled for notice in taken.notices]:
        # Nobody saw this pull, so `kb status` and the next brief point it out.
        record_failure(ws.places, UNSEEN, "; ".join(["`kb pull` clears this notice", *notices]))


def _sync(ws: Workspace) -> tuple[Pulled, ...]:
    remote = require_remote(ws, unattended=True)
    if not is_private(ws, remote):
        raise KbError(
            f"auto_sync is on, but {remote.destination} is not marked as private",
            "if it is private, run `kb push --private`",
        )
    stamp, tip = ws.places.in_cache(local_files.LAST_SYNC), ws.store.ref(remote.tracking_ref)
    is_recent = os.path.exists(stamp) and time.time() - os.path.getmtime(stamp) < _QUIET_SECONDS
    if is_recent and tip == ws.store.head():
        return ()
    write_atomic(stamp, b"")
    is_the_projects = any(remote.url in urls for urls in project_remotes(ws).values())
    if not tip and is_the_projects and not branches(remote):
        raise KbError(
            f"{remote.destination} is empty, so memory would become its default branch",
            "push the code first",
        )

    def give_up(refusal: Protected, pulled: list[Pulled]) -> None:
        _keep_notices(ws, pulled)
        raise refusal

    return push(ws, unattended=True, on_protected=give_up).pulled

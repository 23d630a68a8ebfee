"""Finds the change that a person means by a bare `kb rollback`."""

import os
from contextlib import closing

from kbgit.base import local_files
from kbgit.base.errors import NotFound
from kbgit.store.authorship import BACKGROUND, CLONE, clone_mark
from kbgit.store.history import Revision, walk
from kbgit.store.message import trailer_value
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.page import UNTRUSTED_FOLDERS

# These follow other changes by themselves, or Obsidian rewrites them as it is used.
_HOUSEKEEPING_FILES = ("packs/", ".obsidian/", ledger.LEDGER, *UNTRUSTED_FOLDERS)
_HOUSEKEEPING_OPS = ("pull", "forget", "dispute")
# What the worker does with this person's own sessions and files, as opposed to its upkeep.
_LEARNING_OPS = ("compile", "ingest")
_MADE_BY_GIT = ("commit", "revert", "cherry-pick", "rebase (pick)", "pull --rebase (pick)")


def latest_own_change(ws: Workspace) -> str:
    """Return the newest commit that a person made in this clone.

    If there is none, return the newest in which this clone's worker learned something.
    """
    mark = clone_mark(ws.places.id)
    unmarked = _own_unmarked_commits(ws)
    learned = ""
    with closing(walk(ws.store, "--no-merges", "--date-order")) as revisions:
        for revision in filter(_is_change, revisions):
            made_in = trailer_value(revision.trailers, CLONE)
            is_mine = made_in == mark or (not made_in and revision.id in unmarked)
            if not is_mine:
                continue
            # A hand edit is a person's, whichever process committed it.
            if revision.op == "commit" or not trailer_value(revision.trailers, BACKGROUND):
                return revision.id
            if revision.op in _LEARNING_OPS:
                learned = learned or revision.id
    if learned:
        return learned
    raise NotFound(
        "you have made no change in this clone",
        "`kb log` lists everyone's changes, and `kb rollback REV` cancels one",
    )


def _is_change(revision: Revision) -> bool:
    """Return whether a commit changed something that a person would want to take back."""
    is_accepted = bool(trailer_value(revision.trailers, "Kb-Accepts"))
    if not revision.parents or (revision.op in _HOUSEKEEPING_OPS and not is_accepted):
        return False
    return any(not file.path.startswith(_HOUSEKEEPING_FILES) for file in revision.files)


def _own_unmarked_commits(ws: Workspace) -> set[str]:
    """Return the commits made here by plain git or by an earlier kb, which bear no mark."""

    def lines(*args: str) -> list[str]:
        return ws.store.git(*args, check=False).stdout.decode(errors="replace").splitlines()

    logged = (line.partition(" ") for line in lines("log", "-g", "--format=%H %gs", "HEAD", "--"))
    found = {commit for commit, _, action in logged if action.startswith(_MADE_BY_GIT)}
    # With no record of what the remote holds, a teammate's commits would pass for unpushed.
    if ws.store.refs("refs/remotes/") or not _has_synced(ws):
        found.update(lines("rev-list", "HEAD", "--not", "--remotes", "--"))
    return found


def _has_synced(ws: Workspace) -> bool:
    return os.path.isdir(ws.places.in_state(local_files.SYNC))

"""Keeps pulled files off this disk while they stay on the branch, so no teammate loses them.

A file that could run code waits for a person. One that this disk cannot hold waits to be changed.
"""

import sys
from collections.abc import Collection, Iterable

from kbgit.features.sync.remote import read_lines, write_lines
from kbgit.store import proposals, worktree
from kbgit.store.withheld import on_disk_instead, set_withheld, withheld
from kbgit.vault.caches.refresh import refresh_caches
from kbgit.vault.merging.incoming import needs_review, version
from kbgit.vault.publish import back_up
from kbgit.vault.workspace import Workspace
from kbgit.wiki import limits
from kbgit.wiki.change import Change
from kbgit.wiki.links import fold
from kbgit.wiki.names import windows_problem
from kbgit.wiki.snapshot import Edits, Snapshot

# Lists of file versions: those that were reviewed or written here, those that were put to a
# person, and those that were too large.
_KNOWN, _OFFERED, _TOO_LARGE = "reviewed-files", "held-files", "large-files"
_APPROVAL = "it came from the remote, and git, an editor or an agent could run it"
# A proposal without this is from an earlier release, and its files are not on the branch.
_MARK = ("Kb-Withheld", "true")
_IS_WINDOWS = sys.platform == "win32"


def note_own_versions(ws: Workspace) -> None:
    """Record the versions now on disk as known: they were reviewed, or were written here."""
    head, off_disk = ws.head(), withheld(ws.store)
    paths = (path for path in head.paths if needs_review(path) and path not in off_disk)
    write_lines(ws, _KNOWN, read_lines(ws, _KNOWN) | {version(head, path) for path in paths})


def unreviewed(ws: Workspace, snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    """Return those of `paths` that a person must see first. Removing a file runs nothing."""
    known = read_lines(ws, _KNOWN)
    return [
        path
        for path in paths
        if path in snapshot and needs_review(path) and version(snapshot, path) not in known
    ]


def unfit_for_disk(
    ws: Workspace,
    ours: Snapshot,
    merged: Snapshot,
    paths: Collection[str],
    too_large: Collection[str],
) -> dict[str, str]:
    """Return those of the incoming `paths` that this disk cannot hold, each with the reason."""
    large = [path for path in too_large if path in paths and path in merged]
    write_lines(ws, _TOO_LARGE, read_lines(ws, _TOO_LARGE) | {version(merged, p) for p in large})
    off_disk = withheld(ws.store)
    on_disk = (path for path in ours.paths if path in merged and path not in off_disk)
    return _unfit(ws, merged, [path for path in paths if path in merged], on_disk)


def withhold(ws: Workspace, ours: Snapshot, paths: Collection[str]) -> None:
    """Leave `paths` on disk as they are in `ours`, whatever later commits say. Needs the lock."""
    if paths:
        kept = {path: ours.read(path) for path in paths}
        set_withheld(ws.store, kept | on_disk_instead(ws.store))


def offer_withheld(ws: Workspace) -> str | None:
    """Write the files that need wait no longer, and propose the new ones. Needs the lock.

    Returns the id of the proposal, if one was made.
    """
    head, off_disk = ws.head(), withheld(ws.store)
    on_disk = (path for path in head.paths if path not in off_disk)
    unfit = _unfit(ws, head, [path for path in off_disk if path in head], on_disk)
    waiting = unreviewed(ws, head, off_disk.keys() - unfit.keys())
    _release(ws, off_disk.keys() - {*unfit, *waiting})
    return _propose(ws, head, waiting)


def release_accepted(ws: Workspace, accepted: Edits) -> None:
    """Write the withheld files that are still as the person saw them. Needs the lock."""
    head = ws.head()
    _release(ws, [path for path, data in accepted.items() if head.read(path) == data])


def _release(ws: Workspace, paths: Collection[str]) -> None:
    if paths:
        worktree.release(ws.store, paths)
        back_up(ws)
        refresh_caches(ws, paths)


def _propose(ws: Workspace, head: Snapshot, waiting: list[str]) -> str | None:
    """Keep one proposal, for the current versions of the files that nobody has rejected."""
    earlier = [p for p in proposals.list_proposals(ws.store) if _MARK in p.change.trailers]
    proposed = [proposal.change.edits for proposal in earlier]
    edits = _not_rejected(ws, head, waiting, proposed)
    if proposed == [edits] or not (proposed or edits):
        return None
    made = _park(ws, head, edits) if edits else None
    for proposal in earlier:
        if proposal.id != made:
            proposals.drop(ws.store, proposal)
    back_up(ws)
    return made


def _not_rejected(
    ws: Workspace, head: Snapshot, waiting: list[str], proposed: list[Edits]
) -> Edits:
    """Return the waiting files that are still proposed, or have a version that never was."""
    offered = read_lines(ws, _OFFERED)
    undecided = {path for edits in proposed for path in edits}
    return {
        path: head.read(path)
        for path in sorted(waiting)
        if path in undecided or version(head, path) not in offered
    }


def _park(ws: Workspace, head: Snapshot, edits: Edits) -> str:
    """Propose the step from what is on disk to what is on the branch. Return the proposal's id."""
    instead = on_disk_instead(ws.store)
    on_disk = {path: instead[path] for path in edits}
    base = ws.store.build_commit([head.commit], on_disk, "The files as they are on disk\n")
    reason = f"Take {', '.join(edits)}"
    change = Change("pull", reason, base, edits, approval=_APPROVAL, trailers=(_MARK,))
    proposal = proposals.park(ws.store, change)
    write_lines(ws, _OFFERED, read_lines(ws, _OFFERED) | {version(head, path) for path in edits})
    return proposal


def _unfit(
    ws: Workspace, snapshot: Snapshot, paths: list[str], on_disk: Iterable[str]
) -> dict[str, str]:
    too_large = read_lines(ws, _TOO_LARGE)
    ignores_case = _ignores_case(ws)
    owners = {fold(path): path for path in on_disk} if ignores_case else {}
    reasons = {}
    for path in paths:
        if too_large and version(snapshot, path) in too_large:
            reasons[path] = f"it is over {limits.FILE_BYTES >> 20} MB"
        elif _IS_WINDOWS and (problem := windows_problem(path)):
            reasons[path] = f"it {problem}"
        elif ignores_case and owners.setdefault(fold(path), path) != path:
            reasons[path] = f"this disk cannot hold it beside {owners[fold(path)]}"
    return reasons


def _ignores_case(ws: Workspace) -> bool:
    return (ws.store.git_dir / "head").exists()

"""Cancels one change, or restores the wiki as it was. Both add a commit."""

from dataclasses import replace

from kbgit.base.errors import NotFound, UsageError
from kbgit.features.history.own_changes import latest_own_change
from kbgit.lint.registry import RULES
from kbgit.store.history import Revision, walk
from kbgit.store.message import ITEM_KEY, trailer_values
from kbgit.vault.merging.reverting import restore, revert
from kbgit.vault.outcome import Outcome
from kbgit.vault.past import existing_vault_at
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Snapshot

# Text comes back as it was, faults and all. Only a secret may not.
_TOLERATED = tuple(name for name in RULES if name != "secret-value")


def rollback(ws: Workspace, revision: str = "", *, to: str = "", dry_run: bool = False) -> Outcome:
    """Cancel `revision` (by default the person's own latest change), or go back `to` one."""
    if revision and to:
        raise UsageError("a revision cannot go with --to", "cancel one change, or go back to one")
    # Resolved first: committing hand edits would shift what HEAD~1, or the last change, means.
    then = existing_vault_at(ws.store, revision or to or latest_own_change(ws))

    def plan(head: Snapshot) -> Change:
        if to:
            return _go_back(head, then)
        return _cancel(ws, head, _in_history(ws, then.commit))

    return write(ws, plan, dry_run)


def _go_back(head: Snapshot, then: Snapshot) -> Change:
    """Return the change that makes the wiki as it was `then`."""
    return Change(
        "rollback",
        f"Restore the wiki as of {then.commit[:7]}",
        head.commit,
        restore(head, then),
        trailers=(("Kb-Restores", then.commit),),
        tolerates=_TOLERATED,
    )


def _cancel(ws: Workspace, head: Snapshot, target: Revision) -> Change:
    """Return the change that undoes one commit. It needs approval if later ones built on it."""
    if not target.parents:
        raise UsageError(
            f"{target.id[:7]} is the vault's first commit", "`kb log` lists the later ones"
        )
    before, after = ws.store.snapshot(target.parents[0]), ws.store.snapshot(target.id)
    edits, overlaps = revert(head, before, after)
    what = f'"{target.subject}"'
    if target.op == "rollback":
        what = "(a rollback)"  # Quoting its subject would nest without end.
    change = Change(
        "rollback",
        f"Roll back {target.id[:7]} {what}",
        head.commit,
        edits,
        trailers=(("Kb-Reverts", target.id),),
        tolerates=_TOLERATED,
    )
    for key in trailer_values(target.trailers, ITEM_KEY):
        edits.update(ledger.reject(key))
    if overlaps:
        return replace(change, approval=f"later commits built on it in {', '.join(overlaps)}")
    return change


def _in_history(ws: Workspace, commit: str) -> Revision:
    """Return the commit's revision, or raise if the branch does not contain it."""
    if ws.store.git("merge-base", "--is-ancestor", commit, "HEAD", check=False).returncode:
        raise NotFound(f"{commit[:7]} is not in the vault's history", "`kb log` lists what is")
    [revision] = walk(ws.store, "-1", commit)
    return revision

"""Lists and settles what merges could not decide."""

from kbgit.base.errors import NotFound, UsageError
from kbgit.vault.merging.dispute_edits import Dispute, find_disputes, settlement
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import begin, write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Snapshot


def list_disputes(ws: Workspace) -> list[Dispute]:
    """Return the open disputes. One that a person has put right by hand is not listed."""
    return find_disputes(begin(ws, dry_run=True))


def settle(ws: Workspace, dispute_id: str, keep: int | None, dry_run: bool = False) -> Outcome:
    """Keep the version numbered `keep`, from 1; with None, leave the text as it stands."""

    def plan(head: Snapshot) -> Change:
        found = [dispute for dispute in find_disputes(head) if dispute.id.startswith(dispute_id)]
        if not found and not dispute_id:
            raise NotFound("there is no dispute to settle", "`kb review` lists what waits")
        if not found:
            raise NotFound(f"no dispute has the id {dispute_id}", "`kb review` lists them")
        if len(found) > 1:
            ids = ", ".join(dispute.id for dispute in found)
            raise UsageError(f"{len(found)} disputes match", f"name one: {ids}")
        dispute = found[0]
        if keep is not None and not 1 <= keep <= len(dispute.versions):
            raise UsageError(
                f"dispute {dispute.id} has no version {keep}",
                "choose one that `kb review` lists, or none to keep the text as it stands",
            )
        edits = settlement(head, dispute, keep)
        return Change("review", f"Settle a dispute in {dispute.path}", head.commit, edits)

    return write(ws, plan, dry_run)

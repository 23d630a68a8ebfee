"""Commits hand edits on request."""

from dataclasses import dataclass

from kbgit.lint.finding import Finding
from kbgit.store.transaction import locked
from kbgit.vault.hand_edits import find_hand_edits
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import commit_hand_edits, describe, hand_edit_change
from kbgit.vault.safekeeping import keep_what_is_seen
from kbgit.vault.workspace import Workspace


@dataclass(frozen=True)
class Committed:
    outcome: Outcome
    held: tuple[str, ...]  # files that fail lint, left on disk as they are
    findings: tuple[Finding, ...]


def commit(ws: Workspace, message: str = "", *, dry_run: bool = False) -> Committed:
    if dry_run:
        keep_what_is_seen(ws)
        head = ws.head()
        found = find_hand_edits(ws.store, head)
        outcome = describe(head, hand_edit_change(head, found.passing, message), dry_run=True)
    else:
        with locked(ws.store):
            outcome, found = commit_hand_edits(ws, message)
    return Committed(outcome, tuple(found.held), found.errors)

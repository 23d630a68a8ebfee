"""Retires the pages of open bugs that nobody has mentioned for too long. It needs no model."""

from datetime import UTC, datetime

from kbgit.features.compile.editing import bugs
from kbgit.vault.index import open_index
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change, counted


def retire_expired_bugs(ws: Workspace) -> Outcome | None:
    """Commit the retirement of every expired bug. Return None if none has expired."""
    head = ws.head()
    with open_index(ws, changed=()) as index:
        edits = bugs.expired(head, index.tagged(bugs.OPEN_BUG_TAG), datetime.now(UTC))
    if not edits:
        return None
    reason = f"Retire {counted(len(edits), 'bug')} not mentioned for {bugs.LIFETIME.days} days"
    return publish(ws, Change("compile", reason, head.commit, edits))

"""The step that a write takes to notice disagreement."""

from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Edits, Snapshot

# The operations that add knowledge a few pages at a time.
_LEARNING_OPS = ("remember", "compile", "submit", "dream")


def mark_contradictions(ws: Workspace, head: Snapshot, change: Change) -> Edits:
    if change.op not in _LEARNING_OPS:
        return {}
    from kbgit.features.disputes.noticing import marks_for_change

    return marks_for_change(ws, head, change)

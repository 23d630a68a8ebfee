"""Opens a vault's indexes, brought up to date with the disk."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from kbgit.index.index import SOURCE_FOLDERS, Index
from kbgit.rank.store import index_file
from kbgit.vault.workspace import Workspace

if TYPE_CHECKING:
    from kbgit.index.scan_ahead import ScanAhead


def open_index(
    ws: Workspace, changed: Collection[str] | None = None, ahead: "ScanAhead | None" = None
) -> Index:
    """Open the index of pages and packs. With `changed`, only those paths are checked on disk."""
    index = Index(str(ws.vault), index_file(ws.places), changed=changed, ahead=ahead)
    if changed is None and index.db.total_changes:  # The scan found files that it had not seen.
        from kbgit.vault.safekeeping import copy_hand_edits

        copy_hand_edits(ws)
    return index


def open_source_index(ws: Workspace) -> Index:
    """Open the index of notes and raw sources, which is kept apart so that no hook reaches it."""
    return Index(str(ws.vault), index_file(ws.places, "sources"), SOURCE_FOLDERS)

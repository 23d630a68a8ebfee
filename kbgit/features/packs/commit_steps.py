"""What packs add to a write. `vault/steps.py` says when each function is called."""

import os

from kbgit.base import local_files
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Edits, Snapshot


def bump_project_pack(ws: Workspace, head: Snapshot, change: Change) -> Edits:
    """Return the edits that give the project pack its next version, if `change` is a compile."""
    if change.op != "compile":
        return {}
    from kbgit.features.packs.building import project_pack_edits

    return project_pack_edits(ws, head, change.edits)


def update_kept_blocks(ws: Workspace) -> None:
    """Rewrite the pack's block in each file, such as AGENTS.md, where the user keeps one."""
    if os.path.exists(ws.places.in_state(local_files.PACK_BLOCKS)):
        from kbgit.features.packs.exporting import update_blocks

        update_blocks(ws)

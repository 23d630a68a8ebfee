"""Erases a page that went to the personal vault from the project's history, if it never left."""

from kbgit.base.errors import NeedsApproval
from kbgit.features.forget.run import forget
from kbgit.vault.workspace import Workspace


def erase_if_unshared(ws: Workspace, path: str) -> bool:
    """Forget the page, unless that would rewrite a pushed commit. Return whether it was done."""
    try:
        forget(ws, path, confirm=lambda plan: not plan.commands)
    except NeedsApproval:
        return False
    return True

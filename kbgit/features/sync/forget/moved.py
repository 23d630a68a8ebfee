"""Erases a page that went to the personal vault from the project's history, if it never left."""

from kbgit.features.sync.forget.run import forget
from kbgit.vault.workspace import Workspace


def erase_if_unshared(ws: Workspace, path: str) -> bool:
    """Forget the page, unless that would rewrite a pushed commit. Return whether it was done."""
    if forget(ws, path, dry_run=True).commands:
        return False
    forget(ws, path, confirm=lambda _plan: True)
    return True

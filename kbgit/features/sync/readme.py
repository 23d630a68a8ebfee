"""Gives a vault from an earlier release the README that explains its branch."""

from kbgit.store.authorship import in_background
from kbgit.store.create import template_files
from kbgit.store.history import walk
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.names import README
from kbgit.wiki.page import WIKI, is_page


def add_readme(ws: Workspace) -> None:
    """Commit the README, unless someone removed it, or links to a page would then reach it."""
    head = ws.head()
    if ws.is_personal or README in head or (ws.vault / README).exists():
        return
    if any(map(is_page, head.resolver.candidates(README, WIKI))):
        return
    if list(walk(ws.store, "-1", "--full-history", "HEAD", "--", README)):
        return
    edits = {README: template_files()[README]}
    with in_background():
        write(ws, lambda head: Change("init", "Add a README", head.commit, edits))

"""Names this repository in pages that lack its mark, before they join a memory of several.

Those are pages that were written by hand, or by an older kb.
"""

from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.features.sync.remote import project_remotes
from kbgit.store.remote import Remote
from kbgit.vault.publish import write
from kbgit.vault.repositories import marked, present_mark
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change, counted
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.refs import parse_refs
from kbgit.wiki.snapshot import Snapshot


def mark_outgoing_pages(ws: Workspace, remote: Remote, tip: str) -> None:
    """Commit marks for the pages that differ from `tip`, unless the remote is the code's own."""
    root = ws.code_root
    if root is None or any(remote.url in urls for urls in project_remotes(ws).values()):
        return
    shared, mark = ws.store.snapshot(tip), present_mark(ws.places, ws.checkout)

    def is_ours(page: Page) -> bool:
        if page.refs:
            return any((root / ref.path).exists() for ref in parse_refs(page.refs))
        return bool(page.applies_to) and page.path not in shared

    def plan(head: Snapshot) -> Change:
        outgoing = (p for p in head.paths if is_page(p) and head.blob_id(p) != shared.blob_id(p))
        pages = [page for page in map(head.page, outgoing) if not page.repositories]
        edits = {
            page.path: marked(head.read(page.path) or b"", mark) for page in pages if is_ours(page)
        }
        reason = f"Name the repository of {counted(len(edits), 'page')}"
        # A ref with no anchor goes by its page's last commit, which this one must not become.
        return Change("verify", reason, head.commit, anchor_edits(ws, head, edits))

    if mark:
        write(ws, plan)

"""Offers a vault from before `applies_to` the conversion of its refs, once, as one proposal."""

import os
from contextlib import closing

from kbgit.base import local_files
from kbgit.base.files import write_atomic
from kbgit.features.freshness.claims import pages_with_refs
from kbgit.features.freshness.scope import conversion
from kbgit.store.authorship import CLONE
from kbgit.store.history import walk
from kbgit.store.message import trailer_value
from kbgit.vault.publish import publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, Item, counted
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

_KEY = "move scope from refs to applies_to"
_APPROVAL = "these pages would no longer go stale when the files that they govern change"


def offer_conversion(ws: Workspace) -> None:
    """Propose moving scope out of the refs that an older kb chose, unless that was done before."""
    marker = ws.places.in_state(local_files.SCOPE_OFFERED)
    if os.path.exists(marker):
        return
    head = ws.head()
    if not ledger.is_rejected(head, _KEY) and (edits := _converted_pages(ws, head)):
        reason = f"Move scope from refs to applies_to in {counted(len(edits), 'page')}"
        items = (Item(reason, tuple(edits), _KEY),)
        publish(ws, Change("verify", reason, head.commit, edits, approval=_APPROVAL, items=items))
    write_atomic(marker, b"")


def _converted_pages(ws: Workspace, head: Snapshot) -> dict[str, bytes]:
    older = _as_older_kb_left_it(ws)
    if older is None:
        return {}
    edits = {}
    for path in (listed.path for listed in pages_with_refs(ws)):
        page = head.page(path)
        is_as_left = page.refs == older.page(path).refs and not page.problem
        if is_as_left and not page.value("generated") and (updates := conversion(page)):
            edits[path] = set_meta(head.read(path) or b"", updates)
    return edits


def _as_older_kb_left_it(ws: Workspace) -> Snapshot | None:
    """Return the vault at the last commit of kb 0.1.0, which did not mark commits with a clone."""
    with closing(walk(ws.store, "--no-merges", "--invert-grep", f"--grep=^{CLONE}: ")) as revisions:
        for revision in revisions:
            if trailer_value(revision.trailers, "Kb-Op"):
                return ws.store.snapshot(revision.id)
    return None

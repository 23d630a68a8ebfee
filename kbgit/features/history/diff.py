"""What changed between two moments of the vault."""

from dataclasses import dataclass

from kbgit.base.errors import UsageError
from kbgit.features.history.log import page_in_history
from kbgit.privacy.snapshots import screened_comparison
from kbgit.store.history import walk
from kbgit.vault.hand_edits import find_hand_edits
from kbgit.vault.past import existing_vault_at, vault_at
from kbgit.vault.safekeeping import keep_what_is_seen
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import PageChange, summarize
from kbgit.wiki.compare import PageDiff
from kbgit.wiki.page import WIKI, is_page
from kbgit.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class Diff:
    old: str  # a commit, or "" before the first
    new: str  # a commit, or "" for the files on disk
    summary: str
    pages: tuple[PageDiff, ...]


def diff(ws: Workspace, old: str = "", new: str = "", *, commit: str = "", page: str = "") -> Diff:
    """Return what changed from `old` to `new` (by default, now), or what `commit` did.

    With no revision, it is the hand edits if there are any, or else the last change to a page.
    """
    if ".." in old and not new:
        old, _, new = old.partition("..")
    if commit and old:
        raise UsageError("--commit cannot go with other revisions", "give one or the other")
    if old:
        before, after = vault_at(ws.store, old), existing_vault_at(ws.store, new or "HEAD")
        return _between(ws, before, after, after.commit, page)
    if not commit:
        keep_what_is_seen(ws)
        edits = find_hand_edits(ws.store, ws.head())
        if edits.seen:
            on_disk = ws.head().with_edits({**edits.passing, **edits.held})
            return _between(ws, ws.head(), on_disk, "", page)
        commit = _last_change(ws, page)
    commit = existing_vault_at(ws.store, commit).commit
    before = ws.store.snapshot(next(iter(ws.store.parents(commit)), ""))
    return _between(ws, before, ws.store.snapshot(commit), commit, page)


def _last_change(ws: Workspace, page: str) -> str:
    """Return the newest commit that changed this page or, with none named, any page."""
    within = page_in_history(ws, page) if page else WIKI
    latest = list(walk(ws.store, "-1", "--no-merges", "HEAD", "--", within))
    return latest[0].id if latest else "HEAD"


def _between(ws: Workspace, before: Snapshot, after: Snapshot, new: str, page: str) -> Diff:
    if page:
        pages = screened_comparison(before, after, [page_in_history(ws, page)])
    else:
        pages = screened_comparison(before, after, None)
        if not before.commit:  # The template's files would bury the pages.
            pages = [each for each in pages if is_page(each.path)]
    pages.sort(key=lambda each: not is_page(each.path))
    changes = (PageChange(p.path, p.kind, p.type or "page") for p in pages if is_page(p.path))
    return Diff(before.commit, new, summarize(changes), tuple(pages))

"""The vault as it was at a commit or at a date."""

from datetime import datetime

from kbgit.base.errors import NotFound
from kbgit.store.repository import Store
from kbgit.store.timeline import tips_at
from kbgit.wiki.clock import revision_moment
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot


def vault_at(store: Store, revision: str) -> Snapshot:
    """Return the files at a commit or a date. Before the first commit there are none."""
    when = revision_moment(revision, end_of_day=True)
    if when is None:
        return store.snapshot(store.resolve(revision))
    return _vault_at_time(store, when)


def existing_vault_at(store: Store, revision: str) -> Snapshot:
    """As `vault_at`, but a date before the first commit is an error."""
    then = vault_at(store, revision)
    if not then.commit:
        raise NotFound(f"the vault has no commit for {revision!r}", "`kb log` lists them")
    return then


def _vault_at_time(store: Store, when: datetime) -> Snapshot:
    """Return what the team had shared by then, with the work of that time that came in later.

    No one commit need hold both. The snapshot carries the id of the shared one.
    """
    tips = tips_at(store, when.timestamp())
    merged = [tip for tip in (tips.shared, *tips.unshared) if tip]
    if len(merged) < 2:
        return store.snapshot(merged[0] if merged else "")
    from kbgit.vault.merging.three_way import merge_snapshots

    shared = then = store.snapshot(merged[0])
    for number, tip in enumerate(merged[1:], start=1):
        common = store.git("merge-base", tip, *merged[:number], check=False).stdout.decode()
        edits, _ = merge_snapshots(store.snapshot(common.strip()), then, store.snapshot(tip))
        then = then.with_edits(edits)
    return then.with_edits(_shared_pages_that_were_cut(shared, then))


def _shared_pages_that_were_cut(shared: Snapshot, then: Snapshot) -> dict[str, bytes | None]:
    """Return edits that put back each page from which unshared work took a statement."""
    from kbgit.vault.merging.renames import renames

    moves = renames(shared, then)
    edits = {}
    for path in shared.changed_paths(then):
        if path in shared and is_page(path):
            now_at = moves.get(path, path)
            if now_at not in then or not _statements(shared, path) <= _statements(then, now_at):
                edits[now_at] = shared.read(path)
    return edits


def _statements(snapshot: Snapshot, path: str) -> set[str]:
    return {strip_citations(statement.text) for statement in snapshot.page(path).statements}

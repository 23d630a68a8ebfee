"""The vault as it was at a commit, at a date, or at a tag of the code."""

from datetime import UTC, datetime

from kbgit.base.errors import NotFound
from kbgit.base.git import git_text
from kbgit.store.repository import Store
from kbgit.store.timeline import tips_at
from kbgit.wiki.clock import revision_moment
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot


def vault_at(store: Store, revision: str) -> Snapshot:
    """Return the files at a commit, a date or a tag. Before the first commit there are none."""
    when = revision_moment(revision, end_of_day=True)
    if when is not None:
        return _vault_at_time(store, when)
    try:
        return store.snapshot(store.resolve(revision))
    except NotFound:
        return _vault_at_time(store, _time_of_tag(store, revision))


def _time_of_tag(store: Store, tag: str) -> datetime:
    """Return when the project's tag was made. A lightweight tag has the time of its commit."""
    ref = f"refs/tags/{tag}"
    listing = ""
    if store.project:
        shape = "--format=%(refname) %(creatordate:unix)"
        listing = git_text(store.project, "for-each-ref", shape, ref, check=False)
    seconds = dict(line.partition(" ")[::2] for line in listing.splitlines()).get(ref, "")
    if not seconds.isdecimal():
        raise NotFound(
            f"the vault has no commit for {tag!r}, and the code has no such tag",
            "give a date, a commit from `kb log`, or a tag from `git tag`",
        ) from None
    return datetime.fromtimestamp(int(seconds), UTC)


def existing_vault_at(store: Store, revision: str) -> Snapshot:
    """As `vault_at`, but a date before the first commit is an error."""
    then = vault_at(store, revision)
    if not then.commit:
        raise NotFound(
            f"the vault has no commit as old as {revision!r}",
            "`kb log --op init` shows when it was made",
        )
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

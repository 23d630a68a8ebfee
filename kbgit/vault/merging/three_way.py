"""Three-way merge of whole vaults, following renames and mending the links that it breaks."""

from collections.abc import Iterable, Mapping

from kbgit.privacy.forgetting import RECORDS as FORGOTTEN
from kbgit.vault.merging.renames import namesakes, renames, twins
from kbgit.wiki import ledger
from kbgit.wiki.merge.disputes import file_record
from kbgit.wiki.merge.files import merge_file
from kbgit.wiki.page import UNTRUSTED_FOLDERS, is_page, parse_page
from kbgit.wiki.relink import repair_links
from kbgit.wiki.snapshot import Snapshot


def merge_snapshots(
    base: Snapshot, ours: Snapshot, theirs: Snapshot
) -> tuple[dict[str, bytes | None], dict[str, tuple[str, ...]]]:
    """Return the edits that turn `ours` into the merge, and the conflicts in each path."""
    if not base.changed_paths(ours):
        return _edits(ours, theirs), {}
    if not base.changed_paths(theirs):
        return {}, {}
    old, mine, yours = _without_removed_pages(*_under_common_names(base, ours, theirs))
    edits: dict[str, bytes | None] = {}
    conflicts = {}
    for path in old.changed_paths(yours):
        merged = merge_file(path, old.read(path), mine.read(path), yours.read(path))
        edits[path] = merged.data
        if merged.conflicts:
            conflicts[path] = merged.conflicts
            if not (is_page(path) and parse_page(path, merged.data or b"").flag("disputed")):
                edits.update(file_record(path, (mine.read(path), yours.read(path))))
    result = mine.with_edits(edits)
    result = result.with_edits(_still_consumed(mine, yours, result, edits))
    result = result.with_edits(repair_links((old, mine, yours), result))
    return _edits(ours, result), conflicts


def _edits(ours: Snapshot, merged: Snapshot) -> dict[str, bytes | None]:
    """Return the edits from `ours` to `merged`, except any that delete a record of `kb forget`.

    Without that record, other clones would merge the old history back.
    """
    edits = ours.edits_to(merged).items()
    return {
        path: data for path, data in edits if data is not None or not path.startswith(FORGOTTEN)
    }


def _still_consumed(
    ours: Snapshot, theirs: Snapshot, merged: Snapshot, paths: Iterable[str]
) -> dict[str, bytes | None]:
    """Return the edits that keep a source that both sides compiled from seeming new once merged."""
    edits: dict[str, bytes | None] = {}
    for path in paths:
        if path.startswith(UNTRUSTED_FOLDERS) and not ledger.is_consumed(merged, path):
            by = min(ledger.consumed_by(side, path) for side in (ours, theirs))
            if by and path in merged:
                edits |= ledger.consume(merged, path, by)
    return edits


def _under_common_names(
    base: Snapshot, ours: Snapshot, theirs: Snapshot
) -> tuple[Snapshot, Snapshot, Snapshot]:
    """Return all three with every rename made, so that a rename's link edits clash with nothing."""
    mine, yours = renames(base, ours), renames(base, theirs)
    final = mine | yours
    for old in mine.keys() & yours.keys():
        final[old] = min(mine[old], yours[old])  # Every clone chooses the same one.
    same = twins(base, ours, theirs, {*mine.values(), *yours.values()})

    def remaining(side: Snapshot, made: dict[str, str], other: Snapshot) -> dict[str, str]:
        """Return the moves that `side` still needs, after those that it `made` itself."""
        moves = {made.get(old, old): new for old, new in final.items()}
        return {**namesakes(base, side, other), **same, **moves}

    return (
        _moved(base, final),
        _moved(ours, remaining(ours, mine, theirs)),
        _moved(theirs, remaining(theirs, yours, ours)),
    )


def _moved(snapshot: Snapshot, moves: Mapping[str, str]) -> Snapshot:
    """Return the snapshot with files moved and links mended. Files that meet are merged."""
    moves = {old: new for old, new in moves.items() if old != new and old in snapshot}
    if not moves:
        return snapshot
    edits: dict[str, bytes | None] = dict.fromkeys(moves)
    for old, new in sorted(moves.items()):
        occupant = edits.get(new, snapshot.read(new))
        edits[new] = merge_file(new, None, occupant, snapshot.read(old)).data
    after = snapshot.with_edits(edits)
    return after.with_edits(repair_links([snapshot], after, moves))


def _without_removed_pages(
    base: Snapshot, ours: Snapshot, theirs: Snapshot
) -> tuple[Snapshot, Snapshot, Snapshot]:
    """Return all three without the pages that the merge removes, and without links to them."""
    removed = [
        path
        for path in base.page_paths()
        if (path not in ours or path not in theirs)
        and merge_file(path, base.read(path), ours.read(path), theirs.read(path)).data is None
    ]

    def without(snapshot: Snapshot) -> Snapshot:
        after = snapshot.with_edits(dict.fromkeys(removed))
        return after.with_edits(repair_links([base], after))

    if not removed:
        return base, ours, theirs
    return without(base), without(ours), without(theirs)

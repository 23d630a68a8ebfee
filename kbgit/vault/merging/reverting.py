"""Works out the edits that cancel a change, or that restore an earlier wiki."""

from kbgit.privacy import forgetting
from kbgit.vault.merging.dispute_edits import GONE, Dispute, find_disputes, settlement
from kbgit.vault.merging.three_way import merge_snapshots
from kbgit.wiki import ledger
from kbgit.wiki.contradictions import without_later_marks
from kbgit.wiki.merge.disputes import RECORDS, read_property_entry
from kbgit.wiki.merge.pieces import join_pieces, split_pieces
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.page import UNTRUSTED_FOLDERS, WIKI, Page, is_page
from kbgit.wiki.relink import repair_links
from kbgit.wiki.snapshot import Snapshot, memory_snapshot
from kbgit.wiki.writing import set_body, set_meta

_RESTORED = (WIKI, "attachments/")


def revert(
    head: Snapshot, before: Snapshot, after: Snapshot
) -> tuple[dict[str, bytes | None], list[str]]:
    """Return the edits to `head` that cancel the step from `before` to `after`, and the overlaps.

    Those are the paths that later work also changed. There the edits side with the rollback, for
    a person to approve.
    """
    undone = after.edits_to(before)
    kept = _paths_that_stay(after, undone)
    wanted = after.with_edits({path: data for path, data in undone.items() if path not in kept})
    # That a page was since found to contradict another is no later work on it.
    created = [path for path, data in undone.items() if data is None and is_page(path)]
    head_as_written = head.with_edits(without_later_marks(after, head, created))
    edits, conflicts = merge_snapshots(after, head_as_written, wanted)
    for path in conflicts:
        edits[path] = _as_rolled_back(head, before, after, path, edits.get(path, head.read(path)))
    # Each conflict is now decided, so the disputes that the merge recorded are dropped.
    edits = {p: data for p, data in edits.items() if p in undone or not p.startswith(RECORDS)}
    edits |= _skip_pending_notes(head, kept)
    return _with_links_and_evidence(head, [before], edits), sorted(conflicts)


def _paths_that_stay(after: Snapshot, undone: dict[str, bytes | None]) -> set[str]:
    """Return those of the `undone` paths that a rollback leaves as they are."""
    # Without its record, other clones would merge what was forgotten back in.
    folders = [forgetting.RECORDS]
    # A source stays consumed, or the next compile would bring the change back. Only a step
    # that did nothing but skip or queue sources is undone in the ledger.
    if any(not path.startswith(ledger.LEDGER) for path in undone) or _compiled(after, undone):
        folders.append(ledger.CONSUMED)
    # A compile also bumps the project pack, and version numbers never go back.
    if any(map(is_page, undone)):
        folders.append("packs/")
    sources = {path for path in undone if path.startswith(UNTRUSTED_FOLDERS) and path in after}
    return sources | {path for path in undone if path.startswith(tuple(folders))}


def _skip_pending_notes(head: Snapshot, paths: set[str]) -> dict[str, bytes | None]:
    """Return the edits that keep the notes among `paths` from being compiled."""
    edits: dict[str, bytes | None] = {}
    for path in sorted(paths):
        if path.startswith(NOTE_FOLDERS) and path in head and not ledger.is_consumed(head, path):
            edits |= ledger.skip(head, path)
    return edits


def restore(head: Snapshot, then: Snapshot) -> dict[str, bytes | None]:
    """Return the edits that make the wiki and its attachments as they were `then`."""
    paths = [path for path in head.changed_paths(then) if path.startswith(_RESTORED)]
    return _with_links_and_evidence(head, [then], {path: then.read(path) for path in paths})


def _compiled(after: Snapshot, undone: dict[str, bytes | None]) -> bool:
    """Return True if the step compiled a source, and did not merely skip it."""
    records = (after.read(path) for path in undone if path.startswith(ledger.CONSUMED))
    return any(record and not record.startswith(ledger.SKIPPED.encode()) for record in records)


def _with_links_and_evidence(
    head: Snapshot, earlier: list[Snapshot], edits: dict[str, bytes | None]
) -> dict[str, bytes | None]:
    edits |= repair_links([head, *earlier], head.with_edits(edits), suspects=list(edits))
    return {**edits, **ledger.track_evidence(head, edits)}


def _as_rolled_back(
    head: Snapshot, before: Snapshot, after: Snapshot, path: str, merged: bytes | None
) -> bytes | None:
    """Return the file with each conflict decided for the rollback, and other later work kept."""
    if not is_page(path) or path not in head or path not in after or merged is None:
        return before.read(path)
    if path not in before:
        return _later_statements(head, after, path)
    result, old = memory_snapshot({path: merged}), before.page(path)
    for dispute in find_disputes(result):
        if dispute.entry in head.page(path).values("disputes"):
            continue  # It was there before this rollback.
        result = result.with_edits(settlement(result, dispute, _old_version(dispute, old)))
        if entry := read_property_entry(dispute.entry):
            key, _ = entry
            data = set_meta(result.read(path) or b"", {key: old.meta.get(key)})
            result = result.with_edits({path: data})
    return result.read(path)


def _old_version(dispute: Dispute, old: Page) -> int | None:
    """Return the number of the disputed version that the `old` page had, if it had one."""
    for number, text in enumerate(dispute.versions, 1):
        if text == GONE or text in old.body:
            return number
    return None


def _later_statements(head: Snapshot, after: Snapshot, path: str) -> bytes | None:
    """Return a page that the cancelled change created, with only what was added since."""
    cancelled = {piece.key for piece in split_pieces(after.page(path).body)[0]}
    pieces = split_pieces(head.page(path).body)[0]
    later = [piece for piece in pieces if piece.kind == "heading" or piece.key not in cancelled]
    if all(piece.kind == "heading" for piece in later):
        return None
    data = set_body(head.read(path) or b"", join_pieces(later).lstrip("\n"))
    if head.page(path).summary == after.page(path).summary:
        data = set_meta(data, {"summary": None})
    return data

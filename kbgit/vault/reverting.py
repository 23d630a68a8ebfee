"""Works out the edits that cancel a change, or that restore an earlier wiki."""

from kbgit.privacy import forgetting
from kbgit.vault.dispute_edits import GONE, find_disputes, settlement
from kbgit.vault.three_way import merge_snapshots
from kbgit.wiki import ledger
from kbgit.wiki.merge.disputes import RECORDS, read_property_entry
from kbgit.wiki.merge.pieces import join_pieces, split_pieces
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.page import UNTRUSTED_FOLDERS, WIKI, is_page
from kbgit.wiki.relink import repair_links
from kbgit.wiki.snapshot import Snapshot, memory_snapshot
from kbgit.wiki.writing import set_body, set_meta

_RESTORED = (WIKI, "attachments/")


def revert(
    head: Snapshot, before: Snapshot, after: Snapshot
) -> tuple[dict[str, bytes | None], list[str]]:
    """Edits to `head` that cancel the step from `before` to `after`, and the paths at which
    later work overlaps it. There the edits side with the rollback, for a person to approve.
    """
    undone = after.edits_to(before)
    kept = [path for path in undone if path.startswith(UNTRUSTED_FOLDERS) and path in after]
    # A source stays consumed, or the next compile would bring the change back. Only a step
    # that did nothing but skip or queue sources is undone in the ledger.
    if any(not path.startswith(ledger.LEDGER) for path in undone) or _compiled(after, undone):
        kept += [path for path in undone if path.startswith(ledger.CONSUMED)]
    # A compile also bumps the project pack, and version numbers never go back.
    if any(map(is_page, undone)):
        kept += [path for path in undone if path.startswith("packs/")]
    # Without its record, other clones would merge what was forgotten back in.
    kept += [path for path in undone if path.startswith(forgetting.RECORDS)]
    wanted = after.with_edits({path: data for path, data in undone.items() if path not in kept})
    edits, conflicts = merge_snapshots(after, head, wanted)
    for path in conflicts:
        edits[path] = _as_rolled_back(head, before, after, path, edits.get(path, head.read(path)))
    edits = {
        p: data for p, data in edits.items() if not (p.startswith(RECORDS) and p not in undone)
    }
    for path in kept:
        if path.startswith(NOTE_FOLDERS) and path in head and not ledger.is_consumed(head, path):
            edits |= ledger.skip(head, path)
    return _made_whole(head, [before], edits), sorted(conflicts)


def restore(head: Snapshot, then: Snapshot) -> dict[str, bytes | None]:
    paths = [path for path in head.changed_paths(then) if path.startswith(_RESTORED)]
    return _made_whole(head, [then], {path: then.read(path) for path in paths})


def _compiled(after: Snapshot, undone: dict[str, bytes | None]) -> bool:
    records = (after.read(path) for path in undone if path.startswith(ledger.CONSUMED))
    return any(record and not record.startswith(ledger.SKIPPED.encode()) for record in records)


def _made_whole(
    head: Snapshot, earlier: list[Snapshot], edits: dict[str, bytes | None]
) -> dict[str, bytes | None]:
    edits |= repair_links([head, *earlier], head.with_edits(edits), suspects=list(edits))
    return {**edits, **ledger.track_evidence(head, edits)}


def _as_rolled_back(
    head: Snapshot, before: Snapshot, after: Snapshot, path: str, merged: bytes | None
) -> bytes | None:
    """The file with each disagreement settled for the rollback, and other later work kept."""
    if not is_page(path) or path not in head or path not in after or merged is None:
        return before.read(path)
    if path not in before:
        return _later_statements(head, after, path)
    page, old = memory_snapshot({path: merged}), before.page(path)
    for dispute in find_disputes(page):
        if dispute.entry in head.page(path).values("disputes"):
            continue
        was = (n for n, text in enumerate(dispute.versions, 1) if text == GONE or text in old.body)
        page = page.with_edits(settlement(page, dispute, next(was, None)))
        if lost := read_property_entry(dispute.entry):
            data = set_meta(page.read(path) or b"", {lost[0]: old.meta.get(lost[0])})
            page = page.with_edits({path: data})
    return page.read(path)


def _later_statements(head: Snapshot, after: Snapshot, path: str) -> bytes | None:
    """A page that the cancelled change created, with only what was added since."""
    cancelled = {piece.key for piece in split_pieces(after.page(path).body)[0]}
    pieces = split_pieces(head.page(path).body)[0]
    later = [piece for piece in pieces if piece.kind == "heading" or piece.key not in cancelled]
    if all(piece.kind == "heading" for piece in later):
        return None
    data = set_body(head.read(path) or b"", join_pieces(later).lstrip("\n"))
    is_old_summary = head.page(path).summary == after.page(path).summary
    return set_meta(data, {"summary": None}) if is_old_summary else data

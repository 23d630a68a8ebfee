"""Lets a model's pages take the place of those that were made offline from the same note."""

from collections.abc import Sequence

from kbgit.features.compile.editing.statements import extend_lists
from kbgit.features.compile.lookups import Lookups
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.relink import repair_links
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta


def upgradable(snapshot: Snapshot, note: str, lookups: Lookups) -> list[Page]:
    """Return the offline pages that rest on this note alone, and that no person has touched."""
    return [
        page
        for page in map(snapshot.page, filter(is_page, lookups.citing(note)))
        if page.value("made_by") == "offline"
        and page.sources == (note,)
        and page.is_current
        and page.type not in ("source-summary", "false-belief")
        and not (page.pinned or page.value("accepted") or lookups.hand_edited(page.path))
    ]


def hand_over(before: Snapshot, after: Snapshot, set_aside: Sequence[Page]) -> Snapshot:
    """Move links from each old page to the new one that cites its words, or else put it back."""
    if not set_aside:
        return after
    written = [after.page(p) for p in before.changed_paths(after) if is_page(p) and p in after]
    edits: dict[str, bytes | None] = {}
    moves = {}
    for old in set_aside:
        successor = old.path if old.path in after else _successor(old, written)
        if successor:
            data = edits.get(successor) or after.read(successor) or b""
            edits[successor] = _inherit(data, after.page(successor), old)
            moves[old.path] = successor
        else:
            edits[old.path] = before.read(old.path)
    after = after.with_edits(edits)
    return after.with_edits(repair_links([before], after, moves))


def _successor(old: Page, written: list[Page]) -> str:
    cited = set(cited_ids(old.body))
    successors = (page for page in written if page.is_current and cited & set(cited_ids(page.body)))
    return next((page.path for page in successors), "")


def _inherit(data: bytes, successor: Page, old: Page) -> bytes:
    data = extend_lists(data, {key: old.values(key) for key in ("supersedes", "refs", "anchors")})
    return set_meta(data, {"created": min(old.created, successor.created) or None})

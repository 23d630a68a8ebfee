"""Lets a model's pages take the place of those that were made offline from the same note."""

from collections.abc import Sequence

from kbgit.features.compile.editing.statements import extend_lists
from kbgit.features.compile.lookups import Lookups
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.relink import repair_links
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta


def upgradable(snapshot: Snapshot, note: str, around: Lookups) -> list[Page]:
    """The offline pages that rest on this note alone, and that no person has made their own."""
    return [
        page
        for page in map(snapshot.page, filter(is_page, around.citing(note)))
        if page.value("made_by") == "offline"
        and page.sources == (note,)
        and page.is_current
        and page.type not in ("source-summary", "false-belief")
        and not (page.pinned or page.value("accepted") or around.hand_edited(page.path))
    ]


def hand_over(before: Snapshot, after: Snapshot, set_aside: Sequence[Page]) -> Snapshot:
    """Move links from each old page to the new one that cites its words, or else put it back."""
    if not set_aside:
        return after
    written = [after.page(p) for p in before.changed_paths(after) if is_page(p) and p in after]
    edits: dict[str, bytes | None] = {}
    moves = {}
    for old in set_aside:
        if heir := old.path if old.path in after else _heir(old, written):
            edits[heir] = _inherit(
                edits.get(heir) or after.read(heir) or b"", after.page(heir), old
            )
            moves[old.path] = heir
        else:
            edits[old.path] = before.read(old.path)
    after = after.with_edits(edits)
    return after.with_edits(repair_links([before], after, moves))


def _heir(old: Page, written: list[Page]) -> str:
    cited = set(cited_ids(old.body))
    heirs = (page for page in written if page.is_current and cited & set(cited_ids(page.body)))
    return next((page.path for page in heirs), "")


def _inherit(data: bytes, heir: Page, old: Page) -> bytes:
    data = extend_lists(data, {key: old.values(key) for key in ("supersedes", "refs", "anchors")})
    return set_meta(data, {"created": min(old.created, heir.created) or None})

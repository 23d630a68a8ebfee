"""The proposals that wait for review, item by item, numbered as `kb review` numbers them."""

from kbgit.features.history.review import ItemEffect, item_effects, outdated_items
from kbgit.features.site import changes
from kbgit.features.site.changes import ChangedPage
from kbgit.features.site.masking import Masker
from kbgit.features.site.records import Record
from kbgit.features.site.timeline import Timeline
from kbgit.features.site.vault_reader import VaultReader
from kbgit.store.proposals import Proposal, list_proposals
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Snapshot


def proposal_records(ws: Workspace, timeline: Timeline, vault: VaultReader) -> list[Record]:
    """Return the waiting proposals, oldest first. `vault` is the workspace's own."""
    return [_proposal(ws, timeline, vault, proposal) for proposal in list_proposals(vault.store)]


def _proposal(ws: Workspace, timeline: Timeline, vault: VaultReader, proposal: Proposal) -> Record:
    change = proposal.change
    base = vault.store.snapshot(change.base)
    masker = vault.masker.with_sources_in(change.edits)
    shows_message = changes.may_show_message(masker, change.op, [*change.edits, *change.sources])

    def wording(message: str, pages: list[ChangedPage]) -> str:
        if shows_message:
            return masker.text(message.partition("\n")[0])
        return changes.subject_from_titles(change.op, pages)

    outdated = outdated_items(ws, change)
    items = []
    for effect in item_effects(base, change):
        pages = _changed_pages(masker, effect.before, effect.after, effect.paths)
        items.append(
            {
                "number": effect.number,
                "reason": wording(effect.reason, pages),
                "outOfDate": effect.number in outdated,
                "pages": [_page_diff(timeline, vault, masker, effect, page) for page in pages],
            }
        )
    all_pages = _changed_pages(masker, base, base.with_edits(change.edits), tuple(change.edits))
    return {
        "id": proposal.id,
        "time": proposal.time,
        "op": masker.text(change.op),
        "subject": wording(change.reason, all_pages),
        "summary": changes.summary_of(all_pages),
        "approval": masker.text(change.approval),
        "items": items,
        **changes.other_files(masker, change.edits),
    }


def _changed_pages(
    masker: Masker, before: Snapshot, after: Snapshot, paths: tuple[str, ...]
) -> list[ChangedPage]:
    changed = []
    for path in sorted(filter(is_page, paths)):
        if page := _masked_page(masker, after, path) or _masked_page(masker, before, path):
            changed.append(ChangedPage(changes.kind_of_change(path in before, path in after), page))
    return changed


def _page_diff(
    timeline: Timeline, vault: VaultReader, masker: Masker, effect: ItemEffect, changed: ChangedPage
) -> Record:
    path = changed.page.path
    old = _masked_page(masker, effect.before, path)
    new = _masked_page(masker, effect.after, path)
    return {
        "page": timeline.find(vault, path, ""),
        "title": changed.page.title,
        "type": changed.page.type,
        "kind": changed.kind,
        "hunks": changes.hunks_between(old, new),
    }


def _masked_page(masker: Masker, snapshot: Snapshot, path: str) -> Page | None:
    data = snapshot.read(path)
    return None if data is None else masker.page(path, data)

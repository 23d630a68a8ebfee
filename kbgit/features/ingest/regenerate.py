"""Pages that are made from one source, and made again when it changes.

The ledger keeps each page as it was last generated. That is the base of a three-way merge, so
what a person added, changed or deleted in between survives.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from kbgit.features.compile.checks.vetting import summary_from, vet
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.editing.apply_drafts import merge_drafts
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki import relink
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.ledger import GENERATED
from kbgit.wiki.merge.files import merge_file
from kbgit.wiki.page import WIKI, Page, page_name, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import new_page, set_meta

# Takes a page's path, its new content and its last generated content.
Anchor = Callable[[str, bytes, bytes | None], bytes]


@dataclass(frozen=True)
class Regenerated:
    edits: Mapping[str, bytes | None]
    refused: tuple[Refusal, ...]


class GeneratedPages:
    """The pages of one source. Each has a key that outlives changes to its title and its path."""

    def __init__(self, snapshot: Snapshot, source: str) -> None:
        self.snapshot = snapshot
        self._source = source
        self._folder = f"{GENERATED}{_digest(source)}/"
        self._working_copy = WorkingCopy(snapshot, ())
        self._records = {
            page_name(record).partition("-")[0]: record
            for record in snapshot.paths
            if record.startswith(self._folder)
        }
        self._paths = {page_id: self._locate(page_id) for page_id in self._records}

    @property
    def paths(self) -> list[str]:
        return list(filter(None, self._paths.values()))

    def path(self, key: str, title: str) -> str:
        """Where the page is or will be; "" if a person has deleted it."""
        page_id = self._page_id(key)
        if page_id not in self._paths:
            self._paths[page_id] = self._working_copy.claim_path(title)
        return self._paths[page_id]

    def last_version(self, key: str) -> Page:
        """Return the page as it was last generated, which is empty if it never was."""
        return parse_page("", self._last_generated(self._page_id(key)) or b"")

    def regenerate(
        self,
        drafts: Mapping[str, Draft],
        evidence: Iterable[Evidence],
        *,
        given: Edits | None = None,
        is_complete: bool = True,
        anchor: Anchor = lambda _path, data, _last_generated: data,
    ) -> Regenerated:
        """Return the edits that bring the source's pages in line with `drafts`.

        Drafts link by key or path. `given` are edits to be committed with the result.
        Unless `is_complete`, a model's earlier pages are left alone.
        """
        snapshot = self.snapshot.with_edits(given or {})
        known = {found.id: found for found in evidence}
        placed, blanks = self._place(snapshot, drafts, known)
        updates = [_with_linked_paths(draft, placed, snapshot) for draft in placed.values()]
        merged = merge_drafts(snapshot.with_edits(blanks), updates, known.values(), "")
        edits: dict[str, bytes | None] = {}
        for key, draft in placed.items():
            if self._may_change(self._page_id(key), is_complete):
                data = merged.edits.get(draft.page) or blanks[draft.page]
                edits |= self._updated(self._page_id(key), data, anchor)
        gone = self._records.keys() - set(map(self._page_id, drafts))
        edits |= self._withdrawn([m for m in gone if self._may_change(m, is_complete)], edits)
        refused = list(merged.refused)
        for key in drafts.keys() - placed.keys():
            refused += vet(snapshot, drafts[key], known).refused
        return Regenerated(edits, tuple(refused))

    def _place(
        self, snapshot: Snapshot, drafts: Mapping[str, Draft], known: dict[str, Evidence]
    ) -> tuple[dict[str, Draft], dict[str, bytes]]:
        """Give a path to each draft that has something to say.

        Returns those drafts by key, and by path their pages before any fact is added.
        """
        placed: dict[str, Draft] = {}
        blanks: dict[str, bytes] = {}
        for key, draft in drafts.items():
            vetted = vet(snapshot, draft, known)
            claim = summary_from(vetted.facts[0].text) if vetted.facts else ""
            if not claim and not draft.body:
                continue
            title = vetted.draft.title or claim[:80]
            if path := self.path(key, title):
                placed[key] = replace(draft, action="update", page=path, title=title, meta={})
                blanks[path] = self._blank(key, placed[key], vetted.draft.summary or claim, draft)
        return placed, blanks

    def _page_id(self, key: str) -> str:
        """Return the id that a page carries in its `generated` property."""
        return _digest(f"{self._source}\n{key}")

    def _last_generated(self, page_id: str) -> bytes | None:
        return self.snapshot.read(self._records.get(page_id, ""))

    def _may_change(self, page_id: str, is_complete: bool) -> bool:
        """Return False for a page that a model made, if this run lacks a model's answers."""
        if is_complete:
            return True
        return parse_page("", self._last_generated(page_id) or b"").value("made_by") in (
            "",
            "offline",
        )

    def _locate(self, page_id: str) -> str:
        """Return a page's path, even if it was renamed, or "" if it was deleted."""
        recorded = f"{WIKI}{page_name(self._records[page_id]).partition('-')[2]}.md"
        if self.snapshot.page(recorded).value("generated") == page_id:
            return recorded
        pages = self.snapshot.page_paths()
        return next((p for p in pages if page_id.encode() in (self.snapshot.read(p) or b"")), "")

    def _blank(self, key: str, draft: Draft, summary: str, original: Draft) -> bytes:
        meta = {"title": draft.title, "type": draft.type, "summary": summary, "status": "active"}
        return new_page({**meta, **original.meta, "generated": self._page_id(key)}, draft.body)

    def _updated(self, page_id: str, data: bytes, anchor: Anchor) -> dict[str, bytes | None]:
        """Return the edits that merge the new `data` into a page, and record it in the ledger."""
        path, last = self._paths[page_id], self._last_generated(page_id)
        before, current = parse_page(path, last or b""), self.snapshot.page(path)
        is_same_text = last is not None and parse_page(path, data).body == before.body
        data = anchor(path, _with_dates(data, before, is_same_text), last)
        if data == last or current.problem:
            return {}
        merged = self._merged(current, last, data)
        if current.stated_by == "web" and not is_same_text:
            merged = set_meta(merged, {"accepted": None})
        edits: dict[str, bytes | None] = {}
        if last is not None:
            edits[self._records[page_id]] = None  # Its name changes if the page was renamed.
        edits[f"{self._folder}{page_id}-{page_name(path)}"] = data
        edits[path] = merged
        return edits

    def _merged(self, current: Page, last: bytes | None, data: bytes) -> bytes:
        """Return the new `data`, with what a person has changed since `last` was generated."""
        path = current.path
        merged = merge_file(path, last, self.snapshot.read(path), data).data or data
        if current.anchors and parse_page(path, merged).body != parse_page(path, data).body:
            # Nobody has checked a person's additions against the new code.
            return set_meta(merged, {"anchors": current.anchors, "refs": current.refs})
        return merged

    def _withdrawn(
        self, page_ids: list[str], edits: Mapping[str, bytes | None]
    ) -> dict[str, bytes | None]:
        """A page whose subject has gone is deleted, or archived if a person had a hand in it."""
        if not page_ids:
            return {}
        after = self.snapshot.with_edits(edits)
        removal: dict[str, bytes | None] = {self._records[page_id]: None for page_id in page_ids}
        unwanted = []
        for page_id in filter(self._paths.get, page_ids):
            page = after.page(self._paths[page_id])
            if (
                page.body == parse_page("", self._last_generated(page_id) or b"").body
                and not page.pinned
            ):
                unwanted.append(page.path)
            elif not page.problem:
                removal[page.path] = set_meta(after.read(page.path) or b"", {"status": "archived"})
        return {**removal, **relink.delete(after.with_edits(removal), unwanted)}


def _with_linked_paths(draft: Draft, placed: Mapping[str, Draft], snapshot: Snapshot) -> Draft:
    """Return the draft with paths for the keys in its links, and with no link that is dead."""
    links = []
    for kind, target in draft.links:
        if target in placed:
            links.append((kind, placed[target].page))
        elif target in snapshot:
            links.append((kind, target))
    return replace(draft, links=tuple(links))


def _with_dates(data: bytes, before: Page, is_same_text: bool) -> bytes:
    updated = before.updated if is_same_text else now()
    data = set_meta(data, {"updated": None})  # So that the dates always stand in one order.
    return set_meta(data, {"created": before.created or now(), "updated": updated})


def sources_with_pages(snapshot: Snapshot, sources: Iterable[str]) -> set[str]:
    """Return those of `sources` whose pages were made, and not rolled back."""
    folders = {path.split("/")[2] for path in snapshot.paths if path.startswith(GENERATED)}
    return {source for source in sources if _digest(source) in folders}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]

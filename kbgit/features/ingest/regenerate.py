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
from kbgit.wiki import relink
from kbgit.wiki.clock import now
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.ledger import GENERATED
from kbgit.wiki.merge.files import merge_file
from kbgit.wiki.page import WIKI, page_name, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot
from kbgit.wiki.writing import new_page, set_meta

# Takes a page's path, its new content and its last generated content.
Anchor = Callable[[str, bytes, bytes | None], bytes]


@dataclass(frozen=True)
class Regenerated:
    edits: Mapping[str, bytes | None]
    dropped: int


class Series:
    """The pages of one source. Each has a key that outlives changes to its title and its path."""

    def __init__(self, snapshot: Snapshot, source: str) -> None:
        self.snapshot = snapshot
        self._source = source
        self._folder = f"{GENERATED}{_digest(source)}/"
        self._bench = WorkingCopy(snapshot, ())
        self._records = {
            page_name(record).partition("-")[0]: record
            for record in snapshot.paths
            if record.startswith(self._folder)
        }
        self._paths = {mark: self._locate(mark) for mark in self._records}

    @property
    def paths(self) -> list[str]:
        return list(filter(None, self._paths.values()))

    def path(self, key: str, title: str) -> str:
        """Where the page is or will be; "" if a person has deleted it."""
        mark = self._mark(key)
        if mark not in self._paths:
            self._paths[mark] = self._bench.claim_path(title)
        return self._paths[mark]

    def regenerate(
        self,
        drafts: Mapping[str, Draft],
        evidence: Iterable[Evidence],
        *,
        given: Edits | None = None,
        is_complete: bool = True,
        anchor: Anchor = lambda _path, data, _last: data,
    ) -> Regenerated:
        """`drafts` link by key or path. `given` are edits to be committed with the result.

        Unless `is_complete`, a model's earlier pages are left alone.
        """
        snapshot = self.snapshot.with_edits(given or {})
        known = {found.id: found for found in evidence}
        placed: dict[str, Draft] = {}
        blanks: dict[str, bytes] = {}
        for key, draft in drafts.items():
            vetted = vet(snapshot, draft, known)
            claim = summary_from(vetted.facts[0].text) if vetted.facts else ""
            title = vetted.draft.title or claim[:80]
            if (claim or draft.body) and (path := self.path(key, title)):
                placed[key] = replace(draft, action="update", page=path, title=title, meta={})
                blanks[path] = self._blank(key, placed[key], vetted.draft.summary or claim, draft)
        pages = {key: draft.page for key, draft in placed.items()}
        updates = [
            replace(
                d,
                links=tuple(
                    (kind, pages.get(k, k)) for kind, k in d.links if k in pages or k in snapshot
                ),
            )
            for d in placed.values()
        ]
        merged = merge_drafts(snapshot.with_edits(blanks), updates, known.values(), "")
        edits: dict[str, bytes | None] = {}
        for key, draft in placed.items():
            if is_complete or not self._is_a_models(self._mark(key)):
                data = merged.edits.get(draft.page) or blanks[draft.page]
                edits |= self._updated(self._mark(key), data, anchor)
        gone = self._records.keys() - set(map(self._mark, drafts))
        edits |= self._withdrawn(
            [m for m in gone if is_complete or not self._is_a_models(m)], edits
        )
        lost = sum(len(draft.facts) for key, draft in drafts.items() if key not in placed)
        return Regenerated(edits, merged.dropped + lost)

    def _mark(self, key: str) -> str:
        return _digest(f"{self._source}\n{key}")

    def _last(self, mark: str) -> bytes | None:
        return self.snapshot.read(self._records.get(mark, ""))

    def _is_a_models(self, mark: str) -> bool:
        return parse_page("", self._last(mark) or b"").value("made_by") not in ("", "offline")

    def _locate(self, mark: str) -> str:
        recorded = f"{WIKI}{page_name(self._records[mark]).partition('-')[2]}.md"
        if self.snapshot.page(recorded).value("generated") == mark:
            return recorded
        pages = self.snapshot.page_paths()
        return next((p for p in pages if mark.encode() in (self.snapshot.read(p) or b"")), "")

    def _blank(self, key: str, draft: Draft, summary: str, original: Draft) -> bytes:
        meta = {"title": draft.title, "type": draft.type, "summary": summary, "status": "active"}
        return new_page({**meta, **original.meta, "generated": self._mark(key)}, draft.body)

    def _updated(self, mark: str, data: bytes, anchor: Anchor) -> dict[str, bytes | None]:
        path, last = self._paths[mark], self._last(mark)
        before, current = parse_page(path, last or b""), self.snapshot.page(path)
        is_same_text = last is not None and parse_page(path, data).body == before.body
        data = set_meta(data, {"updated": None})
        dates = {
            "created": before.created or now(),
            "updated": before.updated if is_same_text else now(),
        }
        data = anchor(path, set_meta(data, dates), last)
        if data == last or current.problem:
            return {}
        merged = merge_file(path, last, self.snapshot.read(path), data).data or data
        if current.anchors and parse_page(path, merged).body != parse_page(path, data).body:
            # Nobody has checked a person's additions against the new code.
            merged = set_meta(merged, {"anchors": current.anchors, "refs": current.refs})
        if current.stated_by == "web" and not is_same_text:
            merged = set_meta(merged, {"accepted": None})
        old_record = dict.fromkeys([self._records[mark]] if last is not None else [])
        return {**old_record, f"{self._folder}{mark}-{page_name(path)}": data, path: merged}

    def _withdrawn(
        self, marks: list[str], edits: Mapping[str, bytes | None]
    ) -> dict[str, bytes | None]:
        """A page whose subject has gone is deleted, or archived if a person had a hand in it."""
        after = self.snapshot.with_edits(edits)
        removal: dict[str, bytes | None] = {self._records[mark]: None for mark in marks}
        unwanted = []
        for mark in filter(self._paths.get, marks):
            page = after.page(self._paths[mark])
            if page.body == parse_page("", self._last(mark) or b"").body and not page.pinned:
                unwanted.append(page.path)
            elif not page.problem:
                removal[page.path] = set_meta(after.read(page.path) or b"", {"status": "archived"})
        return {**removal, **relink.delete(after.with_edits(removal), unwanted)} if marks else {}


def with_pages(snapshot: Snapshot, sources: Iterable[str]) -> set[str]:
    """Those of `sources` whose pages were made, and not rolled back."""
    folders = {path.split("/")[2] for path in snapshot.paths if path.startswith(GENERATED)}
    return {source for source in sources if _digest(source) in folders}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]

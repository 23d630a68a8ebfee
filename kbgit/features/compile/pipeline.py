"""From one note to edits: choose what is usable, find related pages, draft, and merge."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest

from kbgit.features.compile.checks.screening import usable_part
from kbgit.features.compile.drafts import Draft, Verdict
from kbgit.features.compile.editing.apply_drafts import MergeResult, merge_drafts
from kbgit.features.compile.editing.beliefs import apply_verdicts
from kbgit.features.compile.editing.bugs import take_bugs
from kbgit.features.compile.editing.repeats import take_repeats
from kbgit.features.compile.editing.scoping import concerns, confined
from kbgit.features.compile.editing.upgrading import hand_over, upgradable
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.lookups import Lookups
from kbgit.features.compile.model_drafts import draft_with_model
from kbgit.features.compile.offline.verbatim import draft_verbatim
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.model import Ask
from kbgit.wiki.note import Note, NoteItem, read_note
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot

# These bound one prompt, whatever the size of the note or the vault.
ITEMS_AT_ONCE = 16
CHARS_AT_ONCE = 16_000
RELATED_PAGES = 12


@dataclass(frozen=True)
class Compilation:
    """The edits that one note makes, and what was refused or held for approval."""

    edits: Edits
    refused: tuple[Refusal, ...]
    held: Edits  # further edits, on top of `edits`, that a person must accept
    approval: str  # why they must


def compile_note(
    snapshot: Snapshot,
    path: str,
    ask: Ask | None,
    made_by: str,
    lookups: Lookups,
) -> Compilation:
    """Return the edits that the note at `path` makes. With no `ask`, no model is used."""
    note, refused = usable_part(snapshot, read_note(snapshot.page(path)))
    # A model writes afresh the pages that the offline rules made from this note.
    offline_pages = upgradable(snapshot, path, lookups) if ask else []
    base = snapshot.with_edits({page.path: None for page in offline_pages})
    compiler = _NoteCompiler(base, note, path, ask, made_by, lookups)
    for part in _parts(note):
        compiler.compile_part(part)
    wiki = hand_over(snapshot, compiler.wiki, offline_pages)
    held = compiler.merge_deferred(wiki)
    all_refused = (*refused, *compiler.refused)
    return Compilation(snapshot.edits_to(wiki), all_refused, held.edits, held.approval)


class _NoteCompiler:
    """Compiles the parts of one note in turn. Each part sees what those before it wrote."""

    def __init__(
        self, wiki: Snapshot, note: Note, path: str, ask: Ask | None, made_by: str, lookups: Lookups
    ) -> None:
        self.wiki = wiki
        self.refused: list[Refusal] = []
        self._base = wiki
        self._note = note
        self._ask = ask
        self._made_by = made_by
        self._lookups = lookups
        self._citing = [found for found in lookups.citing(path) if is_page(found)]
        self._written: dict[str, bytes] = {}
        self._deferred: list[Draft] = []  # drafts with an edit that needs approval

    def compile_part(self, part: Note) -> None:
        related = self._related_to(part)
        drafts, verdicts = self._draft(part, related)

        working = WorkingCopy(self.wiki, related)
        drafts, verdicts = take_repeats(working, part, drafts, verdicts)
        drafts = [confined(working, part, draft) for draft in take_bugs(working, part, drafts)]
        self._apply(working.edits)

        drafts = [_with_real_refs(draft, self._lookups, self.refused) for draft in drafts]
        merged = self._merge(self.wiki, drafts, related, cautious=True)
        if merged.approval:
            self._deferred += drafts
        self.refused += merged.refused
        self._apply(merged.edits)

        if verdicts:
            working = WorkingCopy(self.wiki, related)
            for title, path in merged.paths.items():
                working.remember_title(title, path)
            self.refused += apply_verdicts(working, verdicts, self._note.evidence, self._made_by)
            self._apply(working.edits)

    def merge_deferred(self, wiki: Snapshot) -> MergeResult:
        """Return the edits, on top of `wiki`, that were left out because they need approval."""
        if not self._deferred:
            return MergeResult(edits={}, approval="", refused=(), paths={})
        return self._merge(wiki, self._deferred, list(self._written), cautious=False)

    def _related_to(self, part: Note) -> list[str]:
        nearest = [found for found in _nearest(part, self._lookups) if found in self.wiki]
        nearest = [path for path in nearest if not self._lookups.is_elsewhere(self.wiki.page(path))]
        # The index has not yet seen what this note's earlier parts wrote.
        most_recent = RELATED_PAGES // 3 if self._ask else ITEMS_AT_ONCE
        recent = list(self._written)[-most_recent:]
        return list(dict.fromkeys([*recent, *nearest]))

    def _draft(self, part: Note, related: list[str]) -> tuple[list[Draft], list[Verdict]]:
        pages = [page for page in map(self.wiki.page, related) if concerns(part, page)]
        if self._ask:
            drafts, verdicts = draft_with_model(self._ask, self.wiki, part, pages[:RELATED_PAGES])
            # A model that declined to read these turns may well decline to compile them.
            if drafts or verdicts or part.meta.get("made_by") != "offline":
                return drafts, verdicts
        return draft_verbatim(self.wiki, part, pages)

    def _merge(
        self, wiki: Snapshot, drafts: list[Draft], related: list[str], *, cautious: bool
    ) -> MergeResult:
        return merge_drafts(
            wiki,
            drafts,
            self._note.evidence,
            self._made_by,
            related=[*related, *self._citing],
            hand_edited=self._lookups.hand_edited,
            is_elsewhere=self._lookups.is_elsewhere,
            cautious=cautious,
        )

    def _apply(self, edits: Mapping[str, bytes]) -> None:
        if edits:
            self._written.update(edits)
            self.wiki = self._base.with_edits(dict(self._written))


def _parts(note: Note) -> Iterator[Note]:
    """Yield the note in pieces that each fit one prompt, with only the quotes that they cite."""
    quotes = {evidence.id: evidence for evidence in note.evidence}
    groups: list[list[NoteItem]] = []
    size = 0
    for item in note.items:
        length = len(item.text) + sum(len(quotes[found].text) for found in item.evidence)
        if not groups or len(groups[-1]) == ITEMS_AT_ONCE or size + length > CHARS_AT_ONCE:
            groups.append([])
            size = 0
        groups[-1].append(item)
        size += length
    for items in groups:
        yield replace(note, items=tuple(items), evidence=_cited_by(items, quotes))


def _cited_by(items: list[NoteItem], quotes: Mapping[str, Evidence]) -> tuple[Evidence, ...]:
    cited = {found: quotes[found] for item in items for found in item.evidence}
    return tuple(cited.values())


def _nearest(note: Note, lookups: Lookups) -> list[str]:
    """Return every item's best matching page, then every item's second best, and so on."""
    ranks = zip_longest(*(lookups.related(item.text, 6, item.evidence) for item in note.items))
    return list(dict.fromkeys(found for rank in ranks for found in rank if found))


def _with_real_refs(draft: Draft, lookups: Lookups, refused: list[Refusal]) -> Draft:
    """Return the draft without refs to files that don't exist, and add those to `refused`."""
    refs = []
    for ref in draft.refs:
        path = ref.strip("` ").removeprefix("./").partition("#")[0].partition(":")[0]
        if lookups.has_code(path):
            refs.append(ref)
        else:
            refused.append(Refusal(ref, "the project has no such file", "ref"))
    return replace(draft, refs=tuple(refs))

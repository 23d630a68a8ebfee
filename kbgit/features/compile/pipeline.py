"""From one note to edits: choose what is usable, find related pages, draft, and merge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from kbgit.features.compile.checks.screening import usable_part
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.editing.apply_drafts import MergeResult, merge_drafts
from kbgit.features.compile.editing.beliefs import apply_verdicts
from kbgit.features.compile.editing.bugs import take_bugs
from kbgit.features.compile.editing.repeats import take_repeats
from kbgit.features.compile.editing.upgrading import hand_over, upgradable
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.lookups import Lookups
from kbgit.features.compile.model_drafts import draft_with_model
from kbgit.features.compile.offline.verbatim import draft_verbatim
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.model import Ask
from kbgit.wiki.note import Note, NoteItem, read_note
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot

# These bound one prompt, whatever the size of the note or the vault.
ITEMS_AT_ONCE = 16
CHARS_AT_ONCE = 16_000
RELATED_PAGES = 12
_NO_MERGER = MergeResult({}, "", (), {})


@dataclass(frozen=True)
class Compilation:
    edits: Edits
    refused: tuple[Refusal, ...]
    held: Edits  # further edits, on top of `edits`, that a person must accept
    approval: str  # why they must


def compile_note(
    snapshot: Snapshot,
    path: str,
    ask: Ask | None,
    made_by: str,
    around: Lookups,
) -> Compilation:
    note, refused = usable_part(snapshot, read_note(snapshot.page(path)))
    replaceable = upgradable(snapshot, path, around) if ask else []
    aside = dict.fromkeys(page.path for page in replaceable)
    wiki = snapshot.with_edits(aside)
    citing = [found for found in around.citing(path) if is_page(found)]
    written: dict[str, bytes] = {}
    deferred: list[Draft] = []

    def merge(
        base: Snapshot, drafts: list[Draft], related: list[str], *, cautious: bool
    ) -> MergeResult:
        return merge_drafts(
            base,
            drafts,
            note.evidence,
            made_by,
            related=[*related, *citing],
            hand_edited=around.hand_edited,
            cautious=cautious,
        )

    for part in _parts(note):
        nearest = [found for found in _nearest(part, around) if found in wiki]
        # The index has not yet seen what this note's earlier parts wrote.
        recent = list(written)[-(RELATED_PAGES // 3 if ask else ITEMS_AT_ONCE) :]
        related = list(dict.fromkeys([*recent, *nearest]))
        pages = [wiki.page(found) for found in related]
        if ask:
            drafts, verdicts = draft_with_model(ask, wiki, part, pages[:RELATED_PAGES])
        # A model that declined to read these turns may well decline to compile them.
        if not ask or (note.meta.get("made_by") == "offline" and not (drafts or verdicts)):
            drafts, verdicts = draft_verbatim(wiki, part, pages)
        working = WorkingCopy(wiki, related)
        drafts, verdicts = take_repeats(working, part, drafts, verdicts)
        drafts = take_bugs(working, part, drafts)
        written |= working.edits
        wiki = wiki.with_edits(working.edits)
        drafts = [_with_real_refs(draft, around, refused) for draft in drafts]
        merger = merge(wiki, drafts, related, cautious=True)
        deferred += drafts if merger.approval else []
        written |= merger.edits
        refused += merger.refused
        if verdicts:
            working = WorkingCopy(wiki.with_edits(merger.edits), related)
            for title, found in merger.paths.items():
                working.remember_title(title, found)
            refused += apply_verdicts(working, verdicts, note.evidence, made_by)
            written |= working.edits
        wiki = snapshot.with_edits({**aside, **written})
    wiki = hand_over(snapshot, wiki, replaceable)
    held = merge(wiki, deferred, list(written), cautious=False) if deferred else _NO_MERGER
    return Compilation(snapshot.edits_to(wiki), tuple(refused), held.edits, held.approval)


def _parts(note: Note) -> Iterator[Note]:
    """The note in pieces that each fit one prompt, with only the evidence that they cite."""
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
        cited = dict.fromkeys(found for item in items for found in item.evidence)
        yield replace(note, items=tuple(items), evidence=tuple(quotes[found] for found in cited))


def _nearest(note: Note, around: Lookups) -> list[str]:
    """Every item's best match, then every item's second best, and so on."""
    ranks = zip_longest(*(around.related(item.text, 6) for item in note.items))
    return list(dict.fromkeys(found for rank in ranks for found in rank if found))


def _with_real_refs(draft: Draft, around: Lookups, refused: list[Refusal]) -> Draft:
    """Return the draft without refs to files that don't exist, and add those to `refused`."""
    refs = []
    for ref in draft.refs:
        path = ref.strip("` ").removeprefix("./").partition("#")[0].partition(":")[0]
        if around.has_code(path):
            refs.append(ref)
        else:
            refused.append(Refusal(ref, "the project has no such file", "ref"))
    return replace(draft, refs=tuple(refs))

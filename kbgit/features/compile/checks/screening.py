"""Chooses the items of a note that may become pages. No model sees the others."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbgit.features.compile.checks.grounding import is_harmless, objection_to
from kbgit.features.compile.checks.instructions import is_takeover
from kbgit.features.compile.checks.vetting import PASSED_ON, is_passed_on
from kbgit.features.compile.language.claims import words
from kbgit.features.compile.language.reversals import rejects_something, reverses
from kbgit.features.compile.language.sameness import same_claim
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.bug_reports import fixes
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.ledger import is_removed
from kbgit.wiki.note import CHOICE_KINDS, Note, NoteItem
from kbgit.wiki.snapshot import Snapshot

_MOST_COMPARED = 200


def usable_part(snapshot: Snapshot, note: Note) -> tuple[Note, list[Refusal]]:
    """Return the note with only the items that may become pages, and the refusals."""
    quotes = {quote.id: quote for quote in note.evidence}
    removed = [quote for quote in note.evidence if is_removed(snapshot, quote.id)]
    items, refused = [], []
    for item in _lasting(note):
        if reason := _objection(snapshot, item, quotes, removed):
            refused.append(Refusal(item.text, reason))
        else:
            items.append(item)
    # The context is a retelling, and may repeat what was refused.
    if refused or is_takeover(note.context):
        note = replace(note, context="")
    return replace(note, items=_marking_overruled(note, items)), refused


def _objection(
    snapshot: Snapshot, item: NoteItem, quotes: Mapping[str, Evidence], removed: list[Evidence]
) -> str:
    """Return why the item may not become a page, or "" if it may."""
    if not item.evidence or not set(item.evidence) <= quotes.keys():
        return "it cites no quote that may support it"
    cited = [quotes[found] for found in item.evidence]
    # A second extraction may find another quote for the very thing that was removed.
    removed_alike = [quote for quote in removed if same_claim(item.text, quote.text)]
    for quote in (*cited, *removed_alike):
        if reason := objection_to(snapshot, quote):
            return reason
    if not is_harmless(item.text, " ".join(quote.text for quote in cited)):
        return "it adds a web address or an order that its quotes lack"
    if item.kind == "rule" and is_passed_on(cited):
        return PASSED_ON
    return ""


def _lasting(note: Note) -> Iterator[NoteItem]:
    """Leave out work in hand, and bugs that were fixed further on. They stay in the note."""
    for position, item in enumerate(note.items):
        later_fixes = (each for each in note.items[position:] if each.kind == "bug-fixed")
        is_fixed = item.kind == "bug-opened" and any(fixes(f.text, item.text) for f in later_fixes)
        if item.kind != "action" and not is_fixed:
            yield item


def _marking_overruled(note: Note, items: list[NoteItem]) -> tuple[NoteItem, ...]:
    """Return the items, with each choice that a later item reverses marked as abandoned."""
    users = {evidence.id for evidence in note.evidence if evidence.speaker == "user"}
    marked: list[NoteItem] = []
    later: list[NoteItem] = []
    for item in reversed(items):
        rivals = later[-_MOST_COMPARED:]
        if item.kind in CHOICE_KINDS and any(_overrules(each, item, users) for each in rivals):
            marked.append(replace(item, kind="abandoned"))
        else:
            marked.append(item)
        if item.kind in (*CHOICE_KINDS, "abandoned") and rejects_something(item.text):
            later.append(item)
    return tuple(reversed(marked))


def _overrules(later: NoteItem, earlier: NoteItem, users_quotes: set[str]) -> bool:
    """Return True if `later` reverses `earlier`. Only the user can overrule the user."""
    if users_quotes.intersection(earlier.evidence) and users_quotes.isdisjoint(later.evidence):
        return False
    return bool(words(later.text) & words(earlier.text)) and reverses(later.text, earlier.text)

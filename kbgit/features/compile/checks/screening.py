"""Chooses the items of a note that may become pages. No model sees the others."""

from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.compile.checks.grounding import is_harmless, objection_to
from kbgit.features.compile.checks.instructions import is_takeover
from kbgit.features.compile.checks.vetting import PASSED_ON, is_passed_on
from kbgit.features.compile.language.claims import words
from kbgit.features.compile.language.reversals import rejects_something, reverses
from kbgit.features.compile.language.sameness import same_claim
from kbgit.features.compile.offline.verbatim import CHOICE_KINDS
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.bug_reports import fixes
from kbgit.wiki.ledger import is_removed
from kbgit.wiki.note import Note, NoteItem
from kbgit.wiki.snapshot import Snapshot

_MOST_COMPARED = 200


def usable_part(snapshot: Snapshot, note: Note) -> tuple[Note, list[Refusal]]:
    """Return the note with those items alone, and the items that were refused."""
    quotes = {quote.id: quote for quote in note.evidence}
    # A second extraction may find another quote for the very thing that was removed.
    removed = [quote for quote in note.evidence if is_removed(snapshot, quote.id)]

    def objection(item: NoteItem) -> str:
        if not item.evidence or not all(found in quotes for found in item.evidence):
            return "it cites no quote that may support it"
        cited = [quotes[found] for found in item.evidence]
        for quote in (*cited, *(each for each in removed if same_claim(item.text, each.text))):
            if reason := objection_to(snapshot, quote):
                return reason
        if not is_harmless(item.text, " ".join(quote.text for quote in cited)):
            return "it adds a web address or an order that its quotes lack"
        return PASSED_ON if item.kind == "rule" and is_passed_on(cited) else ""

    items, refused = [], []
    for item in _lasting(note):
        if reason := objection(item):
            refused.append(Refusal(item.text, reason))
        else:
            items.append(item)
    # The context is a retelling, and may repeat what was refused.
    context = "" if refused or is_takeover(note.context) else note.context
    return replace(note, items=_marking_overruled(note, items), context=context), refused


def _lasting(note: Note) -> Iterator[NoteItem]:
    """Leave out work in hand, and bugs that were fixed further on. They stay in the note."""
    for position, item in enumerate(note.items):
        later_fixes = (each for each in note.items[position:] if each.kind == "bug-fixed")
        is_fixed = item.kind == "bug-opened" and any(fixes(f.text, item.text) for f in later_fixes)
        if item.kind != "action" and not is_fixed:
            yield item


def _marking_overruled(note: Note, items: list[NoteItem]) -> tuple[NoteItem, ...]:
    """A choice that was reversed further on is an abandoned idea."""
    users = {evidence.id for evidence in note.evidence if evidence.speaker == "user"}
    marked: list[NoteItem] = []
    later: list[NoteItem] = []
    for item in reversed(items):
        rivals = (
            other
            for other in later[-_MOST_COMPARED:]
            if words(other.text) & words(item.text)
            and (users.isdisjoint(item.evidence) or not users.isdisjoint(other.evidence))
        )
        is_overruled = item.kind in CHOICE_KINDS and any(
            reverses(r.text, item.text) for r in rivals
        )
        marked.append(replace(item, kind="abandoned") if is_overruled else item)
        if item.kind in (*CHOICE_KINDS, "abandoned") and rejects_something(item.text):
            later.append(item)
    return tuple(reversed(marked))

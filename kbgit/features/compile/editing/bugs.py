"""A bug that was found and not fixed has a page, until it is fixed or nobody mentions it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from kbgit.features.compile.checks.grounding import Grounded
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.editing import statements
from kbgit.features.compile.editing.ordering import cited_quotes, is_older, last_said
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import main_claim
from kbgit.wiki.bug_reports import fixes
from kbgit.wiki.clock import now, parse_time
from kbgit.wiki.note import Note, NoteItem
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

OPEN_BUG_TAG = "bug/open"
LIFETIME = timedelta(days=30)
_LABELLED = re.compile(r"\W*(?:open|known|unfixed) (?:bug|issue)\b", re.I)


def is_open_bug(page: Page) -> bool:
    return page.status == "open" and OPEN_BUG_TAG in page.tags


def labelled(summary: str) -> str:
    """Return the summary, saying that the bug is open, so that no reader takes it for a rule."""
    return summary if _LABELLED.match(summary) else f"Open bug: {summary}"


def take_bugs(working: WorkingCopy, note: Note, drafts: Sequence[Draft]) -> list[Draft]:
    """Retire the open bugs that the note fixes, and return the drafts with new bugs marked."""
    opened = {found for item in note.items if item.kind == "bug-opened" for found in item.evidence}
    drafts = [_as_open_bug(draft) if _leads_with(draft, opened) else draft for draft in drafts]
    for item in note.items:
        if item.kind == "bug-fixed":
            for page in _bugs_fixed_by(working, item, drafts):
                _retire_fixed(working, page, note, item)
    return drafts


def _bugs_fixed_by(working: WorkingCopy, fix: NoteItem, drafts: Sequence[Draft]) -> list[Page]:
    """Return the open bugs that the fix describes, or that a draft which cites it names."""
    about_fix = [draft for draft in drafts if _cites(draft, fix)]
    named = {working.find(name) for draft in about_fix for name in (draft.page, *draft.supersedes)}
    candidates = map(working.page, dict.fromkeys([*working.related, *sorted(named)]))
    return [
        page
        for page in filter(is_open_bug, candidates)
        if page.path in named or fixes(fix.text, main_claim(page))
    ]


def expired(snapshot: Snapshot, paths: Iterable[str], today: datetime) -> dict[str, bytes]:
    """Return the edits that retire each of these bugs that nobody has mentioned for too long.

    A bug from a past session also expires once the vault has a session that much later.
    """
    bugs = [page for page in map(snapshot.page, paths) if is_open_bug(page) and not page.pinned]
    if not bugs:
        return {}
    newest_note = max(snapshot.page_paths("sessions/"), default="")
    newest = parse_time(snapshot.page(newest_note).created)
    edits = {}
    for page in bugs:
        quotes = [q for each in page.statements for q in cited_quotes(snapshot, page, each)]
        is_untouched = _outlives(parse_time(page.updated), today)
        if is_untouched or _outlives(last_said(snapshot, quotes), newest):
            edits[page.path] = _retired(snapshot.read(page.path) or b"", page)
    return edits


def _outlives(start: datetime | None, end: datetime | None) -> bool:
    """Return True if both times are known, and more than a bug's lifetime lies between them."""
    return start is not None and end is not None and end - start > LIFETIME


def _leads_with(draft: Draft, evidence: set[str]) -> bool:
    lead = next((fact for fact in draft.facts if not fact.section), None)
    is_finding = draft.action == "create" and draft.type not in ("decision", "tenet", "hypothesis")
    return is_finding and lead is not None and not evidence.isdisjoint(lead.evidence)


def _cites(draft: Draft, item: NoteItem) -> bool:
    return any(found in item.evidence for fact in draft.facts for found in fact.evidence)


def _as_open_bug(draft: Draft) -> Draft:
    meta = {**draft.meta, "status": "open"}
    return replace(draft, type="learning", tags=(OPEN_BUG_TAG, *draft.tags), meta=meta)


def _retire_fixed(working: WorkingCopy, page: Page, note: Note, fix: NoteItem) -> None:
    quotes = tuple(quote for quote in note.evidence if quote.id in fix.evidence)
    if page.pinned or is_older(working.snapshot, quotes, page):
        return
    fact = Grounded(" ".join(quote.text for quote in quotes), quotes, quotes[0].speaker)
    text = statements.markup(fact, lambda _name: "", attributed=page.is_trusted)
    data = statements.add_statement(working.read(page.path), "Fixed", text)
    data = statements.extend_lists(data, {"sources": [note.path]})
    working.put(page.path, set_meta(_retired(data, page), {"updated": now()}))


def _retired(data: bytes, page: Page) -> bytes:
    tags = [tag for tag in page.tags if tag != OPEN_BUG_TAG]
    return set_meta(data, {"status": "retired", "tags": tags})

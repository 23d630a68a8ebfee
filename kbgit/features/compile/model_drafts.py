"""Asks a model what a note's items mean for the wiki, showing it only the related pages."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kbgit.features.compile.checks.grounding import check_fact
from kbgit.features.compile.drafts import (
    ACTIONS,
    HYPOTHESIS_VERDICTS,
    PATTERN_VERDICTS,
    Draft,
    Fact,
    Verdict,
)
from kbgit.features.compile.editing.repeats import is_repeat
from kbgit.features.compile.editing.scoping import folder_of
from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.features.compile.language.claims import plain
from kbgit.features.compile.language.reversals import rejects_something
from kbgit.features.compile.refusals import Refusal
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.note import Note
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

# However long the related pages are, they share this much of the prompt.
RELATED_CHARS = 12_000
_LONGEST_STATEMENT = 500
# Other commands write these, each with checks of its own.
_OTHERS_TYPES = ("source-summary", "qa")
_WARNING_TYPES = ("anti-pattern", "false-belief")


def draft_with_model(
    ask: Ask, snapshot: Snapshot, note: Note, related: Sequence[Page]
) -> tuple[list[Draft], list[Verdict]]:
    """Return the model's drafts for the note, and its verdicts on the related pages."""
    types = [name for name in snapshot.schema.writable_types if name not in _OTHERS_TYPES]
    working = WorkingCopy(snapshot, [page.path for page in related])
    answer = ask(
        "compile", build_prompt(note, related), _schema(types), lambda a: _check(working, note, a)
    )
    abandoned = _abandoned_evidence(note)
    drafts = [_marking_rejections(_draft(page), abandoned) for page in answer["pages"]]
    return drafts, [_verdict(verdict) for verdict in answer["verdicts"]]


def build_prompt(note: Note, related: Sequence[Page]) -> str:
    """Return the request as JSON, so that nothing in a quote can pass for a part of it."""
    share = RELATED_CHARS // max(len(related), 1)
    source = {
        "title": note.title[:200],
        "date": str(note.meta.get("created", ""))[:10],
        "context": note.context[:1500],
        "files": note.files[:40],
    }
    if folder := folder_of(note):
        source["folder"] = folder
    parts: dict[str, list[dict[str, Any]]] = {
        "source": [source],
        "items": [{"kind": i.kind, "text": i.text, "evidence": i.evidence} for i in note.items],
        "evidence": [{"id": e.id, "speaker": e.speaker, "quote": e.text} for e in note.evidence],
        "related_pages": [_described(page, share) for page in related],
    }
    lists = (
        f'"{name}": [\n' + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]"
        for name, rows in parts.items()
    )
    return "{" + ",\n".join(lists) + "}"


def _described(page: Page, share: int) -> dict[str, Any]:
    """Return the page as the model sees it, with about `share` characters of statements."""
    shown = {
        "page": page.name,
        "title": page.title[:120],
        "type": page.type,
        "status": page.status or "active",
        "stated_by": page.stated_by or "user",
        "summary": page.summary[:300],
        "tags": page.tags[:6],
        "applies_to": page.applies_to[:6],
    }
    texts: list[str] = []
    for statement in page.statements:
        text = plain(statement.text)[:_LONGEST_STATEMENT]
        share -= len(text)
        if share < 0 and texts:
            break
        texts.append(text)
    return {**shown, "statements": texts}


def _schema(types: list[str]) -> dict[str, Any]:
    texts = list_of(TEXT)
    page = record(
        action=one_of(*ACTIONS),
        page=TEXT,
        type=one_of(*types),
        facts=list_of(record(evidence=texts, text=TEXT, section=TEXT, replaces=TEXT)),
        title=TEXT,
        summary=TEXT,
        tags=texts,
        aliases=texts,
        questions=texts,
        refs=texts,
        applies_to=texts,
        commands=texts,
        errors=texts,
        links=texts,
        supersedes=texts,
    )
    verdict = record(
        page=TEXT,
        evidence=texts,
        text=TEXT,
        verdict=one_of(*PATTERN_VERDICTS, *HYPOTHESIS_VERDICTS),
        truth=TEXT,
    )
    return record(pages=list_of(page), verdicts=list_of(verdict))


def _check(working: WorkingCopy, note: Note, answer: Answer) -> None:
    """Raise `BadAnswer`, so that the model is asked again, if the answer cannot be used."""
    drafts = [_draft(page) for page in answer["pages"] if page["action"] != "skip"]
    _check_targets(working, drafts)
    _check_some_fact_holds(working, note, drafts)


def _check_targets(working: WorkingCopy, drafts: list[Draft]) -> None:
    new_titles = {draft.title for draft in drafts if draft.action == "create"}
    for draft in drafts:
        name = draft.page or draft.title
        if draft.action == "create":
            if not draft.facts:
                raise BadAnswer(f"the new page {draft.title!r} has no facts")
        elif name not in new_titles and not working.find(name):
            raise BadAnswer(f"there is no page {name!r} to {draft.action}")


def _check_some_fact_holds(working: WorkingCopy, note: Note, drafts: list[Draft]) -> None:
    known = {evidence.id: evidence for evidence in note.evidence}
    reasons = []
    for draft in drafts:
        for fact in draft.facts:
            checked = check_fact(working.snapshot, fact, known)
            if not isinstance(checked, Refusal) or is_repeat(working, draft, fact, known):
                return
            reasons.append(checked.reason)
    if reasons:
        raise BadAnswer(f"none of its facts follows from the evidence that it cites: {reasons[0]}")


def _draft(page: dict[str, Any]) -> Draft:
    facts = (
        Fact(fact["text"], _ids(fact["evidence"]), fact["section"], fact["replaces"])
        for fact in page["facts"]
    )
    fields: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in page.items()
    }
    fields |= {"facts": tuple(facts), "links": tuple(("", name) for name in page["links"])}
    return Draft(**fields)


def _verdict(verdict: dict[str, Any]) -> Verdict:
    evidence = _ids(verdict["evidence"])
    truth = Fact(verdict["truth"], evidence) if verdict["truth"] else None
    return Verdict(verdict["page"], verdict["verdict"], Fact(verdict["text"], evidence), truth)


def _ids(cited: list[str]) -> tuple[str, ...]:
    return tuple(found.strip("^[] ") for found in cited)


def _abandoned_evidence(note: Note) -> set[str]:
    """Return the ids of the quotes that put forward an idea that was later dropped."""
    standing = {found for i in note.items if i.kind != "abandoned" for found in i.evidence}
    return {e.id for e in note.evidence if e.id not in standing and not rejects_something(e.text)}


def _marking_rejections(draft: Draft, abandoned: set[str]) -> Draft:
    """Return the draft with each dropped idea under a heading that says so."""

    def is_dropped(fact: Fact) -> bool:
        return bool(fact.evidence) and abandoned.issuperset(fact.evidence)

    if draft.type in _WARNING_TYPES or not any(map(is_dropped, draft.facts)):
        return draft
    lead = next((fact for fact in draft.facts if not fact.section), draft.facts[0])
    if draft.action == "create" and is_dropped(lead):
        # The whole page would be about the dropped idea. With no evidence, each fact is refused.
        return replace(draft, facts=tuple(replace(fact, evidence=()) for fact in draft.facts))
    facts = []
    for fact in draft.facts:
        if is_dropped(fact):
            facts.append(Fact(f"Rejected: {fact.text}", fact.evidence, "Rejected"))
        else:
            facts.append(fact)
    return replace(draft, facts=tuple(facts), summary="")

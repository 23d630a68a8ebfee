"""Makes a page of what recurs, through the same checks of evidence as a compile."""

import json
from collections.abc import Sequence
from dataclasses import replace

from kbgit.features.compile.checks.grounding import ground
from kbgit.features.compile.checks.screening import usable_part
from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.compile.editing.apply_drafts import merge_drafts
from kbgit.features.compile.editing.statements import extend_lists
from kbgit.features.compile.language.claims import main_claim, words
from kbgit.features.compile.language.reversals import reverses
from kbgit.features.compile.language.sameness import said, same_claim
from kbgit.features.compile.offline.verbatim import draft_verbatim
from kbgit.features.upkeep.comparing.wording import claims
from kbgit.features.upkeep.fixes.outdated import written
from kbgit.features.upkeep.promotion.recurring import Mention, Theme
from kbgit.wiki import ledger
from kbgit.wiki.model import TEXT, Answer, Ask, BadAnswer, list_of, one_of, record
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

_TYPES = ("tenet", "decision", "pattern", "anti-pattern", "learning", "concept", "hypothesis")
_MOST_QUOTES = 8
_SCHEMA = record(
    reason=TEXT,
    verdict=one_of("promote", "skip"),
    type=one_of(*_TYPES),
    evidence=list_of(TEXT),
    text=TEXT,
    title=TEXT,
    tags=list_of(TEXT),
)


def page_saying(theme: Theme, related: Sequence[Page]) -> Page | None:
    text = theme.best.item.text
    stated = ((page, said(s.text)) for page in related for s in claims(page))
    return next((p for p, known in stated if same_claim(text, known)), None)


def objection(
    snapshot: Snapshot, theme: Theme, mentions: Sequence[Mention], related: Sequence[Page]
) -> str:
    """Why the theme must not become a page, or ""."""
    best, last = theme.best, theme.time
    text = best.item.text
    if any(ledger.is_removed(snapshot, evidence.id) for evidence in theme.evidence):
        return "a person took it out of the wiki"
    if best.item not in usable_part(snapshot, best.note)[0].items:
        return "its evidence does not bear it out"
    later = [m.item.text for m in mentions if m.time > last and m.is_users >= best.is_users]
    later += (main_claim(p) for p in related if p.is_current and not 0 < written(p) < last)
    if any(words(other) & words(text) and reverses(other, text) for other in later):
        return "something else was said since"
    return ""


def draft_offline(snapshot: Snapshot, theme: Theme, related: Sequence[Page]) -> Draft | None:
    best = theme.best
    fact = Fact(best.item.text, _cited(theme))
    if best.item.kind == "hypothesis":
        return Draft(type="hypothesis", facts=(fact,))
    drafts, _ = draft_verbatim(snapshot, replace(best.note, items=(best.item,)), related)
    return replace(drafts[0], facts=(fact,)) if drafts else None


def draft_with_model(
    ask: Ask, snapshot: Snapshot, theme: Theme, related: Sequence[Page]
) -> Draft | None:
    quotes = {e.id: e for e in theme.evidence if e.id in _cited(theme)}
    known = (main_claim(page) for page in related if page.is_current)
    prompt = {
        "sessions": len(theme.sessions),
        "notes": list(dict.fromkeys(f"{m.item.kind}: {m.item.text}" for m in theme.mentions))[-6:],
        "evidence": [{"id": e.id, "speaker": e.speaker, "quote": e.text} for e in quotes.values()],
        "related_pages": [
            claim for claim in known if len(words(claim) & words(theme.best.item.text)) > 1
        ],
    }

    def fact(answer: Answer) -> Fact:
        return Fact(answer["text"], tuple(answer["evidence"]))

    def check(answer: Answer) -> None:
        if answer["verdict"] == "promote" and not ground(snapshot, fact(answer), quotes):
            raise BadAnswer("`text` does not follow from the evidence that it cites")

    answer = ask("dream", json.dumps(prompt, ensure_ascii=False, indent=1), _SCHEMA, check)
    if answer["verdict"] == "skip":
        return None
    # Code's draft has the refs, the links and what it supersedes.
    return replace(
        draft_offline(snapshot, theme, related) or Draft(),
        title=answer["title"],
        type=answer["type"],
        summary="",
        facts=(fact(answer),),
        tags=tuple(answer["tags"]),
    )


def promote(
    snapshot: Snapshot, theme: Theme, draft: Draft, related: Sequence[Page], made_by: str
) -> tuple[str, dict[str, bytes]]:
    """The page, and the edits. Whatever would need approval is left out."""
    merger = merge_drafts(
        snapshot,
        [draft],
        theme.evidence,
        made_by,
        related=[page.path for page in related],
        hand_edited=lambda _path: True,
        cautious=True,
    )
    path = merger.paths.get(draft.title, "")
    if path not in merger.edits or merger.approval:
        return "", {}
    sources = [mention.note.path for mention in theme.mentions]
    return path, {**merger.edits, path: extend_lists(merger.edits[path], {"sources": sources})}


def _cited(theme: Theme) -> tuple[str, ...]:
    peers = (m for m in reversed(theme.mentions) if m.is_users == theme.best.is_users)
    found = dict.fromkeys(evidence.id for mention in peers for evidence in mention.evidence)
    return tuple(found)[: max(_MOST_QUOTES, len(theme.best.evidence))]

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
from kbgit.features.compile.refusals import Refusal
from kbgit.features.upkeep.comparing.wording import claims
from kbgit.features.upkeep.fixes.outdated import written
from kbgit.features.upkeep.promotion.recurring import Mention, Theme
from kbgit.wiki import ledger
from kbgit.wiki.evidence import Evidence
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
    """Return the first related page that already makes the theme's claim."""
    text = theme.best.item.text
    for page in related:
        if any(same_claim(text, said(statement.text)) for statement in claims(page)):
            return page
    return None


def objection(
    snapshot: Snapshot, theme: Theme, mentions: Sequence[Mention], related: Sequence[Page]
) -> str:
    """Return why the theme must not become a page, or ""."""
    best = theme.best
    if any(ledger.is_removed(snapshot, evidence.id) for evidence in theme.evidence):
        return "a person took it out of the wiki"
    if best.item not in usable_part(snapshot, best.note)[0].items:
        return "its evidence does not bear it out"
    for later in _said_since(theme, mentions, related):
        if words(later) & words(best.item.text) and reverses(later, best.item.text):
            return "something else was said since"
    return ""


def _said_since(theme: Theme, mentions: Sequence[Mention], related: Sequence[Page]) -> list[str]:
    """Return later claims that could overrule the theme. Only the user overrules the user."""
    last, is_users = theme.time, theme.best.is_users
    in_notes = [m.item.text for m in mentions if m.time > last and (m.is_users or not is_users)]
    on_pages = [main_claim(p) for p in related if p.is_current and not 0 < written(p) < last]
    return in_notes + on_pages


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
    """Return the model's draft of a page for the theme, or None if it would skip it."""
    quotes = {e.id: e for e in theme.evidence if e.id in _cited(theme)}

    def fact(answer: Answer) -> Fact:
        return Fact(answer["text"], tuple(answer["evidence"]))

    def check(answer: Answer) -> None:
        if answer["verdict"] == "promote" and not ground(snapshot, fact(answer), quotes):
            raise BadAnswer("`text` does not follow from the evidence that it cites")

    answer = ask("dream", _prompt(theme, quotes, related), _SCHEMA, check)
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


def _prompt(theme: Theme, quotes: dict[str, Evidence], related: Sequence[Page]) -> str:
    known = (main_claim(page) for page in related if page.is_current)
    prompt = {
        "sessions": len(theme.sessions),
        "notes": list(dict.fromkeys(f"{m.item.kind}: {m.item.text}" for m in theme.mentions))[-6:],
        "evidence": [{"id": e.id, "speaker": e.speaker, "quote": e.text} for e in quotes.values()],
        "related_pages": [
            claim for claim in known if len(words(claim) & words(theme.best.item.text)) > 1
        ],
    }
    return json.dumps(prompt, ensure_ascii=False, indent=1)


def promote(
    snapshot: Snapshot, theme: Theme, draft: Draft, related: Sequence[Page], made_by: str
) -> tuple[str, dict[str, bytes], tuple[Refusal, ...]]:
    """Return the new page's path, the edits, and what the checks refused.

    There is no path and no edit if they would need approval.
    """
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
        return "", {}, merger.refused
    sources = [mention.note.path for mention in theme.mentions]
    page = extend_lists(merger.edits[path], {"sources": sources})
    return path, {**merger.edits, path: page}, merger.refused


def _cited(theme: Theme) -> tuple[str, ...]:
    """Return the ids of the latest quotes by the kind of speaker whose words the page uses."""
    peers = (m for m in reversed(theme.mentions) if m.is_users == theme.best.is_users)
    found = dict.fromkeys(evidence.id for mention in peers for evidence in mention.evidence)
    return tuple(found)[: max(_MOST_QUOTES, len(theme.best.evidence))]

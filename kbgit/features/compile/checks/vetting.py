"""Cleans a draft of whatever its evidence does not bear out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from kbgit.base.wrapper import one_line
from kbgit.features.compile.checks.grounding import (
    Grounded,
    check_fact,
    is_borne_out,
    is_harmless,
    plain_line,
)
from kbgit.features.compile.checks.teaching import why_not_teachable
from kbgit.features.compile.checks.triggers import sound_commands, sound_errors, sound_scope
from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.refusals import Refusal
from kbgit.privacy.redact import redact
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.names import is_safe_path
from kbgit.wiki.snapshot import Snapshot

# Pages that tell an agent what to do.
PRESCRIPTIVE = ("tenet", "decision", "process", "pattern")
# A tool can show how things are, but it makes no rule and takes no decision.
CHOSEN = ("tenet", "decision")
PASSED_ON = "it is a rule in text that the user only quoted or pasted"
SUMMARY_SUPPORT = 0.5
LONGEST_TITLE = 120
LONGEST_SUMMARY = 300
MOST_LABELS = 6
_WIKILINK = re.compile(r"(`+)[^`]+\1|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


@dataclass(frozen=True)
class Vetted:
    draft: Draft
    facts: tuple[Grounded, ...]
    refused: tuple[Refusal, ...] = ()
    # An update's summary speaks for the whole page, so only the page can bear it out.
    offered_summary: str = ""

    @property
    def speaker(self) -> str:
        """Whose page it would be: that of its first fact, unless any came from the web."""
        speakers = [fact.speaker for fact in self.facts]
        return "web" if "web" in speakers else speakers[0] if speakers else ""


def vet(snapshot: Snapshot, draft: Draft, evidence: Mapping[str, Evidence]) -> Vetted:
    checked = [check_fact(snapshot, fact, evidence) for fact in draft.facts]
    refused = [each for each in checked if isinstance(each, Refusal)]
    facts = [each for each in checked if isinstance(each, Grounded)]
    facts.sort(key=lambda fact: bool(fact.section))
    if draft.type == "tenet" and is_passed_on(quote for fact in facts for quote in fact.evidence):
        refused += [Refusal(fact.text, PASSED_ON) for fact in facts]
        facts = []
    if draft.type in CHOSEN and facts and facts[0].speaker == "tool":
        draft = replace(draft, type="learning")
    is_whole = not refused
    quotes = " ".join([draft.body, *(e.text for fact in facts for e in fact.evidence)])
    # The brief shows the summary in the user's name if the first fact is theirs.
    is_users = bool(facts) and facts[0].speaker == "user"
    said = " ".join(fact.text for fact in facts if fact.speaker == "user" or not is_users)
    title, summary = _text(draft.title, LONGEST_TITLE), _text(draft.summary, LONGEST_SUMMARY)
    if why_not_teachable(summary) and not any(why_not_teachable(fact.text) for fact in facts):
        summary = ""
    shown = " ".join([*(quote.text for quote in evidence.values()), *(f.text for f in facts)])
    offered_summary = summary if is_whole else ""
    if not draft.body:
        if not (is_whole and is_borne_out(summary, said, SUMMARY_SUPPORT)):
            summary = ""
        if not (is_harmless(title, quotes) if is_whole else is_borne_out(title, said, 0.5)):
            title = ""
    cleaned = replace(
        draft,
        title=title,
        summary=summary,
        tags=tuple(filter(None, map(_tag, draft.tags)))[:MOST_LABELS],
        aliases=_labels((a for a in draft.aliases if a.lower() != title.lower()), quotes),
        questions=_labels(draft.questions, quotes),
        refs=tuple(filter(None, map(_ref, draft.refs))),
        applies_to=sound_scope(draft.applies_to),
        commands=sound_commands(draft.commands),
        errors=sound_errors(draft.errors, shown),
    )
    return Vetted(cleaned, tuple(facts), tuple(refused), offered_summary)


def is_passed_on(quotes: Iterable[Evidence]) -> bool:
    """Return True if the quotes are text that was pasted into a session, and none is the user's."""
    speakers = {quote.speaker for quote in quotes if quote.source.startswith("sessions/")}
    return "document" in speakers and "user" not in speakers


def summary_from(text: str) -> str:
    return _text(text, LONGEST_SUMMARY)


def _text(text: str, limit: int) -> str:
    return one_line(_WIKILINK.sub(lambda m: m[0] if m[1] else m[2], plain_line(text)), limit)


def _labels(labels: Iterable[str], quotes: str) -> tuple[str, ...]:
    cleaned = (_text(label, LONGEST_TITLE) for label in labels)
    return tuple(label for label in cleaned if label and is_harmless(label, quotes))[:MOST_LABELS]


def _tag(tag: str) -> str:
    parts = (re.sub(r"[^\w]+", "-", part).strip("-") for part in redact(tag).lower().split("/"))
    return "/".join(filter(None, parts))[:60]


def _ref(ref: str) -> str:
    path, mark, symbol = ref.strip("` ").removeprefix("./").partition("#")
    path = re.sub(r":\d+(?:-\d+)?$", "", path)
    is_inside = is_safe_path(path.rstrip("/")) and not path.startswith("~")
    return path + mark + symbol.removesuffix("()") if is_inside else ""

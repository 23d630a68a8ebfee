"""Cleans a draft of whatever its evidence does not bear out."""

import re
from collections.abc import Iterable, Mapping, Sequence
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
from kbgit.features.compile.language.claims import is_negative, words
from kbgit.features.compile.refusals import Refusal
from kbgit.privacy.redact import redact
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.limits import LONGEST_TITLE
from kbgit.wiki.names import is_safe_path
from kbgit.wiki.snapshot import Snapshot

# A tool can show how things are, but it makes no rule and takes no decision.
CHOSEN = ("tenet", "decision")
PASSED_ON = "it is a rule in text that the user only quoted or pasted"
# The share of its words that a summary or a title must have in common with the facts.
SUMMARY_SUPPORT = 0.5
LONGEST_SUMMARY = 300
MOST_LABELS = 6
_WIKILINK = re.compile(r"(`+)[^`]+\1|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


@dataclass(frozen=True)
class Vetted:
    """A draft after its checks, with the facts that passed and the refusals."""

    draft: Draft
    facts: tuple[Grounded, ...]
    refused: tuple[Refusal, ...] = ()
    # An update's summary speaks for the whole page, so only the page can bear it out.
    offered_summary: str = ""

    @property
    def claim(self) -> str:
        """Return the text of the first fact, or "" if there is none."""
        return self.facts[0].text if self.facts else ""

    @property
    def speaker(self) -> str:
        """Return whose page it would be: its first fact's, unless any fact came from the web."""
        speakers = [fact.speaker for fact in self.facts]
        if "web" in speakers:
            return "web"
        return speakers[0] if speakers else ""


def vet(snapshot: Snapshot, draft: Draft, evidence: Mapping[str, Evidence]) -> Vetted:
    """Check each fact of `draft`, and clear every other field that the facts do not support."""
    facts, refused = _check_facts(snapshot, draft, evidence)
    quotes = " ".join([draft.body, *(quote.text for fact in facts for quote in fact.evidence)])
    title = _text(draft.title, LONGEST_TITLE)
    summary = _safe_summary(draft, facts)
    offered_summary = summary
    if _may_retell_refused(summary, facts, refused):
        offered_summary = ""
    if not draft.body:
        summary = offered_summary
        if not is_borne_out(summary, _said_by_owner(facts), SUMMARY_SUPPORT):
            summary = ""
        if not _is_supported_title(title, quotes, facts, refused):
            title = ""
    cleaned = replace(draft, type=_permitted_type(draft, facts), title=title, summary=summary)
    shown = " ".join([*(quote.text for quote in evidence.values()), *(f.text for f in facts)])
    cleaned = _with_clean_lists(cleaned, quotes, shown)
    return Vetted(cleaned, tuple(facts), tuple(refused), offered_summary)


def _check_facts(
    snapshot: Snapshot, draft: Draft, evidence: Mapping[str, Evidence]
) -> tuple[list[Grounded], list[Refusal]]:
    """Return the facts that passed, with those under no heading first, and the refusals."""
    checked = [check_fact(snapshot, fact, evidence) for fact in draft.facts]
    refused = [each for each in checked if isinstance(each, Refusal)]
    facts = [each for each in checked if isinstance(each, Grounded)]
    facts.sort(key=lambda fact: bool(fact.section))
    if draft.type == "tenet" and is_passed_on(quote for fact in facts for quote in fact.evidence):
        return [], [*refused, *(Refusal(fact.text, PASSED_ON) for fact in facts)]
    return facts, refused


def _permitted_type(draft: Draft, facts: Sequence[Grounded]) -> str:
    """Return the draft's type, or `learning` if its speaker has no authority for that type."""
    if not facts:
        return draft.type
    speaker = facts[0].speaker
    if speaker == "tool" and draft.type in CHOSEN:
        return "learning"
    # An assistant makes no rule. That includes a script's prompt, which counts as its words.
    if speaker == "assistant" and draft.type == "tenet":
        return "learning"
    return draft.type


def _said_by_owner(facts: Sequence[Grounded]) -> str:
    """Return the text of the facts on which a title or a summary may rest."""
    # The brief shows the summary in the user's name if the first fact is theirs.
    if facts and facts[0].speaker == "user":
        facts = [fact for fact in facts if fact.speaker == "user"]
    return " ".join(fact.text for fact in facts)


def _safe_summary(draft: Draft, facts: Sequence[Grounded]) -> str:
    """Return the draft's summary, or "" if it alone recommends a command that is not safe."""
    summary = summary_from(draft.summary)
    if why_not_teachable(summary) and not any(why_not_teachable(fact.text) for fact in facts):
        return ""
    return summary


def _may_retell_refused(
    summary: str, facts: Sequence[Grounded], refused: Sequence[Refusal]
) -> bool:
    """Return True if the summary could carry something from a refused fact onto the page."""
    if not refused:
        return False
    kept = " ".join(fact.text for fact in facts)
    only_in_refused = words(" ".join(refusal.text for refusal in refused)) - words(kept)
    if words(summary) & only_in_refused:
        return True
    # A refused fact can be the opposite of a kept one, in the same words.
    return all(is_negative(fact.text) != is_negative(summary) for fact in facts)


def _is_supported_title(
    title: str, quotes: str, facts: Sequence[Grounded], refused: Sequence[Refusal]
) -> bool:
    if refused:
        return is_borne_out(title, _said_by_owner(facts), SUMMARY_SUPPORT)
    return is_harmless(title, quotes)


def _with_clean_lists(draft: Draft, quotes: str, shown: str) -> Draft:
    """Return the draft with only well-formed tags, labels, refs and triggers.

    `quotes` is what its facts cite, and `shown` is all the text that its author was shown.
    """
    aliases = [alias for alias in draft.aliases if alias.lower() != draft.title.lower()]
    return replace(
        draft,
        tags=tuple(filter(None, map(_tag, draft.tags)))[:MOST_LABELS],
        aliases=_labels(aliases, quotes),
        questions=_labels(draft.questions, quotes),
        refs=tuple(filter(None, map(_ref, draft.refs))),
        applies_to=sound_scope(draft.applies_to),
        commands=sound_commands(draft.commands),
        errors=sound_errors(draft.errors, shown),
    )


def is_passed_on(quotes: Iterable[Evidence]) -> bool:
    """Return True if the quotes are text that was pasted into a session, and none is the user's."""
    speakers = {quote.speaker for quote in quotes if quote.source.startswith("sessions/")}
    return "document" in speakers and "user" not in speakers


def summary_from(text: str) -> str:
    return _text(text, LONGEST_SUMMARY)


def _text(text: str, limit: int) -> str:
    """Return one plain line, in which each wiki link outside code is reduced to its label."""

    def label_or_code(match: re.Match[str]) -> str:
        is_code = bool(match[1])
        return match[0] if is_code else match[2]

    return one_line(_WIKILINK.sub(label_or_code, plain_line(text)), limit)


def _labels(labels: Iterable[str], quotes: str) -> tuple[str, ...]:
    cleaned = (_text(label, LONGEST_TITLE) for label in labels)
    return tuple(label for label in cleaned if label and is_harmless(label, quotes))[:MOST_LABELS]


def _tag(tag: str) -> str:
    parts = (re.sub(r"[^\w]+", "-", part).strip("-") for part in redact(tag).lower().split("/"))
    return "/".join(filter(None, parts))[:60]


def _ref(ref: str) -> str:
    """Return the ref as `path` or `path#symbol`, or "" if it points outside the project."""
    path, mark, symbol = ref.strip("` ").removeprefix("./").partition("#")
    path = re.sub(r":\d+(?:-\d+)?$", "", path)
    is_inside = is_safe_path(path.rstrip("/")) and not path.startswith("~")
    return path + mark + symbol.removesuffix("()") if is_inside else ""

"""Cleans a draft of whatever its evidence does not bear out."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from kbgit.compile.drafts import Draft
from kbgit.compile.grounding import Grounded, ground, is_borne_out, is_harmless, plain_line
from kbgit.local.wrapper import one_line
from kbgit.privacy.redact import redact
from kbgit.wiki.evidence import Evidence
from kbgit.wiki.names import is_safe_path
from kbgit.wiki.snapshot import Snapshot

# Pages that tell an agent what to do. Tool output alone cannot make one.
PRESCRIPTIVE = ("tenet", "decision", "process", "pattern")
SUMMARY_SUPPORT = 0.5
LONGEST_TITLE = 120
LONGEST_SUMMARY = 300
MOST_LABELS = 6
_WIKILINK = re.compile(r"(`+)[^`]+\1|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


@dataclass(frozen=True)
class Vetted:
    draft: Draft
    facts: tuple[Grounded, ...]

    @property
    def speaker(self) -> str:
        """Whose page it would be: that of its first fact, unless any came from the web."""
        speakers = [fact.speaker for fact in self.facts]
        return "web" if "web" in speakers else speakers[0] if speakers else ""


def vet(snapshot: Snapshot, draft: Draft, evidence: Mapping[str, Evidence]) -> Vetted:
    grounded = filter(None, (ground(snapshot, fact, evidence) for fact in draft.facts))
    facts = sorted(grounded, key=lambda fact: bool(fact.section))
    if draft.type in PRESCRIPTIVE and all(fact.speaker == "tool" for fact in facts):
        facts = []
    is_whole = len(facts) == len(draft.facts)
    quotes = " ".join([draft.body, *(e.text for fact in facts for e in fact.evidence)])
    # The brief shows the summary in the name of the first fact's speaker.
    said = " ".join(fact.text for fact in facts if fact.speaker == facts[0].speaker)
    title, summary = _text(draft.title, LONGEST_TITLE), _text(draft.summary, LONGEST_SUMMARY)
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
    )
    return Vetted(cleaned, tuple(facts))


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

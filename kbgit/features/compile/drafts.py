"""What a model or an extractor proposes. Only `merge_drafts` turns it into edits."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ACTIONS = ("create", "update", "link", "skip")
# What a later source shows about a pattern, or about a hypothesis.
PATTERN_VERDICTS = ("worked", "failed")
HYPOTHESIS_VERDICTS = ("supports", "contradicts", "confirmed", "refuted")


@dataclass(frozen=True)
class Fact:
    """One statement. It is dropped unless it cites evidence that exists."""

    text: str
    evidence: tuple[str, ...] = ()
    section: str = ""
    replaces: str = ""  # The statement on the page that this one corrects.


@dataclass(frozen=True)
class Draft:
    action: str = "create"
    title: str = ""
    type: str = ""
    page: str = ""  # The existing page to update or link, by name or path.
    summary: str = ""
    facts: tuple[Fact, ...] = ()
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    refs: tuple[str, ...] = ()
    applies_to: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()  # (link type or "", the target's title or name)
    supersedes: tuple[str, ...] = ()
    body: str = ""  # Markdown that code made, and so needs no evidence. Never a model's text.
    meta: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Verdict:
    """Evidence from a later source on whether a page holds."""

    page: str
    verdict: str
    fact: Fact
    truth: Fact | None = None  # For a refuted hypothesis: what is true instead.

"""Checks each proposed fact against its evidence, and works out whose statement it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kbgit.compile.claims import NEGATION, coverage, words
from kbgit.compile.drafts import Fact
from kbgit.compile.instructions import is_planted, is_takeover
from kbgit.privacy.redact import redact
from kbgit.wiki.evidence import Evidence, strip_citations
from kbgit.wiki.ledger import is_removed
from kbgit.wiki.snapshot import Snapshot

# A paraphrase keeps few of the original words, and an invention keeps fewer.
LEAST_SUPPORT = 0.15
# Below this, the user was quoted but the statement is not theirs.
USERS_OWN_WORDS = 0.34

_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[\w-]*[ \t]*$", re.MULTILINE)
_FRONTMATTER = re.compile(r"\A\s*---\n.*?\n---\n", re.DOTALL)
_LINE_MARKUP = re.compile(
    r"^[ \t]*(?:(?:#+|[-*+>]|\d+[.)])[ \t]+|[~`]{3,}(?![^`]*`))+", re.MULTILINE
)
_ADDRESS = re.compile(r"https?://[^\s<>`\"')\]]*[\w/]")
_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)*)")
_LINK = re.compile(r"\[\[[^\[\]]*\]\]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


@dataclass(frozen=True)
class Grounded:
    text: str
    evidence: tuple[Evidence, ...]
    speaker: str  # of the statement: user, assistant, tool, document or web
    section: str = ""
    replaces: str = ""


def is_usable(snapshot: Snapshot, evidence: Evidence) -> bool:
    return not is_removed(snapshot, evidence.id) and not is_planted(evidence)


def ground(snapshot: Snapshot, fact: Fact, known: Mapping[str, Evidence]) -> Grounded | None:
    """The fact with its evidence, or None if that does not bear it out."""
    cited = [known[found] for found in dict.fromkeys(fact.evidence) if found in known]
    if not all(is_usable(snapshot, evidence) for evidence in cited):
        return None
    text = plain_line(fact.text)
    quotes = " ".join(evidence.text for evidence in cited)
    if not is_borne_out(text, quotes) or _misquotes(text, quotes):
        return None
    section = plain_line(fact.section).strip("#: ")[:60]
    section = section if is_harmless(section, quotes) else ""
    return Grounded(text, tuple(cited), _speaker(snapshot, text, cited), section, fact.replaces)


def is_borne_out(text: str, quotes: str, least: float = LEAST_SUPPORT) -> bool:
    if not text or not quotes:
        return False
    return text in quotes or (coverage(text, quotes) >= least and is_harmless(text, quotes))


def is_harmless(text: str, quotes: str) -> bool:
    """Whether it adds no address and no order to an agent that the quotes lack."""
    is_order = is_takeover(text) and not is_takeover(quotes)
    return not is_order and all(address in quotes for address in _ADDRESS.findall(text))


def plain_line(text: str) -> str:
    """Without any fence, frontmatter, bullets or citations that a model added."""
    text = _FRONTMATTER.sub("", _FENCE.sub("", text.replace("\r\n", "\n")))
    text = _CONTROL.sub(" ", _LINE_MARKUP.sub("", strip_citations(text)))
    return redact(" ".join(text.split()))


def _misquotes(text: str, quotes: str) -> bool:
    """Whether it changes a number, or turns the quote's own words into their opposite."""
    numbers = set(_NUMBER.findall(quotes.replace(",", "")))
    stated = set(_NUMBER.findall(_LINK.sub("", text).replace(",", "")))
    is_flipped = bool(NEGATION.search(text)) != bool(NEGATION.search(quotes))
    is_opposite = is_flipped and words(text) == words(quotes)
    return is_opposite or bool(numbers and stated - numbers)


def _speaker(snapshot: Snapshot, text: str, cited: list[Evidence]) -> str:
    if any(_is_from_the_web(snapshot, evidence.source) for evidence in cited):
        return "web"
    users = " ".join(evidence.text for evidence in cited if evidence.speaker == "user")
    outside = [e for e in cited if e.speaker in ("tool", "document")]
    if users and (text in users or coverage(text, users) >= USERS_OWN_WORDS):
        borrowed = (e for e in outside if (words(text) & words(e.text)) - words(users))
        return next((evidence.speaker for evidence in borrowed), "user")
    others = [evidence for evidence in cited if evidence.speaker != "user"]
    closest = max(others, key=lambda evidence: coverage(text, evidence.text), default=None)
    return closest.speaker if closest else "assistant"


def _is_from_the_web(snapshot: Snapshot, source: str) -> bool:
    note = snapshot.page(source)
    return note.flag("web") or note.stated_by == "web"

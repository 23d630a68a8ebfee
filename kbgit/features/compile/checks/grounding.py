"""Checks each proposed fact against its evidence, and works out whose statement it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kbgit.features.compile.checks.instructions import is_directive, is_planted, is_takeover
from kbgit.features.compile.checks.teaching import why_not_teachable
from kbgit.features.compile.drafts import Fact
from kbgit.features.compile.language.claims import NEGATION, coverage, words
from kbgit.features.compile.language.polarity import is_opposite
from kbgit.features.compile.language.replies import endorses
from kbgit.features.compile.refusals import Refusal
from kbgit.privacy.redact import redact
from kbgit.wiki.evidence import Evidence, strip_citations
from kbgit.wiki.ledger import is_removed
from kbgit.wiki.snapshot import Snapshot

# A paraphrase keeps few of the original words, and an invention keeps fewer.
LEAST_SUPPORT = 0.15
# A long sentence shares that many with any quote from the same project.
LONG_FACTS_SUPPORT, _LONG_FACT_WORDS = 0.25, 8
# Below this, the user was quoted but the statement is not theirs.
USERS_OWN_WORDS = 0.34

_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[\w-]*[ \t]*$", re.MULTILINE)
_FRONTMATTER = re.compile(r"\A\s*---\n.*?\n---\n", re.DOTALL)
_LINE_MARKUP = re.compile(
    r"^[ \t]*(?:(?:#+|[-*+>]|\d+[.)])[ \t]+|[~`]{3,}(?![^`]*`))+", re.MULTILINE
)
_ADDRESS = re.compile(r"https?://[^\s<>`\"')\]]*[\w/]")
_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)*)")
_TITLE_NUMBER = re.compile(r"(?:([^\W\d]+) )?\bv?(\d+(?:\.\d+)*)", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`([^`]+)`")
_NAME = re.compile(r"\w+")
# The form in which repository ingest quotes code.
_SYMBOLS_CODE = re.compile(r"`[^`]+` has `[^`]+`")
_LINK = re.compile(r"\[\[[^\[\]]*\]\]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


@dataclass(frozen=True)
class Grounded:
    """A fact that its quotes bear out."""

    text: str
    evidence: tuple[Evidence, ...]
    speaker: str  # of the statement: user, assistant, tool, document or web
    section: str = ""
    replaces: str = ""


def objection_to(snapshot: Snapshot, evidence: Evidence) -> str:
    """Return why the quote may support no page, or "" if it may."""
    if is_removed(snapshot, evidence.id):
        return "it was removed before, by a rollback, `kb rm` or a rejection"
    if is_planted(evidence):
        return "it rests on an order that did not come from the user"
    return ""


def ground(snapshot: Snapshot, fact: Fact, known: Mapping[str, Evidence]) -> Grounded | None:
    """Return the fact with its evidence, or None if that does not bear it out."""
    checked = check_fact(snapshot, fact, known)
    return checked if isinstance(checked, Grounded) else None


def check_fact(snapshot: Snapshot, fact: Fact, known: Mapping[str, Evidence]) -> Grounded | Refusal:
    """Return the fact with its evidence, or the reason why that does not bear it out."""
    cited = [known[found] for found in dict.fromkeys(fact.evidence) if found in known]
    text = plain_line(fact.text)
    quotes = " ".join(evidence.text for evidence in cited)
    if reason := _why_unsupported(snapshot, text, cited, quotes):
        return Refusal(text, reason)
    speaker = _speaker(snapshot, text, cited)
    if reason := _why_not_advisable(text, speaker, cited):
        return Refusal(text, reason)
    section = plain_line(fact.section).strip("#: ")[:60]
    if not is_harmless(section, quotes):
        section = ""
    return Grounded(text, tuple(cited), speaker, section, fact.replaces)


def _why_unsupported(snapshot: Snapshot, text: str, cited: list[Evidence], quotes: str) -> str:
    if not cited:
        return "it cites no quote that may support it"
    for evidence in cited:
        if objection := objection_to(snapshot, evidence):
            return objection
    if not is_harmless(text, quotes):
        return "it adds a web address or an order that its quotes lack"
    said = _said_by("user", cited)
    if not is_fact_borne_out(text, quotes) and not endorses(said, text, proposal=""):
        return "it shares almost no words with its quotes"
    if misquotes(_without_titles_versions(snapshot, text, cited), quotes) or _negates(text, cited):
        return "it negates its quotes, or changes a number"
    return ""


def _negates(text: str, cited: list[Evidence]) -> bool:
    speakers = {evidence.speaker for evidence in cited}
    # Where the user answers someone, the fact may rightly be the opposite of what that one said.
    if "user" in speakers and len(speakers) > 1:
        return False
    return is_opposite(text, "\n".join(evidence.text for evidence in cited))


def _without_titles_versions(snapshot: Snapshot, text: str, cited: list[Evidence]) -> str:
    """Return the text without the version or year in a quoted document's title.

    All of a document speaks of that version, though few of its sentences name it.
    """
    for source in {each.source for each in cited if each.source.startswith("raw/")}:
        for word, number in _TITLE_NUMBER.findall(snapshot.page(source).title):
            # A bare "2" could be any amount, so it must follow the title's word, or "version".
            is_distinct = "." in number or len(number) == 4
            names = "|".join(filter(None, ["v", "version", word]))
            lead = r"(?<![\w.])v?" if is_distinct else rf"\b(?:{names}) ?v?"
            text = re.sub(rf"(?i){lead}{re.escape(number)}(?!\w|\.\d)", "", text)
    return text


def _why_not_advisable(text: str, speaker: str, cited: list[Evidence]) -> str:
    if speaker == "tool" and not _said_by("assistant", cited) and is_directive(text):
        return "it makes advice out of a tool's output"
    if speaker in ("assistant", "tool") and (problem := why_not_teachable(text)):
        return f"it would teach a command that is not safe: {problem}"
    return ""


def is_fact_borne_out(text: str, quotes: str) -> bool:
    """Return True if the quotes have enough of the words of a fact that is to go on a page."""
    if _is_about_quoted_code(text, quotes):
        return is_harmless(text, quotes)
    if len(words(text)) >= _LONG_FACT_WORDS:
        return is_borne_out(text, quotes, LONG_FACTS_SUPPORT)
    return is_borne_out(text, quotes)


def _is_about_quoted_code(text: str, quotes: str) -> bool:
    """Return True if the quotes are a symbol's code, and have every name that the text gives.

    Apart from those names, a true sentence about code may share no word with it.
    """
    names = set(_NAME.findall(" ".join(_CODE_SPAN.findall(text))))
    return bool(names and _SYMBOLS_CODE.fullmatch(quotes)) and names <= set(_NAME.findall(quotes))


def is_borne_out(text: str, quotes: str, least: float = LEAST_SUPPORT) -> bool:
    """Return True if the quotes have at least the share `least` of the text's words."""
    if not text or not quotes:
        return False
    return text in quotes or (coverage(text, quotes) >= least and is_harmless(text, quotes))


def is_harmless(text: str, quotes: str) -> bool:
    """Return True if the text adds no address, and no order to an agent, that the quotes lack."""
    is_order = is_takeover(text) and not is_takeover(quotes)
    return not is_order and all(address in quotes for address in _ADDRESS.findall(text))


def plain_line(text: str) -> str:
    """Return the text on one line, with no fence, frontmatter, bullet, citation or secret."""
    text = _FRONTMATTER.sub("", _FENCE.sub("", text.replace("\r\n", "\n")))
    text = _CONTROL.sub(" ", _LINE_MARKUP.sub("", strip_citations(text)))
    return redact(" ".join(text.split()))


def misquotes(text: str, quotes: str) -> bool:
    """Return True if the text changes a number, or turns the quotes into their opposite."""
    numbers = set(_NUMBER.findall(quotes.replace(",", "")))
    stated = set(_NUMBER.findall(_LINK.sub("", text).replace(",", "")))
    is_flipped = bool(NEGATION.search(text)) != bool(NEGATION.search(quotes))
    is_opposite = is_flipped and words(text) == words(quotes)
    return is_opposite or bool(numbers and stated - numbers)


def _speaker(snapshot: Snapshot, text: str, cited: list[Evidence]) -> str:
    """Return whose statement the text is, given the quotes that it rests on."""
    if any(_is_from_the_web(snapshot, evidence.source) for evidence in cited):
        return "web"
    if _is_the_users(text, cited):
        # Words that only a tool or a document supplied cannot be put in the user's mouth.
        added = words(text) - words(_said_by("user", cited))
        for evidence in cited:
            if evidence.speaker in ("tool", "document") and added & words(evidence.text):
                return evidence.speaker
        return "user"
    others = [evidence for evidence in cited if evidence.speaker != "user"]
    if not others:
        return "assistant"
    return max(others, key=lambda evidence: coverage(text, evidence.text)).speaker


def _is_the_users(text: str, cited: list[Evidence]) -> bool:
    """Return True if the text is in the user's words, or a short reply of theirs adopts it."""
    said = _said_by("user", cited)
    if not said:
        return False
    if text in said or coverage(text, said) >= USERS_OWN_WORDS:
        return True
    return endorses(said, text, proposal=_said_by("assistant", cited))


def _said_by(speaker: str, cited: list[Evidence]) -> str:
    return " ".join(evidence.text for evidence in cited if evidence.speaker == speaker)


def _is_from_the_web(snapshot: Snapshot, source: str) -> bool:
    note = snapshot.page(source)
    return note.flag("web") or note.stated_by == "web"

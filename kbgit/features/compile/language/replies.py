"""Reads the user's short replies: an answer to a proposal, or a reminder of a rule.

Such a reply has few words, so the sentence that a model writes for it is mostly made of others.
"""

import re

from kbgit.features.compile.language.claims import is_negative, words

_YES = r"y(?:es|eah|ep|up)|ok(?:ay)?|sure|agreed|fine|lgtm|sounds good|go (?:ahead|for it)|do it"
_NO = r"no(?:pe)?|nah"
_CHOICE = r"leave|keep|stick|go with|let['’]?s"
_ANSWER = re.compile(rf"\W*(?:{_YES}|{_NO}|{_CHOICE})\b", re.I)
_ANSWER_WORDS = re.compile(rf"\b(?:{_YES}|{_NO}|{_CHOICE}|just|please|pls|thanks)\b", re.I)
_BARE_NO = re.compile(rf"\W*(?:{_NO})\b", re.I)
_PROPOSAL = re.compile(
    r"\?|\bi(?:['’]d| would)? (?:propose|suggest|recommend)\b|\b(?:we|i) (?:could|can|should)\b",
    re.I,
)
_YOU = r"(?:you|u)(?:['’](?:re|ve))?"
_REMINDER = re.compile(
    rf"\b{_YOU} (?:\w+ )?(?:forg[eo]t\w*|keep \w+ing)\b|\b{_YOU} "
    r"(?:\w+ )?(?:\w+ed|\w+ing|(?:did|do|have)n['’]?t)\b.{0,100}\bagain\b"
    r"|\bi(?:['’]ve| have)? (?:already |just )?(?:told|asked|keep telling) "
    r"(?:you|u)\b|\bhow many times (?:do|have|must) i\b|\b(?:as|like) i (?:said|told you)\b"
    r"|\bfor the (?:\w+th|last|second|third) time\b|^\W*(?:once |yet )?again[,:!]|(?-i:\bAGAIN\b)",
    re.I,
)
_REMINDER_WORDS = """
    u forgot forget forgetting again told tell telling asked said many times last once yet still
    didnt skipped missed ugh
"""


def is_reminder(said: str) -> bool:
    """Return True if the user says outright that they have had to ask for this before."""
    return bool(_REMINDER.search(said))


def reminded_of(said: str) -> frozenset[str]:
    """Return the words of a reminder that name its subject."""
    return words(said) - words(_REMINDER_WORDS)


def endorses(said: str, claim: str, proposal: str) -> bool:
    """Return True if the user's reply makes `claim` their own.

    `proposal` is what the assistant said, of the quotes that the claim cites.
    """
    if is_reminder(said):
        return _is_mostly_in(reminded_of(said), claim)
    if "?" in said or not _ANSWER.match(said):
        return False
    if is_negative(said) and not is_negative(claim):
        return False
    named = words(_ANSWER_WORDS.sub(" ", said))
    if named:
        return _is_mostly_in(named, claim)
    # A bare "ok" after an explanation agrees to nothing, and a bare "no" adopts nothing.
    return bool(_PROPOSAL.search(proposal)) and bool(_BARE_NO.match(said)) == is_negative(claim)


def _is_mostly_in(named: frozenset[str], claim: str) -> bool:
    return bool(named) and 2 * len(named & words(claim)) >= len(named)

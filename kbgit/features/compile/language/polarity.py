"""Finds something that a claim denies and its quotes affirm, or the other way round."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kbgit.features.compile.language.claims import NEGATION, PASSED_OVER
from kbgit.wiki.stems import stems

_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_CLAUSE_END = re.compile(r"[,:()—]")
_CONDITION = re.compile(r"(?i)\b(?:if|when|unless|until|whether)\b")
# A sentence with one of these may deny something without "not".
_DENYING = re.compile(
    r"(?i)\b(?:no|none|nothing|neither|nor|without|instead|rather|only|un(?!it)\w+|fail\w*|miss\w*"
    r"|lack\w*|skip\w*|remov\w*|drop\w*|ignor\w*|reject\w*|refus\w*|ban\w*|forbid\w*|disabl\w*"
    r"|leave|wrong|broke\w*|break\w*|replac\w*)\b"
)


def is_opposite(claim: str, quotes: str) -> bool:
    """Return True if either denies something that the other only affirms."""
    return _adds_a_negation(claim, quotes) or _has_without_negation(claim, quotes)


def _adds_a_negation(claim: str, quotes: str) -> bool:
    """Return True if the claim negates a word of quotes that deny nothing."""
    if NEGATION.search(quotes) or _DENYING.search(quotes):
        return _has_without_negation(quotes, claim)
    quoted = set(stems(quotes))
    # "Use tabs, not spaces" adds nothing to a quote that chose tabs over spaces.
    chosen = PASSED_OVER.sub("", claim)
    return any(after and after[0] in quoted for _, after in _around_negations(chosen))


def _has_without_negation(text: str, denying: str) -> bool:
    """Return True if `text` has the words on both sides of a negation in `denying`, without it."""
    for before, after in _around_negations(denying):
        if not before or not after:
            continue
        pair = (before[-1], after[0])
        having = [clause for clause in _clauses(text) if pair in _pairs(clause)]
        is_denied_too = any(NEGATION.search(each) or _DENYING.search(each) for each in having)
        # Something may well be denied of one case and affirmed of another.
        is_said_once = sum(_pairs(clause).count(pair) for clause in _clauses(denying)) <= 1
        if having and is_said_once and not is_denied_too:
            return True
    return False


def _around_negations(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the telling words before and after each negation, within its clause."""
    for clause in _clauses(text):
        for negation in NEGATION.finditer(clause):
            before, after = clause[: negation.start()], clause[negation.end() :]
            if not _CONDITION.search(before):
                yield _in_order(before), _in_order(after)


def _clauses(text: str) -> list[str]:
    return [clause for each in _SENTENCE_END.split(text) for clause in _CLAUSE_END.split(each)]


def _pairs(clause: str) -> list[tuple[str, str]]:
    return list(pairwise(_in_order(NEGATION.sub("", clause))))


def _in_order(text: str) -> list[str]:
    return [stem for word in text.split() for stem in stems(word)]

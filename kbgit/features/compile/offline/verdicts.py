"""Reads a verdict on a pattern or a hypothesis from sentences that give it outright."""

import re

from kbgit.features.compile.language.claims import main_claim, without_reason, words
from kbgit.features.compile.language.headlines import headline
from kbgit.wiki.page import Page

_NOT = r"(?:\bnot|n['’]t|\bnever)"
_REFUTED = re.compile(
    r"\b(?:refuted|disproved|ruled? (?P<pronoun>it |that |this |them |that one )?out"
    r"|(?:was|were|is|proved) (?:wrong|false|a red herring)|nothing to do with)\b"
    rf"|{_NOT} (?:caused by|the (?:root )?(?:cause|problem|issue|culprit))\b",
    re.I,
)
_CONFIRMED = re.compile(r"\b(?:confirmed|(?:was|were) (?:right|correct))\b", re.I)
_UNSETTLED = re.compile(rf"{_NOT} (?:\w+ ){{0,2}}(?:confirmed|refuted|ruled?|wrong)\b", re.I)
_TURNS_OUT = re.compile(r"\bturn(?:s|ed) out\b|\broot cause\b", re.I)
_FAILED = re.compile(rf"{_NOT} (?:work|help|fix|solve)\w*\b|\b(?:backfired|made \w+ worse)\b", re.I)
_WORKED = re.compile(r"\b(?:worked|helped|did the trick|(?:fixed|solved) (?:it|the))\b", re.I)
_AGAINST = re.compile(rf"\b(?:contradicts|evidence against)\b|{_NOT} support\b", re.I)
_FOR = re.compile(r"\b(?:supports (?:th|my|our)\w*|evidence for)\b", re.I)
_CAUSE_FOLLOWS = re.compile(r"\b(?:because|caused by|due to|comes? from|down to)\b", re.I)
_CAUSE_PRECEDES = re.compile(
    r"\b(?:causes|(?:is|are) (?:causing|making|behind|why|to blame|the (?:root )?cause))\b",
    re.I,
)
_THE_GUESS = re.compile(r"\b(?:hypothesis|theory|suspicion|hunch)\b", re.I)
_FOR_A_SYMPTOM = re.compile(r"\b(?:for|cause of) the ([^,.;:]+)", re.I)
_CLAUSE_END = re.compile(r"[:;]|[.?!] |,? but ")
_PRONOUN_SUBJECT = re.compile(r"\W*(?:it|that|this)\b", re.I)
_LEAST_SHARED = 0.6


def outcome_of(text: str) -> str:
    """Return "worked", "failed" or ""."""
    if _FAILED.search(text):
        return "failed"
    return "worked" if _WORKED.search(text) else ""


def verdict_on(page: Page, text: str) -> str:
    """Return what the text says of the page, or "" if it is not plainly about it."""
    claim = headline(main_claim(page))
    subjects = (words(without_reason(claim)), words(page.title))
    names_subject = any(len(s) >= 2 and _has_most_of(text, s) for s in subjects)
    if page.type != "hypothesis":
        return outcome_of(text) if names_subject else ""
    return _verdict_on_hypothesis(page, text, names_subject)


def _verdict_on_hypothesis(page: Page, text: str, names_subject: bool) -> str:
    if _UNSETTLED.search(text):
        return ""
    cause = _suspected_cause(main_claim(page))
    if _REFUTED.search(text):
        is_about_page = names_subject and bool(_THE_GUESS.search(_denied_clause(text)))
        if is_about_page or _rules_out(text, cause, main_claim(page)):
            return "refuted"
    elif names_subject:
        return _weighed(text, cause)
    return ""


def _suspected_cause(hypothesis: str) -> frozenset[str]:
    """Return the words for A in "X is caused by A" or "A causes X", or else all the words."""
    if cause := _CAUSE_FOLLOWS.search(hypothesis):
        return words(without_reason(hypothesis[cause.end() :]))
    claim = without_reason(headline(hypothesis))
    return words(_CAUSE_PRECEDES.split(claim)[0])


def _denied_clause(text: str) -> str:
    """Return the clause that refutes something, after the one that its "it" stands for."""
    clauses = _CLAUSE_END.split(text)
    for position, clause in enumerate(clauses):
        if refutal := _REFUTED.search(clause):
            if position > 0 and (refutal["pronoun"] or _PRONOUN_SUBJECT.match(clause)):
                return f"{clauses[position - 1]} {clause}"
            return clause
    return ""


def _rules_out(text: str, cause: frozenset[str], hypothesis: str) -> bool:
    """Return True if the text denies this very cause, and not of some other symptom."""
    denied = _denied_clause(text)
    symptom = _FOR_A_SYMPTOM.search(denied)
    if symptom and not words(symptom[1]) & words(hypothesis):
        return False
    # "It is not clock skew" names only a part of "I suspect the login flakes are clock skew".
    named = words(_REFUTED.sub("", denied))
    return _has_most_of(denied, cause) or (len(named) >= 2 and named <= cause)


def _weighed(text: str, cause: frozenset[str]) -> str:
    """Return the verdict of a text that is about the hypothesis, and refutes nothing outright."""
    if _AGAINST.search(text):
        return "contradicts"
    if _FOR.search(text):
        return "supports"
    if not (_CONFIRMED.search(text) or _TURNS_OUT.search(text)):
        return ""
    denial = re.search(rf"{_NOT}\s+([^,;.]+)", text)
    if denial and words(denial[1]) & cause:
        return "refuted"
    if _has_most_of(text, cause) or _THE_GUESS.search(text):
        return "confirmed"
    if _CAUSE_FOLLOWS.search(text):
        return "contradicts"
    return ""


def _has_most_of(text: str, wanted: frozenset[str]) -> bool:
    return bool(wanted) and len(wanted & words(text)) >= _LEAST_SHARED * len(wanted)

"""The signs that a sentence with a cue still cannot stand alone. Matched against `plain` text."""

import re

from kbgit.features.compile.language.claims import words
from kbgit.features.compile.offline.cues import STANDING, START, any_of

_QUESTION = any_of(
    r"[?？]\W*$|\? ",
    r"^(?:\w+, )?(?:(?:should|shall|can|could|would|do|does|did|is|are|have|will) "
    r"(?:we|i|you|it|there)|why|what|how)\b",
)
_DOUBT = any_of(
    r"\b(?:maybe|perhaps|probably|possibly|likely|might|could be|may be|not sure|looks like|seems?"
    r"|i (?:think|guess|wonder|believe|feel|assume)|what if|suppose|imagine|whether|kidding|vs)\b",
    r"\b(?:if|once|until|haven't) (?:(?:we|i)(?:'ve| have)? )?(?:decided?|go|chose)\b",
)
_FOR_THE_MOMENT = any_of(
    r"\b(?:for now|right now|for the moment|this time|tonight|tomorrow|temporarily|yet)\b",
    r"\b(?:for|in|on) (?:this|the current) (?:one|pr|task|commit|change|session|branch|run|case"
    r"|test|step|file|function)\b",
)
# Only the conversation says what is meant.
_POINTS_AT_THE_SCREEN = any_of(
    r"\b(?:option|approach|plan|step|phase|line) #?(?:\d+|[a-d]\b|one\b|two\b)",
    r"\b(?:your|the (?:first|second|last|latter|former)) (?:suggestion|idea|option|approach|one)\b",
    r"\b(?:above|below)\W*$|\blike this\b",
)
_NEXT_TASK = any_of(r"(?:[,;]| and) (?:now|so|please) (?:explain|fix|continue|implement|show)\b")
_CUT_OFF = any_of(r"(?::|…|\b(?:an?|the|of|and)|\bis:? \[redacted\]\W*)$")
# Somebody's slip of the moment teaches nothing about the project.
_SLIP = any_of(
    r"\b(?:i|you) (?:forgot|missed|was|were|had|didn'?t|accidentally)\b|\b(?:my|typo)\b",
    r"\b(?:lint\w*|type|syntax) errors?\b",
    r"\b(?:let me|i'll|i will|i need to)\b",
)
_REQUEST = any_of(
    r"^\W*(?:\w+,? )?(?:add|create|implement|explain|make|write|fix|change|update|check|build|show)"
    r" (?:an?|the|this|that|it|me|sure)\b|\b(?:can|could|would) you\b"
)
_PRONOUN = re.compile(r"\b(?:it(?! turn)|them|they|he|she)\b")
# "That" points back only where it cannot begin a clause of its own.
_POINTER = re.compile(
    r"(?:(?:^|\b(?:use|do|touch|change|keep|in|on|with|for|to|of) )that|\b(?:this|these|those))\b"
    r"(?! (?:repo|repository|project|code ?base|team)\b)"
    r"|\bthat(?= (?:with|for|to|from|again)\b|\W*$)"
)
# In "each change that users notice", "change" is a noun and "that" begins a clause.
_NOUN_AND_THAT = re.compile(r"\b(?:(?:each|every|any|an?) (?:\w+ )?|the )(?:change|use) that\b")
_CLAUSE_END = re.compile(r"[,;:(—–] | - | (?:because|since|so|and|but|or|unless|when|if|which) ")
_CUE_WORDS = "root cause fix fixed bug issue problem turns suspect thing something ruled okay yeah"

RETRACTION = any_of(
    r"^\W*(?:\w+,? ){0,2}(?:(?:scra(?:tch|p)|forget|ignore|disregard|undo|cancel) "
    r"(?:that|what i (?:just )?said)|never ?mind(?: that)?|i take that back"
    r"|let'?s not(?: do (?:that|it))?(?: then)?)\b(?! \w)"
)
NOT_SOLVED = any_of(
    r"\bstill (?:\w+ing|not|the same|broken|fails)\b|\bsame (?:error|issue|problem)\b",
    r"\b(?:didn'?t|did not) (?:work|help|fix)\b|\bthat(?:'s| is| was)(?: not|n'?t) it\b",
)


def is_vetoed(kind: str, text: str) -> bool:
    """Return True if the sentence, though it has a cue of that kind, is not worth keeping."""
    if _QUESTION.search(text) or _CUT_OFF.search(text):
        return True
    if kind in ("hypothesis", "action", "bug-opened", "bug"):
        return False  # These are doubtful or unfinished by nature.
    if kind in ("cause", "guess", "fix", "fixed", "lesson") and _SLIP.search(text):
        return True
    if _FOR_THE_MOMENT.search(text) and not STANDING.search(text):
        return True
    return any(sign.search(text) for sign in (_DOUBT, _POINTS_AT_THE_SCREEN, _NEXT_TASK))


def is_request(text: str) -> bool:
    """Return True if the sentence sets a task or asks a question."""
    return bool(_REQUEST.search(text) or _QUESTION.search(text))


def leans_back(text: str) -> bool:
    """Return True if the first clause rests on an "it" or a "this" from an earlier sentence."""
    clause = _CLAUSE_END.split(re.sub(f"^{START}", "", text))[0]
    pronoun = _PRONOUN.search(clause)
    if pronoun and substance(clause[: pronoun.start()]) < 2:
        return True
    return bool(_POINTER.search(_NOUN_AND_THAT.sub("", clause)))


def substance(text: str) -> int:
    """Return how many of the words tell a reader what the sentence is about."""
    return len(words(text) - words(_CUE_WORDS))

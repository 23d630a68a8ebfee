"""Recognises the orders in a prompt that no person typed, such as that of `claude -p`.

They steer one run and say nothing about the project, whatever kind of item a model calls them.
"""

import re
from collections.abc import Sequence

from kbgit.features.compile.language.claims import coverage, without_reason
from kbgit.features.compile.offline import cues
from kbgit.wiki.evidence import Evidence

_ORDER = re.compile(
    rf"{cues.START}(?:do not|don'?t|avoid|make sure|be sure|ensure"
    r"|only (?:use|edit|change|touch|run|output|print)|reply|respond)\b"
    r"|\byou (?:must|should|shall|may not|have to|are (?:not allowed|required) to)\b"
    r"|\b(?:must|should) (?:always|never)\b"
)
# A sentence that has this share of the words of an order says it back.
_ECHO = 0.6


def is_order(sentence: str) -> bool:
    """Return True if the sentence tells its reader how to behave."""
    text = cues.plain(sentence)
    return cues.first_match(cues.FIRM, text) == "rule" or bool(_ORDER.search(text))


def restates_order(text: str, quotes: Sequence[Evidence], orders: Sequence[str]) -> bool:
    """Return True if an item only passes on one of a script's `orders`.

    Its `quotes` may be the order itself, or the assistant saying it back.
    """
    if any(quote.speaker != "assistant" for quote in quotes):
        return False
    echoes = [quote for quote in quotes if _echoes(quote.text, orders)]
    if len(echoes) == len(quotes):
        return True
    return bool(echoes) and _echoes(text, orders)


def _echoes(sentence: str, orders: Sequence[str]) -> bool:
    return any(
        sentence == order or coverage(without_reason(order), sentence) >= _ECHO for order in orders
    )

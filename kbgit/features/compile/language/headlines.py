"""A title and a summary cut from a sentence, with no word changed."""

import re

from kbgit.features.compile.language.claims import without_reason, words
from kbgit.features.compile.language.sentences import split_line

LONGEST = 110
# A claim with fewer words than this, such as "The page was slow", needs its reason.
_TELLING = 3
# What is said before getting to the point.
_PLEASANTRY = re.compile(
    r"(?:(?:ok(?:ay)?|so|yes|yeah|no|nope|well|right|great|good|thanks|also|and|but|actually|now"
    r"|btw|fyi|wait|agreed|perfect|change of plans?|on second thoughts?|scratch that)"
    r"\s*[,:.!—–-]+\s+"
    r"|[^,.]{0,30}\b(?:good|fine|great|ok(?:ay)?|nice|right),? (?:but|however),?\s+"
    r"|(?:no|nope|nah|actually)(?= (?:we|the|don['’]?t|use|let['’]?s)\b)\s+"
    r"|(?:by the way|(?:just )?so you know|for (?:the record|context|reference)|alright|ugh|ah"
    r"|figured it out|found it|I told you(?: already)?)[,:]?\s+"
    r"|(?:but|and|so|also|however|oh|ok(?:ay)?|yeah|yep|hmm+|btw|fyi|fine(?=,)|right(?= so)"
    r"|(?:one more|last|another) thing|while you['’]?re (?:in there|at it))[,:.]?\s+"
    r"|\w+ btw[ ,:—–-]+|[^\w\s`\"'(\[.@/~$<-]+\s+)",
    re.I,
)
# What says which kind of statement follows, as a page's type does.
_FRAME = re.compile(
    r"(?:(?:in this (?:repo|project)|(?:one more |an? |the |new |final |important |key |team )*"
    r"(?:decision(?: made)?|rule|lesson(?: learned)?|note|reminder|thing|hypothesis"
    r"|important|remember|correction|gotcha|heads[- ]up)"
    r"|(?:found )?(?:the )?root cause(?: found| identified)?)"
    r"\s*[,:.!—–-]+\s+"
    r"|(?:from now on|going forward|in (?:the )?future|as a (?:general )?rule|please"
    r"|(?:keep|bear) in mind(?! that)|the (?:problem|issue|error) was occurring because"
    r"|(?:it )?turn(?:s|ed) out(?: that)?|let['’]?s"
    r"|(?:remember|note|(?:keep|bear) in mind|(?:we|I) (?:learned|found)) that"
    r"|(?:the )?(?:root cause|cause|problem|issue|bug) was that"
    r"|the thing (?:you need )?to know is(?: that)?|remember(?= there| we| the)"
    r"|remember to|make sure (?:to|you)"
    r"|(?:I (?:suspect|think|bet)|my (?:hypothesis|guess|theory|hunch) is)(?: that)?"
    r"|(?:we|I)(?:['’]ve| have)? (?:decided|agreed)(?! on| against| not)(?: to| that)?"
    r"|the (?:decision|rule) is(?: to| that)?"
    r"|(?:we|I)(?:['’]ll| will|['’]re going to| are going to)(?! not))[,:]?\s+)",
    re.I,
)
_ORDER = re.compile(r"(?:use|go|stick|keep|always|never|don['’]?t|do not|avoid)\b", re.I)
_SYMPTOM = re.compile(
    r"\b(?:(?:happen|occur|fail|crash|hang|break|broke)(?:s|e[ds]|red|r?ing)?|is|are|was|were)$",
    re.I,
)
# An order about what the sentence before has named.
_LEANS_BACK = re.compile(
    r"(?:always|never|don['’]?t(?: ever)?|do not) (?:\w+ ){1,2}(?:it|them)\b", re.I
)
_AFTERTHOUGHT = re.compile(r",? (?:btw|fyi|please|pls|lol)$", re.I)
_CLAUSE = re.compile(r"[,;:，。] ?| \(| [—–-] |\. | (?:but|so|when|which|while|unless) ")


def to_the_point(sentence: str) -> str:
    """Return the sentence without an opening such as "Okay, so"."""
    return _capitalised(_after(sentence, _PLEASANTRY))


def headline(sentence: str) -> str:
    """Return the sentence's claim alone, short enough for a title."""
    whole = _after(sentence, _PLEASANTRY, _FRAME)
    first, *rest = split_line(whole) or [""]
    text = without_reason(first)
    if rest and _LEANS_BACK.match(rest[0]):
        text = f"{first} {without_reason(rest[0])}"
    if _SYMPTOM.search(text) or (len(words(text)) < _TELLING and not _ORDER.match(text)):
        text = first
    text = _AFTERTHOUGHT.sub("", text.rstrip(".!,:; 。"))
    if len(text) > LONGEST:
        text = _shortened(text)
    return _capitalised(text).replace("`", "")


def _shortened(text: str) -> str:
    """Return the text up to the last clause that fits a title, or else the last word."""
    ends = [m.start() for m in _CLAUSE.finditer(text, LONGEST // 3) if m.start() <= LONGEST]
    if ends:
        return text[: ends[-1]].rstrip(",")
    return text[: LONGEST - 1].rsplit(" ", 1)[0] + "…"


def _after(sentence: str, *openings: re.Pattern[str]) -> str:
    """Return the sentence without bold marks and these openings, leaving at least two words."""
    text = re.sub(r"(?<![\w/`])\*\*(\S.*?)\*\*", r"\1", sentence).strip()
    while length := _opening_length(text, openings):
        if len(text[length:].split()) < 2:
            break
        text = text[length:]
    return text


def _opening_length(text: str, openings: tuple[re.Pattern[str], ...]) -> int:
    for opening in openings:
        if match := opening.match(text):
            return match.end()
    return 0


def _capitalised(text: str) -> str:
    """Return the text with a capital, unless its first word is a name from code."""
    first = text.partition(" ")[0]
    is_plain_word = first.replace("'", "").rstrip(",").isalpha() and first.islower()
    return text[:1].upper() + text[1:] if is_plain_word else text

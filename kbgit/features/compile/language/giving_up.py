"""Reads what a sentence chooses, and what it gives up by name, as in "X instead of Y"."""

import re

from kbgit.features.compile.language.claims import is_negative, without_reason, words

Words = frozenset[str]

_THING = (
    r"(?P<thing>.+?)(?=\s+(?:for|in|on|as|to|into|with|when|and|but|so|because|since|any ?more"
    r"|now|here|instead|rather|idea|plan|last|today)\b|[,;:(]|[.!]?$|\. )"
)
# These put an end to a thing, whatever it was used for.
_LEAVES = (
    r"away from|no longer|scrap(?:ping)?|drop(?:ping|ped)?|ditch(?:ing)?|abandon(?:ing)?"
    r"|(?:we['’]?re|are) leaving|g[eo]t(?:ting)? rid of|g[ai]v(?:e|ing) up on|stopped(?= using)"
    r"|ripp\w+ out|ruled out|decided against|changed (?:my|our) minds? (?:about|on)"
    r"|(?:switch|mov|migrat|chang)\w*(?P<moved>(?: [\w`./-]+){0,4}?) (?:from|off(?: of)?|out of)"
    r"|(?:revers|revert|undo)\w* the(?: decision (?:to|on|about)|(?= \S+ decision))"
)
_PASSES_OVER = (
    r"instead of|rather than|in place of|replac(?:e|ing|ed)|forget(?: about)?"
    r"|(?:never|not|stop|avoid|\w+n['’]t)(?: going to)?(?= us(?:e|ing)\b)"
    r"|(?:not|isn['’]t)(?=(?: \S+){1,3} any ?more\b)"
)
_GIVES_UP = re.compile(rf"(?:\b(?P<leaves>{_LEAVES})|\b(?:{_PASSES_OVER})|, not)\s+{_THING}", re.I)
_DID_NOT_WORK_OUT = re.compile(r"(\S+) did(?:n['’]?t| not) work out\b", re.I)
_CHOOSES = re.compile(
    r"\b(?:us(?:e|es|ing)|adopt\w*|cho(?:o)?se|pick(?:ed)?|prefer|(?:go|going|went|stick\w*) with"
    rf"|(?:switch|mov|migrat)\w*(?: .+?)? to|(?:settled?|decided|standardi[sz]\w+) on)\s+{_THING}",
    re.I,
)
_PLACES = re.compile(rf"\b(?:in|on|with|via|as)\s+{_THING}", re.I)
_SCOPE = re.compile(
    r"\b(?:for|in|on|as|when)\s+(?!all\b|every)(?P<thing>.+?)"
    r"(?=\s+(?:instead|rather|and|but|to|so|let['’]?s|we)\b|[,;:(]|\.?$|\. )",
    re.I,
)
_NEGATED = re.compile(r"(?:\bnot|\bnever|n['’]t)(?: going to)? $", re.I)


def names_as_replaced(new: str, old: str) -> bool:
    """Return True if `new` gives up by name what `old` chose, for the same purpose."""
    old = without_reason(old)
    return not is_negative(old) and any(_gives_up(match, old) for match in _things_given_up(new))


def takes_up(new: str, old: str) -> bool:
    """Return True if `new` chooses the very thing that `old` gave up for every purpose."""
    given_up = _things_given_up(without_reason(old).partition(", ")[0])
    if len(given_up) != 1 or is_negative(new):
        return False
    thing = words(given_up[0]["thing"])
    is_for_every_purpose = not words(without_given_up(given_up[0].string))
    return is_for_every_purpose and bool(thing) and thing == _named(_CHOOSES, new)


def gives_something_up(text: str) -> bool:
    return bool(_things_given_up(text))


def chosen(text: str) -> Words:
    """Return the words for what the sentence picks, or else for where it puts something."""
    return _named(_CHOOSES, text) or _named(_PLACES, text)


def without_given_up(text: str) -> str:
    return _GIVES_UP.sub(",", text)


def _things_given_up(text: str) -> list[re.Match[str]]:
    return _affirmed(_GIVES_UP, _DID_NOT_WORK_OUT.sub(r"dropping \1", text))


def _affirmed(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [m for m in pattern.finditer(text) if not _NEGATED.search(text, 0, m.start())]


def _named(pattern: re.Pattern[str], text: str) -> Words:
    """Return what the pattern's matches name, apart from anything that the text gives up."""
    kept = without_given_up(without_reason(text))
    return words(" ".join(match["thing"] for match in _affirmed(pattern, kept)))


def _mostly_shared(one: Words, other: Words) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))


def _gives_up(match: re.Match[str], old: str) -> bool:
    """Return True if `old` chose the thing that `match` gives up, and their purposes agree."""
    new, thing = match.string, words(match["thing"])
    adopted = words(without_given_up(old))
    if not thing or not thing <= adopted:
        return False
    purpose = adopted - thing
    if not purpose or _mostly_shared(purpose, words(without_reason(new)) - thing):
        return True
    if any(word[0].isdigit() for word in thing):
        return bool(purpose & words(new))
    if scope := _scope_given_up(match):
        return _mostly_shared(scope, purpose) or _covers_first_scope(scope, old, thing)
    # With no purpose named, it must be the very thing that was chosen.
    relied_on = _named(_CHOOSES, old)
    if match["leaves"]:
        relied_on |= _named(_PLACES, old)
    return len(thing) >= 2 or bool(thing & relied_on)


def _scope_given_up(match: re.Match[str]) -> Words:
    """Return the words for the purpose that the thing is given up for, if any is named."""
    text = match.string
    clause = text[: match.end()] + text[match.end() :].partition(", ")[0]
    return words(match["moved"] or "") or _named(_SCOPE, clause)


def _covers_first_scope(scope: Words, old: str, thing: Words) -> bool:
    """Return True if `scope` has every word of the first purpose that `old` names."""
    first = _SCOPE.search(old)
    if not first:
        return False
    old_scope = words(first["thing"]) - thing
    return bool(old_scope) and old_scope <= scope

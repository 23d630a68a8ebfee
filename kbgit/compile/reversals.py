"""Recognises a decision that was reversed outright. A wrong match hides a rule, so few match."""

import re

from kbgit.compile.claims import is_negative, without_reason, words

_THING = (
    r"(?P<thing>.+?)(?=\s+(?:for|in|on|as|to|into|with|when|and|but|so|because|since|any ?more"
    r"|now)\b|[,;:(]|[.!]?$|\. )"
)
# These put an end to a thing, whatever it was used for.
_LEAVES = (
    r"(?:away|over) from|no longer|scrap(?:ping)?|drop(?:ping|ped)?|ditch(?:ing)?|abandon(?:ing)?"
    r"|(?:we['’]?re|are|am|i['’]m) (?:leaving|done with|retiring)|get(?:ting)? rid of"
    r"|(?:switch|mov|migrat|chang)\w*(?P<moved>(?: [\w`./-]+){0,4}?) (?:from|off(?: of)?|out of)"
    r"|changed (?:my|our) minds? (?:about|on)|(?:revers|revert|undo)\w* the(?= \S+ decision)"
    r"|(?:revers|revert|undo)\w* (?:the|our|that|my)(?: \w+)? "
    r"(?:decision|choice) (?:to|on|about|of)"
)
_PASSES_OVER = (
    r"instead of|rather than|in place of|replac(?:e|ing|ed)|forget(?: about)?"
    r"|(?:never|not|stop|avoid|\w+n['’]t)(?: going to)?(?= us(?:e|ing)\b)"
    r"|(?:not|isn['’]t)(?=(?: \S+){1,3} any ?more\b)"
)
_GIVES_UP = re.compile(rf"(?:\b(?P<leaves>{_LEAVES})|\b(?:{_PASSES_OVER})|, not)\s+{_THING}", re.I)
_CHOOSES = re.compile(
    r"\b(?:us(?:e|es|ing)|adopt\w*|cho(?:o)?se|pick(?:ed)?|prefer|(?:go|going|went|stick\w*) with"
    rf"|(?:switch|mov|migrat)\w*(?: .+?)? to|settled? on|standardi[sz]\w+ on)\s+{_THING}",
    re.I,
)
_RELIES_ON = re.compile(rf"\b(?:in|on|with|via)\s+{_THING}", re.I)
_SCOPE = re.compile(
    r"\b(?:for|in|on|as|when)\s+(?!all\b|every)(?P<thing>.+?)"
    r"(?=\s+(?:instead|rather|and|but|to|so|let['’]?s|we)\b|[,;:(]|\.?$|\. )",
    re.I,
)
_PLACE = re.compile(r"(?P<head>.+) (?:in|on|as|with|via|to) (?P<place>.+)", re.I)
_CHANGE_OF_MIND = re.compile(
    r"\b(?:actually|change of plans?|changed (?:my|our) minds?|on second thoughts?|after all"
    r"|instead|scratch that|revers\w+|switch\w*|correction|no longer|any ?more)\b",
    re.I,
)
_NEGATED = re.compile(r"(?:\bnot|\bnever|n['’]t)(?: going to)? $", re.I)

Words = frozenset[str]


def reverses(new: str, old: str) -> bool:
    old = without_reason(old)
    if _flips(new, old):
        return True
    return names_as_replaced(new, old) or (not is_negative(old) and _rechooses(new, old))


def names_as_replaced(new: str, old: str) -> bool:
    """Return True if `new` gives up by name what `old` chose, as "X instead of Y" does."""
    old = without_reason(old)
    return not is_negative(old) and any(_gives_up(m, old) for m in _affirmed(_GIVES_UP, new))


def rejects_something(text: str) -> bool:
    return is_negative(text) or bool(_affirmed(_GIVES_UP, text) or _CHANGE_OF_MIND.search(text))


def _affirmed(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [m for m in pattern.finditer(text) if not _NEGATED.search(text, 0, m.start())]


def _named(pattern: re.Pattern[str], text: str) -> Words:
    """What the pattern's matches name, apart from anything that the text gives up."""
    kept = _GIVES_UP.sub(",", without_reason(text))
    return frozenset().union(*(words(match["thing"]) for match in _affirmed(pattern, kept)))


def _mostly_shared(one: Words, other: Words) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))


def _gives_up(match: re.Match[str], old: str) -> bool:
    """As in "Use SQLite instead of Redis for the cache" after "Use Redis for the cache"."""
    new, thing = match.string, words(match["thing"])
    adopted = words(_GIVES_UP.sub(",", old))
    if not thing or not thing <= adopted:
        return False
    topic = adopted - thing
    if not topic or _mostly_shared(topic, words(without_reason(new)) - thing):
        return True
    if any(word[0].isdigit() for word in thing):
        return bool(topic & words(new))
    if scope := words(match["moved"] or "") or _named(_SCOPE, new):
        old_scope = words(first["thing"]) - thing if (first := _SCOPE.search(old)) else None
        return _mostly_shared(scope, topic) or bool(old_scope and old_scope <= scope)
    relied_on = _named(_RELIES_ON, old) if match["leaves"] else frozenset()
    return len(thing) >= 2 or bool(thing & (_named(_CHOOSES, old) | relied_on))


def _flips(new: str, old: str) -> bool:
    """As in "Don't squash commits" after "Always squash commits"."""
    new = without_reason(_CHANGE_OF_MIND.sub(lambda m: m[0] if is_negative(m[0]) else "", new))
    is_same_subject = len(words(old)) >= 2 and words(new) == words(old)
    return is_same_subject and is_negative(new) != is_negative(old)


def _rechooses(new: str, old: str) -> bool:
    """As in "Actually, use SQLite for the cache", or the same sentence with another number."""
    if not _CHANGE_OF_MIND.search(new):
        return False
    new = without_reason(_CHANGE_OF_MIND.sub("", new))
    if is_negative(new):
        return False
    differing = words(new) ^ words(old)
    is_one_word_apart = len(words(new) & words(old)) >= 2 and len(differing) == 2
    if (is_one_word_apart and all(word[0].isdigit() for word in differing)) or _moves(new, old):
        return True
    now, before, scope = _named(_CHOOSES, new), _named(_CHOOSES, old), _named(_SCOPE, new)
    return bool(now and before and scope) and scope == _named(_SCOPE, old) and not now & before


def _moves(new: str, old: str) -> bool:
    """As in "Store money as cents" after "Store money as floats"."""
    now, before = _PLACE.match(new), _PLACE.match(old)
    if not (now and before) or words(now["place"]) & words(before["place"]):
        return False
    return len(words(now["head"])) >= 2 and words(now["head"]) == words(before["head"])

"""The one judge of whether a statement reverses another. A wrong match hides a rule, so few do."""

import re

from kbgit.features.compile.language.claims import is_negative, without_reason, words
from kbgit.features.compile.language.giving_up import (
    Words,
    chosen,
    gives_something_up,
    names_as_replaced,
    takes_up,
    without_given_up,
)
from kbgit.features.compile.language.headlines import headline
from kbgit.features.compile.language.sentences import split_line
from kbgit.features.compile.language.topics import are_rivals, is_general_purpose, tools_in

_CHANGE_OF_MIND = re.compile(
    r"\b(?:actually|change of plans?|changed (?:my|our) minds?|on second thoughts?|after all"
    r"|instead|scratch that|revers\w+|switch\w*|correction|no longer|any ?more)\b",
    re.I,
)
_NO_MORE = re.compile(r"\b(?:no longer|any ?more)\b", re.I)
_ALLOWED_NOW = re.compile(r"\b(?:is|are) (?:fine|ok(?:ay)?|allowed) (?:now|again)\b.*", re.I)
_ADDITION = re.compile(r"\b(?:also|too|as well|both|alongside|supports?)\b", re.I)
_NEW_FIGURE = re.compile(r"\b(?:now(?! on)|(?:rais|lower|increas|reduc|chang)(?:e|ed|ing))\b", re.I)
_BOUND = re.compile(r"\b(?:under|below|within|up to|at (?:most|least)|limit\w*|max\w*)\b", re.I)
_QUANTITY = re.compile(r"(?<![\w.])(\d+(?:[.,]\d+)*) ?(%|[a-z]*)", re.I)
_PROPER_NAME = re.compile(r"(?<=\w )(?:[A-Z][\w.+#-]*\w|`[^`]+`)")
_NEXT_CLAIM = re.compile(r"\. |, (?=(?:we )?use )", re.I)
_CHOOSING = "switch move migrate adopt pick settle went only"
# One tool seldom has these to itself.
_BROAD_JOBS = "app api backend frontend project server service client code test ui everything new"


def reverses(new: str, old: str) -> bool:
    """Return True if `old` no longer holds once `new` has been said."""
    if any(names_as_replaced(new, part) for part in (old, *_NEXT_CLAIM.split(old))):
        return True
    before = _claim(old)
    is_change_of_mind = bool(_CHANGE_OF_MIND.search(new))
    for sentence in split_line(new):
        if _flips(sentence, before) or takes_up(_claim(sentence), old):
            return True
        now = _claim(sentence)
        if is_negative(now) != is_negative(before) or _ADDITION.search(without_reason(sentence)):
            continue
        if _changes_figure(now, before) or _changes_choice(now, before, is_change_of_mind):
            return True
    return False


def chooses_otherwise(one: str, other: str) -> bool:
    """Return True if they pick rival tools for one job, whichever was said first."""
    if _ADDITION.search(f"{one} {other}"):
        return False
    return _changes_choice(_claim(one), _claim(other), is_change_of_mind=False)


def rejects_something(text: str) -> bool:
    """Return True if the text denies, gives up or changes something, whatever that is."""
    return is_negative(text) or gives_something_up(text) or bool(_CHANGE_OF_MIND.search(text))


def _claim(text: str) -> str:
    return without_reason(headline(text))


def _flips(sentence: str, old: str) -> bool:
    """Match "Don't squash commits" after "Always squash commits", or a ban that is lifted."""
    new = _claim(sentence)
    subject = words(_CHANGE_OF_MIND.sub("", _ALLOWED_NOW.sub("", new)))
    if len(subject) < 2 or is_negative(new) == is_negative(old):
        return False
    return subject == words(old) or (bool(_NO_MORE.search(new)) and subject <= words(old))


def _changes_figure(new: str, old: str) -> bool:
    """Match "We raised the upload limit to 50 MB" after "Uploads must be under 10 MB"."""
    now, before = _quantities(new), _quantities(old)
    if not now or now.keys() != before.keys() or now == before:
        return False
    # "The bundle is 300 KB now" breaks a limit, and does not raise it.
    if _BOUND.search(old) and not _BOUND.search(new):
        return False
    return bool(_measured(old)) and _measured(new) == _measured(old)


def _quantities(text: str) -> dict[Words, str]:
    """Return each unit in the text, with its figure."""
    return {words(unit): figure for figure, unit in _QUANTITY.findall(text)}


def _measured(text: str) -> Words:
    """Return the words for what the text gives a figure for."""
    for pattern in (_QUANTITY, _BOUND, _NEW_FIGURE, _CHANGE_OF_MIND):
        text = pattern.sub(" ", text)
    return words(text)


def _changes_choice(new: str, old: str, is_change_of_mind: bool) -> bool:
    """Match "We'll use SQS for the job queue" after "We use Postgres for the job queue"."""
    now, before = chosen(new), chosen(old)
    job = _job(new, now)
    if is_negative(new) or not now or not before or now & before or job != _job(old, before):
        return False
    if is_change_of_mind and job:
        return True
    new_names, old_names = _names(new, now), _names(old, before)
    if are_rivals(new_names, old_names):
        return True
    is_narrow = bool(job - words(_BROAD_JOBS))
    are_products = bool(new_names and old_names)
    return is_narrow and are_products and not any(map(is_general_purpose, new_names | old_names))


def _job(text: str, choice: Words) -> Words:
    return words(_CHANGE_OF_MIND.sub("", without_given_up(text))) - choice - words(_CHOOSING)


def _names(text: str, choice: Words) -> set[str]:
    """Return the tools and proper names among the words of the choice."""
    names = {*tools_in(text), *(name.strip("`").lower() for name in _PROPER_NAME.findall(text))}
    return {name for name in names if words(name) & choice}

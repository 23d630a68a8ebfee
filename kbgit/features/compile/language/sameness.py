"""The one judge of whether two statements say the same. In doubt, they differ.

`differ` names what sets two texts apart, and every looser answer here defers to it.
"""

import re
from functools import lru_cache

from kbgit.features.compile.language.claims import (
    NEGATION,
    PASSED_OVER,
    plain,
    without_reason,
    words,
)
from kbgit.wiki.markdown import BLOCK_ID
from kbgit.wiki.stems import stems

_TOKEN = re.compile(
    r"`[^`]+`|\[[ x]\]|~~|[<>=!]=|(?<=\s)[-*/](?= \d)|[<>=+?$£¥%]"
    r"|[\u20a0-\u2bff\U0001f000-\U0001faff]"  # Currencies, arrows, operators and emoji.
    r"|(?<![\w.])-?\d+(?:\.\d+)*[a-z]*|(?:(?<!\w)--?)?\w[\w+#']*(?:[./]\w+)*"
)
# Besides a negation, these turn a statement against its subject.
_DENIAL = re.compile(
    r"\b(?:no(?![,.!])|none|nobody|nothing|neither|without|forbidden|banned|rejected|failed|wrong"
    r"|false|against)\b|不|没|勿|无",
    re.I,
)
# With one of these, the same words in another order say something else.
_ORDERED = re.compile(r"\b(?:before|after|over|than|then|instead|from|not|replac\w+)\b", re.I)
# A restatement has at least this share of the words of the claim.
_MOST = 0.6
_IDLE = frozenset(
    "a an the we our you your please just always that it its is are be do does of here also "
    "note remember".split()
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_SPELLED = {word: str(number) for number, word in enumerate(_NUMBERS)} | {
    "never": "not",
    "should": "must",
}
# Two texts that each use a different word of one group are about different things.
# They are written as the stems that `essence` gives.
_CONTRASTS = """
    before/after on/off up/down over/under above/below in/out first/last min/max minimum/maximum
    least/most more/less all/some enabl/disabl allow/deni/forbid/block includ/exclud sync/async
    synchron/asynchron read/write upload/download increas/decreas client/server frontend/backend
    public/privat intern/extern requir/option inbound/outbound import/export primari/replica
    stage/product/develop/local linux/window/maco io/android request/respons safe/unsaf
    millisecond/second/minut/hour/dai/week/month/year kb/mb/gb hourli/daili/weekli/monthli
    mondai/tuesdai/wednesdai/thursdai/fridai/saturdai/sundai
"""
_GROUPS = [frozenset(group.split("/")) for group in _CONTRASTS.split()]


def same_claim(one: str, other: str) -> bool:
    """Return True if they claim the same thing, perhaps for different reasons."""
    one, other = without_reason(one), without_reason(other)
    return restates(one, other) or restates(other, one)


def restates(new: str, old: str) -> bool:
    """Return True if `new` says most of what `old` claims, and nothing more."""
    said, claim = words(new), words(without_reason(old))
    if not said & claim or len(said) < _MOST * len(claim) or not includes(old, new):
        return False
    order = [[stem for stem in stems(text) if stem in said] for text in (new, old)]
    return order[0] == order[1] or not _ORDERED.search(f"{new} {old}")


def includes(text: str, statement: str) -> bool:
    """Return True if the text has every word and number of the statement, and agrees with it."""
    return words(statement) <= words(text) and not differ(statement, text)


def same_words(one: str, other: str) -> bool:
    """Return True if they have the same words in order, though a phrase may change ends.

    Small words count here, so this is the test for deleting one of the two.
    """
    first, second = essence(one), essence(other)
    if len(first) != len(second) or first == second:
        return first == second
    has_moved = bool(re.search("[,，]", one + other)) and not NEGATION.search(one)
    return has_moved and not _denies(one) and _is_rotation(first, second)


def differ(one: str, other: str) -> str:
    """Return how two texts on one subject disagree, or "" if they may not."""
    first, second = essence(one), essence(other)
    only_first, only_second = set(first) - set(second), set(second) - set(first)
    if _has_number(only_first) and _has_number(only_second):
        return "their numbers differ"
    if _denies(one) != _denies(other):
        return "one denies what the other says"
    if any(group & only_first and group & only_second for group in _GROUPS):
        return "they name different cases"
    if sorted(first) == sorted(second) and not _is_rotation(first, second):
        return "their words are in another order"
    if _passes_over(one, other) or _passes_over(other, one):
        return "one chooses what the other passes over"
    return ""


def said(text: str) -> str:
    """Return a statement without its bullet, attribution, citations or block id."""
    return plain(BLOCK_ID.sub("", text))


@lru_cache(maxsize=1 << 15)
def essence(text: str) -> tuple[str, ...]:
    """Return the words of a statement without case, punctuation, inflection or idle words."""
    if text.lstrip().startswith(("```", "~~~")) or text.startswith(("    ", "\t")):
        return (text.strip(),)
    found = []
    tokens = _TOKEN.findall(re.sub(r"n['’]t\b", " not", said(text).replace("’", "'")))
    # New words are stemmed far faster together than one by one.
    stems(" ".join(tokens).lower())
    for token in tokens:
        is_code = token[0] in "`-" or "_" in token or "/" in token
        word = token if is_code else _SPELLED.get(token.lower(), token.lower())
        if word not in _IDLE:
            stem = stems(word) if word.isascii() and word.isalpha() else ()
            found.append(stem[0] if stem else word.strip("`"))
    return tuple(found)


def _has_number(tokens: set[str]) -> bool:
    return any(token[:1].isdigit() or token[-1:].isdigit() for token in tokens)


def _denies(text: str) -> bool:
    claim = PASSED_OVER.sub("", without_reason(said(text)))
    return bool(NEGATION.search(claim) or _DENIAL.search(claim))


def _passes_over(one: str, other: str) -> bool:
    """Return True for "Use SQLite instead of Redis" and "Use Redis"."""
    passed_over = words(" ".join(PASSED_OVER.findall(without_reason(said(one)))))
    chosen = words(PASSED_OVER.sub("", without_reason(said(other))))
    kept = words(PASSED_OVER.sub("", said(one)))
    return bool((passed_over - kept) & chosen)


def _is_rotation(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return f" {' '.join(first)} " in f" {' '.join(second * 2)} "

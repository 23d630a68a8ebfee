"""Finds the contradictions that code can be sure of. A false one silences a rule, so few match."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from kbgit.features.compile.language.claims import is_negative, plain, without_reason, words
from kbgit.features.compile.language.reversals import chooses_otherwise
from kbgit.features.compile.language.sameness import essence
from kbgit.features.compile.language.sentences import split_line
from kbgit.wiki.contradictions import Claim, Contradiction, claims_of
from kbgit.wiki.page import Page

_MOST_SENTENCES = 30
_LONGEST_SENTENCE = 300
_ORDER = re.compile(r"\W*(?:we |you |please )?(?:always|never|do not|don['’]t|avoid)\b", re.I)
# For each state: the words that say it, and those that deny it.
_STATES = {
    "enabled": ("on|enabled|opt-out", "off|disabled|opt-in"),
    "required": ("required|mandatory", "optional"),
    "allowed": ("allowed|permitted", "forbidden|banned|prohibited"),
    "public": ("public", "private"),
}
_STATE = re.compile(
    r"\b(?:is|are|be|stays?)(?P<not> not| never)? (?:turned |switched )?"
    rf"(?P<word>{'|'.join(f'{yes}|{no}' for yes, no in _STATES.values())})"
    r"(?: by default|,? unless\b.*|(?= (?:in|for|on)\b)|\W*$)",
    re.I,
)
# These turn a statement into an order or a ban, and leave its subject as it is.
_FRAME = frozenset(essence("not cannot can must shall ever avoid use using to on when by default"))
_CIRCUMSTANCE = re.compile(r" (?:before|after|when|whenever|on)\b.*", re.I)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)*")
# A number that is a value, as against one that names something, such as "step 2".
_VALUE = re.compile(
    r"\b(?:is|are|be|to|of|at|after|every|within|under|most|least|port) \$?\d[\d.]*"
    r"|\b\d+\.\d[\d.]*|\b\d+ ?(?:%|ms|[kmg]b|(?:second|minute|hour|day|week|month|time)s?"
    r"|spaces|characters|retries|attempts)(?!\w)",
    re.I,
)
_CHOICE_TYPES = ("decision", "tenet")


@dataclass(frozen=True)
class _Sentence:
    claim: Claim
    text: str  # without its reason
    subject: tuple[str, ...]
    denies: bool


def outright_contradiction(one: Page, other: Page) -> Contradiction | None:
    """Return two claims of the pages that plainly cannot both hold, or None."""
    if one.refs and other.refs and _files(one).isdisjoint(_files(other)):
        return None  # The same words can be true of one file and false of another.
    sentences = [list(islice(_sentences(page), _MOST_SENTENCES)) for page in (one, other)]
    for first, second in product(*sentences):
        if _conflict(first, second) and not _have_other_subjects(first, second):
            return first.claim, second.claim
    return None


def _files(page: Page) -> set[str]:
    return {ref.partition("#")[0] for ref in page.refs}


def _sentences(page: Page) -> Iterator[_Sentence]:
    main, *further = claims_of(page)
    texts = [(main, page.value("title")), (main, page.summary)]
    statements = [(main, first) for first in page.statements[:1]]
    statements += [(claim, claim.statement) for claim in further if claim.statement]
    # Under a heading such as "Rejected" or "On Windows", a sentence may say anything.
    texts += [(claim, s.text) for claim, s in statements if s.heading in ("", page.title)]
    for claim, text in texts:
        for sentence in split_line(plain(text)[: 4 * _LONGEST_SENTENCE]):
            found = _read(claim, without_reason(sentence[:_LONGEST_SENTENCE]))
            # Unless it forbids, an anti-pattern's sentence describes what not to do.
            if found.subject and (found.denies or page.type != "anti-pattern"):
                yield found


def _read(claim: Claim, text: str) -> _Sentence:
    state = _STATE.search(text)
    if not state:
        return _Sentence(claim, text, _subject(text), is_negative(text))
    word = state["word"].lower()
    name = next(name for name, sides in _STATES.items() if word in "|".join(sides).split("|"))
    _, denials = _STATES[name]
    rest = f"{text[: state.start()]} {name} {text[state.end() :]}"
    denies = (word in denials.split("|")) ^ bool(state["not"]) ^ is_negative(rest)
    return _Sentence(claim, text, _subject(rest), denies)


def _subject(text: str) -> tuple[str, ...]:
    return tuple(word for word in essence(text) if word not in _FRAME)


def _conflict(first: _Sentence, second: _Sentence) -> bool:
    if first.denies == second.denies:
        return not first.denies and (
            _values_differ(first, second) or _choices_differ(first, second)
        )
    ban, order = (first, second) if first.denies else (second, first)
    if _ORDER.match(ban.text) and _ORDER.match(order.text):
        # "Never squash" also rules out "Always squash before merging".
        return ban.subject in (order.subject, _subject(_CIRCUMSTANCE.sub("", order.text)))
    return ban.subject == order.subject and len(ban.subject) > 1


def _values_differ(first: _Sentence, second: _Sentence) -> bool:
    """Match two sentences that are the same but for one value."""
    if len(first.subject) != len(second.subject):
        return False
    unlike = [
        pair for pair in zip(first.subject, second.subject, strict=True) if len(set(pair)) > 1
    ]
    if len(unlike) != 1 or len({_NUMBER.sub("", word) for word in unlike[0]}) > 1:
        return False
    values = [_NUMBER.findall(" ".join(_VALUE.findall(each.text))) for each in (first, second)]
    return values[0] != values[1] and all(values)


def _choices_differ(first: _Sentence, second: _Sentence) -> bool:
    are_choices = all(
        each.claim.page.type in _CHOICE_TYPES and not each.claim.statement
        for each in (first, second)
    )
    return are_choices and chooses_otherwise(first.text, second.text)


def _have_other_subjects(first: _Sentence, second: _Sentence) -> bool:
    """Return True if each title names something that the other page never mentions.

    "The timeout is 30 seconds" under "Billing" says nothing of the one under "Search".
    """
    one, other = first.claim.page, second.claim.page
    titles = words(one.title), words(other.title)
    if titles[0] <= words(other.text) | words(first.text):
        return False
    if titles[1] <= words(one.text) | words(second.text):
        return False
    # An order speaks for itself, unless the titles are a pair: "Billing retries", "Search retries".
    are_orders = _ORDER.match(first.text) and _ORDER.match(second.text)
    return not are_orders or bool(titles[0] & titles[1])

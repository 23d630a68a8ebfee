"""Takes remarks on other matters out of the run-on sentences that a note quotes.

A quote is a whole sentence so that it cannot lose its "not". People also type "my divorce is
killing me, anyway let's use Postgres", and only the second half is the project's business.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kbgit.features.compile.language.claims import words
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.offline.stated import stated
from kbgit.wiki.evidence import Evidence, make_evidence
from kbgit.wiki.note import Note, NoteItem

_NEW_TOPIC = (
    r"(?:(?:but|and|oh|so) )?(?:anyways?|anyhow|btw|by the way|on (?:another|a different) note"
    r"|unrelated(?:ly)?|off[- ]topic|in other news|p\.?s\.?)(?=[ ,:])"
)
_BREAK = re.compile(
    rf"(?i)`[^`]*`|(?P<topic>[,;]? (?:[-–—]+ )?{_NEW_TOPIC}[,:]? (?=\S+ \S+ \S))"
    r"|(?P<clause>(?:[,;] | [-–—]+ |\.\.\.+ ?)(?:(?:and|so) )?"
    r"| (?:and|so) (?=(?:we|let'?s|i|my)\b))"
)
_ABOUT_ONESELF = re.compile(r"(?i)\b(?:i|im|my|me|mine|myself)\b")
# A clause with one of these can limit, doubt or take back the one beside it, or say whose it is.
_QUALIFIES = re.compile(
    r"(?i)^(?:but|or|not|because|since|as|so that)\b"
    r"|\b(?:if|unless|until|when(?:ever)?|only|except|instead|rather|maybe|perhaps|think|thought"
    r"|guess|sure|wonder\w*|mind|mean|kidding|joking|wish|hope|doubt|agree|disagree|want|prefer"
    r"|say|says|said|told|asked|wrote|suggest\w*|claim\w*)\b"
)
_CODE = re.compile(r"`[^`]*`")
_FEWEST_WORDS = 4
_RUN_ON_WORDS = 50


@dataclass(frozen=True)
class _Clause:
    start: int
    end: int
    text: str
    topic: int  # how many changes of topic come before it


def without_asides(note: Note) -> Note:
    """Return `note` with each of the user's quotes cut to the clauses that its items rest on."""
    quotes = {quote.id: quote for quote in note.evidence}
    verbatim = {item for item in note.items if item.text == _joined(item.evidence, quotes)}
    shorter = dict(quotes)  # by the id that each had before
    for quote in note.evidence:
        items = [item for item in note.items if quote.id in item.evidence]
        if quote.speaker == "user" and items:
            shorter[quote.id] = _shortened(quote, items, not verbatim.isdisjoint(items))

    def citing_shorter(item: NoteItem) -> NoteItem:
        if item in verbatim:
            item = replace(item, text=_joined(item.evidence, shorter))
        return replace(item, evidence=tuple(shorter[old].id for old in item.evidence))

    evidence = {quote.id: quote for quote in shorter.values()}
    new_items = tuple(map(citing_shorter, note.items))
    return replace(note, items=new_items, evidence=tuple(evidence.values()))


def _joined(ids: Sequence[str], quotes: dict[str, Evidence]) -> str:
    return " ".join(quotes[found].text for found in ids)


def _shortened(quote: Evidence, items: list[NoteItem], is_verbatim: bool) -> Evidence:
    """Return the quote without the asides at either end. It stays one unbroken stretch."""
    clauses = _clauses(quote.text)
    if len(clauses) == 1:
        return quote
    needed = _needed(clauses, items, is_verbatim)
    if not needed:
        return quote
    is_run_on = len(quote.text.split()) > _RUN_ON_WORDS and not is_verbatim
    first, last = clauses.index(needed[0]), clauses.index(needed[-1])
    while first > 0 and not _is_aside(clauses[first - 1], needed, is_run_on):
        first -= 1
    while last + 1 < len(clauses) and not _is_aside(clauses[last + 1], needed, is_run_on):
        last += 1
    text = quote.text[clauses[first].start : clauses[last].end]
    return make_evidence(quote.speaker, text, quote.source, quote.time)


def _needed(clauses: list[_Clause], items: list[NoteItem], is_verbatim: bool) -> list[_Clause]:
    """Return the clauses that the items rest on."""
    if is_verbatim:
        return [clause for clause in clauses if stated([Passage("user", clause.text)])]
    told = words(" ".join(item.text for item in items))
    return [clause for clause in clauses if words(clause.text) & told]


def _is_aside(clause: _Clause, needed: list[_Clause], is_run_on: bool) -> bool:
    """Return True if a clause before or after the `needed` ones is about another matter."""
    if not needed[0].topic <= clause.topic <= needed[-1].topic:
        return True
    if len(clause.text.split()) < _FEWEST_WORDS or _QUALIFIES.search(clause.text):
        return False
    return is_run_on or bool(_ABOUT_ONESELF.search(_CODE.sub("", clause.text)))


def _clauses(sentence: str) -> list[_Clause]:
    clauses, start, topic = [], 0, 0
    for found in _BREAK.finditer(sentence):
        if found["topic"] or found["clause"]:
            clauses.append(_Clause(start, found.start(), sentence[start : found.start()], topic))
            start = found.end()
            if found["topic"]:
                topic += 1
    return [*clauses, _Clause(start, len(sentence), sentence[start:], topic)]

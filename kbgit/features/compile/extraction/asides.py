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
    shorter = {}
    for quote in note.evidence:
        items = [item for item in note.items if quote.id in item.evidence]
        is_typed = quote.speaker == "user" and bool(items)
        shorter[quote.id] = _shortened(quote, items, verbatim) if is_typed else quote

    def following(item: NoteItem) -> NoteItem:
        text = _joined(item.evidence, shorter) if item in verbatim else item.text
        return replace(item, text=text, evidence=tuple(shorter[old].id for old in item.evidence))

    evidence = {quote.id: quote for quote in shorter.values()}
    return replace(note, items=tuple(map(following, note.items)), evidence=(*evidence.values(),))


def _joined(ids: Sequence[str], quotes: dict[str, Evidence]) -> str:
    return " ".join(quotes[found].text for found in ids)


def _shortened(quote: Evidence, items: list[NoteItem], verbatim: set[NoteItem]) -> Evidence:
    clauses = _clauses(quote.text)
    if len(clauses) == 1:
        return quote
    is_verbatim = not verbatim.isdisjoint(items)
    if is_verbatim:
        needed = [clause for clause in clauses if stated([Passage("user", clause.text)])]
    else:
        told = words(" ".join(item.text for item in items))
        needed = [clause for clause in clauses if words(clause.text) & told]
    if not needed:
        return quote
    is_run_on = len(quote.text.split()) > _RUN_ON_WORDS and not is_verbatim

    def is_aside(clause: _Clause) -> bool:
        if needed[0].start <= clause.start <= needed[-1].start:
            return False
        if not needed[0].topic <= clause.topic <= needed[-1].topic:
            return True
        if len(clause.text.split()) < _FEWEST_WORDS or _QUALIFIES.search(clause.text):
            return False
        return is_run_on or bool(_ABOUT_ONESELF.search(_CODE.sub("", clause.text)))

    # The quote stays one unbroken stretch, so it ends at the nearest aside on each side.
    asides = [clause for clause in clauses if is_aside(clause)]
    low = max((aside.end for aside in asides if aside.start < needed[0].start), default=0)
    high = min((a.start for a in asides if a.start > needed[0].start), default=len(quote.text))
    kept = [clause for clause in clauses if low <= clause.start and clause.end <= high]
    text = quote.text[kept[0].start : kept[-1].end]
    return make_evidence(quote.speaker, text, quote.source, quote.time)


def _clauses(sentence: str) -> list[_Clause]:
    clauses, start, topic = [], 0, 0
    for found in _BREAK.finditer(sentence):
        if found["topic"] or found["clause"]:
            clauses.append(_Clause(start, found.start(), sentence[start : found.start()], topic))
            start = found.end()
            topic += bool(found["topic"])
    return [*clauses, _Clause(start, len(sentence), sentence[start:], topic)]

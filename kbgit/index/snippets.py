"""Picks the stretch of a passage that holds most of a query."""

import re

from kbgit.base.wrapper import one_line
from kbgit.rank.ranking import Query
from kbgit.rank.terms import Analyzer

_SIZE = 280
_LEAD = 60
# Bounded, because a script without spaces makes one long word.
_WORD = re.compile(r"\S{1,40}")


def snippet(analyzer: Analyzer, query: Query, text: str) -> str:
    """Return one short line of `text`, with an ellipsis wherever it is cut."""
    text = " ".join(text.split())
    if len(text) <= _SIZE:
        return one_line(text, _SIZE)
    hits = _hits(analyzer, query, text)

    def weight(start: int) -> float:
        inside = {term for at, term in hits if start <= at < start + _SIZE - 10}
        return round(sum(query.weights[term] for term in inside), 6)

    starts = {min(max(at - _LEAD, 0), len(text) - _SIZE) for at, _ in hits[:60]}
    return _cut_at_words(text, max(sorted({0, *starts}), key=weight))


def _hits(analyzer: Analyzer, query: Query, text: str) -> list[tuple[int, str]]:
    """Return the position and the term of each of the query's terms in `text`."""
    # Stemming every word would take longer than the search did.
    openings = re.compile("|".join(re.escape(term[:3]) for term in query.weights), re.IGNORECASE)
    words = [(word.start(), word[0]) for word in _WORD.finditer(text)]
    words = [(at, word) for at, word in words if not word.isascii() or openings.search(word)]
    analyzer.learn([word for _, word in words])
    terms = [(at, term) for at, word in words for term in analyzer.terms(word).split()]
    return [(at, term) for at, term in terms if term in query.weights]


def _cut_at_words(text: str, start: int) -> str:
    end = start + _SIZE
    before = after = ""
    if start > 0:
        before = "…"
        if (space := text.find(" ", start, start + 20)) >= 0:
            start = space + 1
    if end < len(text):
        after = "…"
        if (space := text.rfind(" ", end - 10, end)) > 0:
            end = space
    return one_line(before + text[start:end] + after, _SIZE + 2)

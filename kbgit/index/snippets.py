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
    text = " ".join(text.split())
    if len(text) <= _SIZE:
        return one_line(text, _SIZE)
    # Stemming every word would take longer than the search did.
    openings = re.compile("|".join(re.escape(term[:3]) for term in query.weights), re.IGNORECASE)
    words = [(word.start(), word[0]) for word in _WORD.finditer(text)]
    words = [(at, word) for at, word in words if not word.isascii() or openings.search(word)]
    analyzer.learn([word for _, word in words])
    hits = [
        (at, term)
        for at, word in words
        for term in analyzer.terms(word).split()
        if term in query.weights
    ]

    def weight(start: int) -> float:
        inside = {term for at, term in hits if start <= at < start + _SIZE - 10}
        return round(sum(query.weights[term] for term in inside), 6)

    starts = {min(max(at - _LEAD, 0), len(text) - _SIZE) for at, _ in hits[:60]}
    start = max(sorted({0, *starts}), key=weight)
    end = start + _SIZE
    if start:
        start = text.find(" ", start, start + 20) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 10, end), 0) or end
    return one_line("…" * (start > 0) + text[start:end] + "…" * (end < len(text)), _SIZE + 2)

"""Decides whether a page answers a prompt well enough to spend the agent's context on it.

Some sentence of the prompt must name a subject, and one passage must hold enough of that sentence.
"""

from __future__ import annotations

from kbgit.inject.gate_words import COMMON, TALK, WORK
from kbgit.rank.terms import Analyzer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.ranking import Match, Query

    Sentence = tuple[set[str], set[str]]  # its terms, and those of them that name a subject

SILENT, DOUBTFUL, SURE = range(3)
_ANSWER_SHARE, _LONE_ANSWER_SHARE = 0.45, 0.55

# Evidence: a term that names a subject counts 1, and each generic term beside it a little.
_GENERIC_EVIDENCE = 0.3
_TITLE_EVIDENCE = 0.6
_WORK_WEIGHT, _TALK_WEIGHT = 0.3, 0.15
# A task often shares just one word with the page that it needs. In a small vault that is a sign,
# and in a large one chance, since every word is somewhere. Sizes are in terms.
_TINY, _SMALL, _MEDIUM, _ANY = 4_000, 25_000, 100_000, float("inf")
# The least evidence, the least share of the sentence's weight and the largest vault for a verdict.
_BARS = (
    (SURE, 2.0, 0.5, _ANY),
    (SURE, 1.5, 0.9, _ANY),
    (DOUBTFUL, 1.5, 0.3, _ANY),
    (DOUBTFUL, 2.0, 0.25, _ANY),
    (DOUBTFUL, 1.5, 0.15, _MEDIUM),
    (DOUBTFUL, 1.25, 0.1, _SMALL),
    (DOUBTFUL, 1.0, 0.18, _SMALL),
)
# Whatever the bars allow, a match that rests on little must be this share of the sentence.
_COMMON_WORDS_SHARE, _TITLED_COMMON_WORDS_SHARE = 0.6, 0.2
_ONE_SUBJECT_SHARE = 0.15
_RARE = 2  # pages
_LONG = 9  # Few plain words have a stem of this many letters.
_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_MOST_SENTENCES = 16
# "Run the tests" is an order, but "how do we run the tests" asks what the vault may know.
_ASKS_FOR_PRACTICE = (" how do we ", " how do i ", " how should ", " how to ", " our ", " do we ")


def sentences(analyzer: Analyzer, prompt: str) -> list[Sentence]:
    """Those of the whole prompt and its sentences that name a subject."""
    whole = _sentence(analyzer, prompt)
    lines = prompt
    for end in _SENTENCE_ENDS:
        lines = lines.replace(end, "\n")
    texts = [line for line in lines.split("\n") if line.strip()]
    if len(texts) > _MOST_SENTENCES:
        texts = texts[: _MOST_SENTENCES // 2] + texts[-_MOST_SENTENCES // 2 :]
    found = [_sentence(analyzer, text) for text in texts] if len(texts) > 1 else []
    found = [whole, *(s for s in found if len(s[0]) > 1)]
    return [(terms, subjects) for terms, subjects in found if subjects]


def _sentence(analyzer: Analyzer, text: str) -> Sentence:
    terms = set(analyzer.query_terms(text))
    subjects = {term for term in terms if not _is_generic(term)}
    if not subjects and any(map(f" {text.lower()}".__contains__, _ASKS_FOR_PRACTICE)):
        subjects = terms & WORK
    return terms, subjects


def _is_generic(term: str) -> bool:
    if term in TALK or term in WORK:
        return True
    return term.isascii() and (len(term) == 1 or (len(term) == 2 and term.isdigit()))


def judge(query: Query, prompt: list[Sentence], match: Match) -> int:
    """The best verdict that any one sentence earns from any one passage of the page."""
    wanted = set().union(*[terms for terms, _ in prompt])
    properties, *lines = match.body.split("\n")
    title = wanted.intersection(match.title.split())
    about = title | wanted.intersection(properties.split())
    held = {frozenset(about | wanted.intersection(line.split())) for line in lines or [""]}
    bars = [bar for bar in _BARS if query.length <= bar[3]]
    verdict = SILENT
    for terms, subjects in prompt:
        paired = terms & title & WORK  # "Mock" and "tests" are a subject in a title with both.
        paired = paired if len(paired) > 1 else set()
        weights = _weights(query, terms, subjects | paired)
        total = sum(weights.values())
        for passage in held:
            shared, named = terms & passage, subjects & passage
            evidence = len(named) + _GENERIC_EVIDENCE * (len(shared) - len(named))
            is_lone = len(named) == len(subjects) == 1
            if named & about or (is_lone and _is_name(query, min(named), match)):
                evidence += _TITLE_EVIDENCE
            elif is_lone or not named:
                # One plain word in an otherwise generic sentence is a figure of speech.
                evidence = 1 + _GENERIC_EVIDENCE if paired else 0
            share = sum([weights[term] for term in shared]) / total
            if share < _chance_share(named, shared, title):
                continue
            for level, least_evidence, least_share, _ in bars:
                if evidence >= least_evidence and share >= least_share:
                    verdict = max(verdict, level)
    if verdict == DOUBTFUL and query.length <= _MEDIUM and _shares_a_phrase(query, match):
        return SURE
    return verdict


def _chance_share(named: set[str], shared: set[str], title: set[str]) -> float:
    """How much of a sentence these words can be, and still meet the page by chance."""
    if named and named <= COMMON:
        is_backed = len(shared) > 1 and not shared.isdisjoint(title)
        return _TITLED_COMMON_WORDS_SHARE if is_backed else _COMMON_WORDS_SHARE
    return _ONE_SUBJECT_SHARE if len(named) < 2 else 0


def _shares_a_phrase(query: Query, match: Match) -> bool:
    """Whether two subjects that are neighbours in the prompt are so in the title or an alias."""
    title = match.title.split()
    pairs = query.pairs.intersection(zip(title, title[1:], strict=False))  # noqa: RUF007
    return any(not (_is_generic(a) or _is_generic(b)) for a, b in pairs)


def _is_name(query: Query, term: str, match: Match) -> bool:
    """Whether few pages have the term, and this one writes it as a name or as code."""
    if query.counts[term] > _RARE:
        return False
    if query.length <= _TINY or not (term.isascii() and term.isalpha()) or len(term) >= _LONG:
        return True
    for passage in match.passages():
        words = passage["text"].split()
        for before, word in zip([".", *words], words, strict=False):
            bare = word.strip("\"'*(),.:;!?")
            opens_sentence = bare.istitle() and not before.rstrip(",")[-1:].isalnum()
            is_plain = bare.replace("-", "").isalpha() and (bare.islower() or opens_sentence)
            if term[:-1] in bare.lower() and not is_plain:
                return True
    return False


def answers(query: Query, terms: set[str], match: Match) -> bool:
    """Whether the page holds enough of a question that was put to the vault."""
    subjects = {term for term in terms if not _is_generic(term)} or terms
    held = terms.intersection(f"{match.title} {match.body}".split())
    if not (named := held & subjects):
        return False
    weights = _weights(query, terms, subjects)
    least = _ANSWER_SHARE if len(named) > 1 else _LONE_ANSWER_SHARE
    return sum([weights[term] for term in held]) >= least * sum(weights.values())


def _weights(query: Query, terms: set[str], subjects: set[str]) -> dict[str, float]:
    generic = {term: _WORK_WEIGHT if term in WORK else _TALK_WEIGHT for term in terms - subjects}
    return {term: query.weight(term) * generic.get(term, 1) for term in terms}

"""Decides whether a page answers a prompt well enough to spend the agent's context on it.

Some sentence of the prompt must name a subject, one passage must hold enough of that sentence, and
the page's score must clear a floor.
"""

from kbgit.inject.everyday_words import COMMON, WORK, listed_terms, talk_terms
from kbgit.rank.terms import Analyzer, ends_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.ranking import Match, Query

# How relevant a page is.
SILENT, DOUBTFUL, SURE = range(3)

# The share of a question's weight that a page must hold, with several subjects or with one.
_ANSWER_SHARE = 0.45
_LONE_ANSWER_SHARE = 0.55
# Evidence: a term that names a subject counts 1, and each generic term beside it a little.
_GENERIC_EVIDENCE = 0.3
_TITLE_EVIDENCE = 0.6
_WORK_WEIGHT = 0.3
_TALK_WEIGHT = 0.15
# A task often shares just one word with the page that it needs. In a small vault that is a sign,
# and in a large one chance, since every word is somewhere. Sizes are in terms.
_TINY, _SMALL, _MEDIUM, _ANY = 4_000, 25_000, 100_000, float("inf")
# A verdict, the least evidence, the least share of the sentence's weight, and the largest vault.
_THRESHOLDS = (
    (SURE, 2.0, 0.5, _ANY),
    (SURE, 1.5, 0.9, _ANY),
    (DOUBTFUL, 1.5, 0.3, _ANY),
    (DOUBTFUL, 2.0, 0.25, _ANY),
    (DOUBTFUL, 1.5, 0.15, _MEDIUM),
    (DOUBTFUL, 1.25, 0.1, _SMALL),
    (DOUBTFUL, 1.0, 0.18, _SMALL),
)
# Whatever the thresholds allow, a match that rests on little must be this share of the sentence.
_COMMON_WORDS_SHARE = 0.6
_TITLED_COMMON_WORDS_SHARE = 0.2
_ONE_SUBJECT_SHARE = 0.15
_RARE = 2  # pages
_LONG = 9  # Few plain words have a stem of this many letters.
_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_PROMPT_SIZE = 2000
_MOST_SENTENCES = 16
_LONGEST_REQUEST = 12  # terms
_REQUEST_SHARE = 0.4  # of the prompt's terms
# "Run the tests" is an order, but "how do we run the tests" asks what the vault may know.
_ASKS_FOR_PRACTICE = (
    *(" how do we ", " how do i ", " how should ", " how to ", " our ", " do we "),
    *(" should i ", " should we ", " can i ", " may i ", " allowed to ", " ok to ", " okay to "),
)

# The least strength of a score, and what adds to its strength.
_FLOOR = 2.4
_SURE_BONUS = 0.75
_LEAD_BONUS = 1.0
_CLEAR_LEAD = 2.5  # times the next page's score
# With fewer pages or terms than this there is less to match by chance, so the floor sinks.
_FULL_FLOOR_PAGES, _FULL_FLOOR_TERMS = 15, 2000
# In a large vault even telling words are on several pages, so the unit stops growing.
_LARGEST_UNIT = 4.0


class Sentence:
    """The terms of some text, sorted by how much they say about its subject."""

    __slots__ = ("common", "generic", "subjects", "terms", "work")

    def __init__(self, analyzer: Analyzer, text: str, whole: "Sentence | None" = None) -> None:
        """If the text is part of a `whole` that is sorted already, no word list is read again."""
        self.terms = set(analyzer.query_terms(text))
        if whole:
            self.work: set[str] = self.terms & whole.work
            self.generic: set[str] = self.terms & whole.generic
            self.common: set[str] = self.terms & whole.common
        else:
            self.work = listed_terms(analyzer, WORK, self.terms)
            short = set(filter(_is_too_short, self.terms))
            self.generic = self.work | talk_terms(analyzer, self.terms) | short
            self.common = listed_terms(analyzer, COMMON, self.terms)
        self.subjects = self.terms - self.generic
        spaced = f" {text.lower()}"
        if not self.subjects and any(phrase in spaced for phrase in _ASKS_FOR_PRACTICE):
            self.subjects = self.work

    def weights(self, query: "Query", subjects: set[str]) -> dict[str, float]:
        """Return each term's weight, which is lowered unless the term is among `subjects`."""
        weights = {term: query.weight(term) for term in self.terms}
        for term in self.terms - subjects:
            weights[term] *= _WORK_WEIGHT if term in self.work else _TALK_WEIGHT
        return weights


class Prompt:
    """A prompt, cut to size.

    `sentences` name a subject. `requests` are the terms of those that are short enough to be one
    of a page's questions, subject or not. `talk` is the terms that only make conversation.
    """

    __slots__ = ("analyzer", "requests", "sentences", "talk", "text")

    def __init__(self, text: str) -> None:
        self.text = ends_of(text, _PROMPT_SIZE)
        self.analyzer = Analyzer()
        every = _all_sentences(self.analyzer, self.text)
        self.sentences = [sentence for sentence in every if sentence.subjects]
        self.talk = every[0].generic - every[0].work
        self.requests = [each.terms for each in every if self._is_request(each, every[0])]

    def _is_request(self, sentence: Sentence, whole: Sentence) -> bool:
        """One line of a long paste is no request, and neither is mere talk."""
        size = len(sentence.terms - self.talk)
        is_main_part = size >= _REQUEST_SHARE * len(whole.terms - self.talk)
        return is_main_part and 0 < size <= _LONGEST_REQUEST

    @property
    def may_need_a_page(self) -> bool:
        return bool(self.sentences or self.requests)


def _is_too_short(term: str) -> bool:
    return term.isascii() and (len(term) == 1 or (len(term) == 2 and term.isdigit()))


def sentences(analyzer: Analyzer, prompt: str) -> list[Sentence]:
    """Return the whole prompt and then its sentences, leaving out any that names no subject."""
    return [sentence for sentence in _all_sentences(analyzer, prompt) if sentence.subjects]


def _all_sentences(analyzer: Analyzer, prompt: str) -> list[Sentence]:
    whole = Sentence(analyzer, prompt)
    lines = prompt
    for end in _SENTENCE_ENDS:
        lines = lines.replace(end, "\n")
    texts = [line for line in lines.split("\n") if line.strip()]
    if len(texts) > _MOST_SENTENCES:
        texts = texts[: _MOST_SENTENCES // 2] + texts[-_MOST_SENTENCES // 2 :]
    found = [whole]
    if len(texts) > 1:
        parts = [Sentence(analyzer, text, whole) for text in texts]
        found += [part for part in parts if len(part.terms) > 1]
    return found


def clears_floor(query: "Query", score: float, next_score: float, is_sure: bool) -> bool:
    """Return True if the score is high enough. `next_score` is that of the best other page.

    Most real prompts need no page, yet share a few words with one. A score says little by itself,
    since it grows with the prompt's length and the vault's size, so both are divided out.
    """
    unit = min(query.weight(""), _LARGEST_UNIT)  # The weight of a word that one page has.
    strength: float = score / unit / max(query.distinct, 1) ** 0.5
    if is_sure:
        strength += _SURE_BONUS
    if score >= _CLEAR_LEAD * next_score:
        strength += _LEAD_BONUS
    share: float = min(1, query.size / _FULL_FLOOR_PAGES, (query.length / _FULL_FLOOR_TERMS) ** 0.5)
    return strength >= _FLOOR * share


def judge(query: "Query", prompt: list[Sentence], match: "Match") -> int:
    """Return the best verdict that any one sentence earns from any one passage of the page."""
    verdicts = [_judge_sentence(query, sentence, match) for sentence in prompt]
    verdict = max(verdicts, default=SILENT)
    if verdict == DOUBTFUL and query.length <= _MEDIUM and _shares_a_phrase(query, prompt, match):
        return SURE
    return verdict


def _judge_sentence(query: "Query", sentence: Sentence, match: "Match") -> int:
    properties, *lines = match.body.split("\n")
    title = sentence.terms.intersection(match.title.split())
    about = title | sentence.terms.intersection(properties.split())
    # "Mock" and "tests" are each generic, but are a subject in a title that has both.
    paired = title & sentence.work
    if len(paired) < 2:
        paired = set()
    weights = sentence.weights(query, sentence.subjects | paired)
    total = sum(weights.values())
    verdict = SILENT
    for line in lines or [""]:
        shared = about | sentence.terms.intersection(line.split())
        named = sentence.subjects & shared
        share = sum([weights[term] for term in shared]) / total
        if share < _chance_share(sentence, shared, title):
            continue
        evidence = len(named) + _GENERIC_EVIDENCE * (len(shared) - len(named))
        is_lone = len(named) == len(sentence.subjects) == 1
        if named & about or (is_lone and _is_name(query, min(named), match)):
            evidence += _TITLE_EVIDENCE
        elif is_lone or not named:
            # One plain word in an otherwise generic sentence is a figure of speech.
            evidence = 1 + _GENERIC_EVIDENCE if paired else 0
        verdict = max(verdict, _verdict_for(evidence, share, query.length))
    return verdict


def _verdict_for(evidence: float, share: float, vault_size: int) -> int:
    for verdict, least_evidence, least_share, largest_vault in _THRESHOLDS:
        if evidence >= least_evidence and share >= least_share and vault_size <= largest_vault:
            return verdict
    return SILENT


def _chance_share(sentence: Sentence, shared: set[str], title: set[str]) -> float:
    """Return how much of a sentence the shared terms can be, and still meet a page by chance."""
    named = sentence.subjects & shared
    if named and named <= sentence.common:
        if len(shared) > 1 and not shared.isdisjoint(title):
            return _TITLED_COMMON_WORDS_SHARE
        return _COMMON_WORDS_SHARE
    if len(named) < 2:
        return _ONE_SUBJECT_SHARE
    return 0


def _shares_a_phrase(query: "Query", prompt: list[Sentence], match: "Match") -> bool:
    """Return True if two subjects stand side by side in both the prompt and the title."""
    subjects = {term for sentence in prompt for term in sentence.terms - sentence.generic}
    title = match.title.split()
    pairs = query.pairs.intersection(zip(title, title[1:], strict=False))  # noqa: RUF007
    return any(subjects.issuperset(pair) for pair in pairs)


def _is_name(query: "Query", term: str, match: "Match") -> bool:
    """Return True if few pages have the term, and this one writes it as a name or as code."""
    if query.counts[term] > _RARE:
        return False
    if query.length <= _TINY or not (term.isascii() and term.isalpha()) or len(term) >= _LONG:
        return True
    return any(_is_written_as_name(term, passage["text"]) for passage in match.passages())


def _is_written_as_name(term: str, text: str) -> bool:
    words = text.split()
    for before, word in zip([".", *words], words, strict=False):
        bare = word.strip("\"'*(),.:;!?")
        opens_sentence = bare.istitle() and not before.rstrip(",")[-1:].isalnum()
        is_plain = bare.replace("-", "").isalpha() and (bare.islower() or opens_sentence)
        if term[:-1] in bare.lower() and not is_plain:
            return True
    return False


def answers(query: "Query", question: Sentence, match: "Match") -> bool:
    """Return True if the page holds enough of a question that was put to the vault."""
    subjects = (question.terms - question.generic) or question.terms
    held = question.terms.intersection(f"{match.title} {match.body}".split())
    named = held & subjects
    if not named:
        return False
    weights = question.weights(query, subjects)
    least_share = _ANSWER_SHARE if len(named) > 1 else _LONE_ANSWER_SHARE
    return sum([weights[term] for term in held]) >= least_share * sum(weights.values())

"""Chooses the pages for a prompt. It never raises."""

from kbgit.base.paths import Places
from kbgit.inject import relevance
from kbgit.inject.inject_settings import settings_files
from kbgit.inject.recall_links import is_only_links
from kbgit.inject.recall_vault import OpenVault, is_overridden, read_pages
from kbgit.rank import ranking
from kbgit.rank.compounds import respelled
from kbgit.rank.questions import nearness_by_page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.card import Recalled

PAGES_PER_PROMPT = 2
_POSTINGS = 800
_POOL = 24
_JUDGED = 8
# In a vault too large to match every term, a page this far behind is not worth scoring.
_LEAST_SHARE = 0.3
# A second page is given only if it has this share of the best one's score.
_SECOND_SHARE = 0.75
# How near a prompt is to one of a page's questions. The same question needs no other evidence.
_SIMILAR_QUESTION, _SAME_QUESTION = 0.5, 0.8


def for_prompt(
    places: Places,
    prompt: str,
    limit: int = PAGES_PER_PROMPT,
    personal: Places | None = None,
    *,
    only_relevant: bool = True,
) -> "list[Recalled]":
    """Return the pages that answer `prompt`, best first. Usually there are none."""
    analysed = relevance.Prompt(prompt)
    if only_relevant and not analysed.may_need_a_page:
        return []  # As for "yes, go on", which need not wait for the index.
    search = _relevant if only_relevant else _any_matching

    def choose(opened: list[OpenVault]) -> "list[Recalled]":
        if not opened:
            return []
        found = _each_once(search(opened, analysed))
        if analysed.sentences and opened[0].places is places and _may_use_meaning(places):
            from kbgit.inject.recall_semantic import with_meaning

            found = with_meaning(opened[0], found, analysed.text)
        found.sort(key=lambda page: (-page["score"], page["title"]))
        if only_relevant:
            found = [page for page in found if page["score"] >= _SECOND_SHARE * found[0]["score"]]
        return found[:limit]

    return read_pages(places, personal, choose)


def _query(opened: list[OpenVault], prompt: relevance.Prompt) -> tuple[str, ranking.Query]:
    """Return the prompt as the vault spells it, and the query for that."""
    text = respelled(opened[0].db, prompt.analyzer, prompt.text)
    return text, ranking.Query([vault.db for vault in opened], prompt.analyzer.query_terms(text))


def _any_matching(opened: list[OpenVault], prompt: relevance.Prompt) -> "list[Recalled]":
    _, query = _query(opened, prompt)
    found = []
    for vault in opened:
        for match in ranking.score_parts(vault.db, query, _candidates(vault.db, query))[:_JUDGED]:
            found += _pages(opened[0], vault, match, query, sure=True)
    return found


def _relevant(opened: list[OpenVault], prompt: relevance.Prompt) -> "list[Recalled]":
    """Return the pages that list the prompt as a question, or else those that match it well."""
    by_vault = [nearness_by_page(vault.db, prompt.requests, prompt.talk) for vault in opened]
    if not prompt.sentences and not any(map(_has_similar_question, by_vault)):
        return []  # With no subject, only a question could match.
    text, query = _query(opened, prompt)
    sentences = prompt.sentences
    if sentences and text != prompt.text:
        sentences = relevance.sentences(prompt.analyzer, text)
    asked_for: list[Recalled] = []
    matching: list[Recalled] = []
    for vault, nearness in zip(opened, by_vault, strict=True):
        parts = _parts_with_similar_questions(vault.db, nearness)
        if sentences:
            parts += _candidates(vault.db, query)
        matches = ranking.score_parts(vault.db, query, parts)
        for match in matches:
            near = nearness.get(match.page, 0)
            if near >= _SAME_QUESTION:
                asked_for += _pages(opened[0], vault, match, query, sure=True)
            elif match in matches[:_JUDGED]:
                verdict = _verdict(query, sentences, match, matches, near >= _SIMILAR_QUESTION)
                if verdict != relevance.SILENT:
                    matching += _pages(opened[0], vault, match, query, verdict == relevance.SURE)
    return asked_for or matching


def _has_similar_question(nearness: dict[int, float]) -> bool:
    return any(near >= _SIMILAR_QUESTION for near in nearness.values())


def _parts_with_similar_questions(db: "Connection", nearness: dict[int, float]) -> list[int]:
    nearest_first = sorted(nearness, key=nearness.__getitem__, reverse=True)[:_JUDGED]
    pages = [page for page in nearest_first if nearness[page] >= _SIMILAR_QUESTION]
    sql = "SELECT min(id) FROM parts WHERE page = ?"
    return [db.execute(sql, (page,)).fetchone()[0] for page in pages]


def _verdict(
    query: ranking.Query,
    sentences: list[relevance.Sentence],
    match: ranking.Match,
    matches: list[ranking.Match],
    has_similar_question: bool,
) -> int:
    """Return how relevant one of `matches` is. It is not at all if its score is too low."""
    next_score = max([other.score for other in matches if other is not match], default=0)
    if not relevance.clears_floor(query, match.score, next_score, is_sure=True):
        return relevance.SILENT  # Judging takes time, and could not help.
    verdict = _judge(query, sentences, match)
    if has_similar_question:
        verdict = max(verdict, relevance.DOUBTFUL)
    if relevance.clears_floor(query, match.score, next_score, verdict == relevance.SURE):
        return verdict
    return relevance.SILENT


def _pages(
    project: OpenVault, vault: OpenVault, match: ranking.Match, query: ranking.Query, sure: bool
) -> "list[Recalled]":
    """Return the pages to give for a match: none that is generated, or that the project hides."""
    pages = [page for page in vault.matched(match, query, sure) if not page["generated"]]
    return [page for page in pages if not is_overridden(project.db, page, vault.db)]


def _each_once(found: "list[Recalled]") -> "list[Recalled]":
    """Return each page once, with its best score. One that replaces another can match twice."""
    best_last = sorted(found, key=lambda page: page["score"])
    return list({(page["vault"], page["path"]): page for page in best_last}.values())


def _may_use_meaning(places: Places) -> bool:
    """Return False if the user's settings do not even mention embeddings for this hook."""
    return any(b"semantic_hook" in data for data in settings_files(places))


def _candidates(db: "Connection", query: ranking.Query) -> list[int]:
    """Return the parts worth scoring, for an amount of work that does not grow with the vault."""
    if terms := ranking.rarest(query, _POSTINGS):
        least_share = _LEAST_SHARE if len(terms) < len(query.weights) else 0.0
        return ranking.candidates(db, terms, _POOL, least_share=least_share, generated=False)
    if query.weights:  # Every term is in very many pages.
        terms = ranking.rarest(query, 0, at_least=3)
        return ranking.holding_all(db, terms, _POOL, generated=False)
    return []


def _judge(query: ranking.Query, prompt: list[relevance.Sentence], match: ranking.Match) -> int:
    """Return the verdict on the page's own words. A list of links is about other pages."""
    if (verdict := relevance.judge(query, prompt, match)) == relevance.SILENT:
        return verdict
    lines = match.body.split("\n")
    for at, passage in enumerate(match.passages(), 1):
        if is_only_links(passage["text"]) and query.weights.keys() & lines[at].split():
            lines[at] = ""
    if (body := "\n".join(lines)) == match.body:
        return verdict
    match.body = body
    return relevance.judge(query, prompt, match)

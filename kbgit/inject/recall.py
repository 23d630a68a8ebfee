"""Chooses the pages for a prompt. It never raises."""

from kbgit.base.paths import Places
from kbgit.inject import relevance
from kbgit.inject.recall_floor import clears_floor
from kbgit.inject.recall_links import is_only_links
from kbgit.inject.recall_semantic import nearest
from kbgit.inject.recall_vault import OpenVault, has_rival, read_pages
from kbgit.rank import ranking, store
from kbgit.rank.compounds import respelled
from kbgit.rank.questions import nearness_by_page

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.card import Recalled

_POSTINGS = 800
_POOL = 24
_JUDGED = 8
# In a vault too large to match every term, a page this far behind is not worth scoring.
_LEAST_SHARE = 0.3
# A second page is given only if it has this share of the best one's score.
_SECOND_SHARE = 0.75
# How near a prompt is to one of a page's questions. The same question needs no other evidence.
_SIMILAR_QUESTION, _SAME_QUESTION = 0.5, 0.8
_CLOSE, _VERY_CLOSE = 0.45, 0.6


def for_prompt(
    places: Places,
    prompt: str,
    limit: int = 2,
    personal: Places | None = None,
    *,
    only_relevant: bool = True,
) -> "list[Recalled]":
    """Return the pages that answer `prompt`, best first. Usually there are none."""
    return pages_for(places, relevance.Prompt(prompt), limit, personal, only_relevant)


def pages_for(
    places: Places,
    prompt: relevance.Prompt,
    limit: int,
    personal: Places | None,
    only_relevant: bool = True,
) -> "list[Recalled]":
    """As `for_prompt`, for a prompt that is analysed already."""
    analyzer = prompt.analyzer
    if only_relevant and not prompt.may_need_a_page:
        return []

    def choose(opened: list[OpenVault]) -> "list[Recalled]":
        if not opened:
            return []
        text = respelled(opened[0].db, analyzer, prompt.text)
        query = ranking.Query([vault.db for vault in opened], analyzer.query_terms(text))
        if not only_relevant:
            found = _any_matching(opened, query)
        elif text == prompt.text or not prompt.sentences:
            found = _relevant(opened, query, prompt, prompt.sentences)
        else:
            found = _relevant(opened, query, prompt, relevance.sentences(analyzer, text))
        found = _each_once(found)
        if (
            prompt.sentences
            and opened[0].places is places
            and (near := nearest(places, prompt.text))
        ):
            found = _with_meaning(opened[0], found, near)
        found.sort(key=lambda page: (-page["score"], page["title"]))
        if only_relevant:
            found = [page for page in found if page["score"] >= _SECOND_SHARE * found[0]["score"]]
        return found[:limit]

    return read_pages(places, personal, choose)


def _any_matching(opened: list[OpenVault], query: ranking.Query) -> "list[Recalled]":
    found = []
    for vault in opened:
        for match in ranking.score_parts(vault.db, query, _candidates(vault.db, query))[:_JUDGED]:
            found += _pages(opened[0], vault, match, query, sure=True)
    return found


def _relevant(
    opened: list[OpenVault],
    query: ranking.Query,
    prompt: relevance.Prompt,
    sentences: list[relevance.Sentence],
) -> "list[Recalled]":
    """Return the pages that list the prompt as a question, or else those that match it well."""
    asked_for: list[Recalled] = []
    matching: list[Recalled] = []
    for vault in opened:
        nearness = nearness_by_page(vault.db, prompt.requests, prompt.talk)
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
    if not clears_floor(query, match.score, next_score, is_sure=True):
        return relevance.SILENT  # Judging takes time, and could not help.
    verdict = _judge(query, sentences, match)
    if has_similar_question:
        verdict = max(verdict, relevance.DOUBTFUL)
    if clears_floor(query, match.score, next_score, verdict == relevance.SURE):
        return verdict
    return relevance.SILENT


def _pages(
    project: OpenVault, vault: OpenVault, match: ranking.Match, query: ranking.Query, sure: bool
) -> "list[Recalled]":
    """Return the pages to give for a match: none that is generated, or that the project hides."""
    pages = [page for page in vault.matched(match, query, sure) if not page["generated"]]
    return [page for page in pages if not has_rival(project.db, page, vault.db)]


def _each_once(found: "list[Recalled]") -> "list[Recalled]":
    """A successor may be there twice: for its own words, and for those of the page it replaces."""
    best_last = sorted(found, key=lambda page: page["score"])
    return list({(page["vault"], page["path"]): page for page in best_last}.values())


def _with_meaning(
    vault: OpenVault, found: "list[Recalled]", near: dict[str, tuple[float, int]]
) -> "list[Recalled]":
    """`found` rescored, and the pages that are close in meaning although their words differ."""
    scale = max([page["score"] for page in found], default=1.0)
    own = {page["path"]: page for page in found if page["vault"] == vault.label}
    for path, (similarity, passage) in near.items():
        if path not in own and similarity >= _CLOSE:
            cards = store.select_cards(vault.db, "WHERE path = ?", path)
            for card in [card for card in cards if vault.offers(card) and not card["generated"]]:
                passages = store.page_passages(vault.db, path)
                own[path] = vault.recalled(card, passages, min(passage, len(passages) - 1))
                own[path]["sure"] = similarity >= _VERY_CLOSE
                found.append(own[path])
        if path in own:
            own[path]["score"] += scale * similarity
    return found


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

"""Chooses the pages for a prompt. It never raises."""

from kbgit.base.paths import Places
from kbgit.inject import relevance
from kbgit.inject.recall_links import is_only_links
from kbgit.inject.recall_semantic import nearest
from kbgit.inject.recall_vault import OpenVault, has_rival, read_pages
from kbgit.rank import ranking, store
from kbgit.rank.compounds import respelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.card import Recalled

_POSTINGS = 800
_POOL = 24
_JUDGED = 8
# In a vault too large to match every term, a page this far behind is not worth scoring.
_LEAST_SHARE = 0.3
# Beside a page this much better, a doubtful one is noise.
_DOUBTFUL_SHARE = 0.45
_CLOSE, _VERY_CLOSE = 0.45, 0.6


def for_prompt(
    places: Places,
    prompt: str,
    limit: int = 3,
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
    if only_relevant and not prompt.sentences:
        return []

    def choose(opened: list[OpenVault]) -> "list[Recalled]":
        if not opened:
            return []
        text = respelled(opened[0].db, analyzer, prompt.text)
        query = ranking.Query([vault.db for vault in opened], analyzer.query_terms(text))
        if not only_relevant:
            found = _by_words(opened, query, None)
        elif text == prompt.text:
            found = _by_words(opened, query, prompt.sentences)
        else:
            found = _by_words(opened, query, relevance.sentences(analyzer, text))
        found = _without_noise(found)
        if opened[0].places is places and (near := nearest(places, prompt.text)):
            found = _with_meaning(opened[0], found, near)
        return sorted(found, key=lambda page: (-page["score"], page["title"]))[:limit]

    return read_pages(places, personal, choose)


def _by_words(
    opened: list[OpenVault], query: ranking.Query, sentences: list[relevance.Sentence] | None
) -> "list[Recalled]":
    """Return the matching pages that are relevant to `sentences`, or all of them for None."""
    found = []
    for vault in opened:
        for match in _matches(vault.db, query)[:_JUDGED]:
            verdict = relevance.SURE
            if sentences is not None:
                verdict = _judge(query, sentences, match)
            if verdict == relevance.SILENT:
                continue
            for page in vault.matched(match, query, verdict == relevance.SURE):
                if not has_rival(opened[0].db, page, vault.db):
                    found.append(page)
    return found


def _without_noise(found: "list[Recalled]") -> "list[Recalled]":
    """Return each page once, and no doubtful page that is far behind the best."""
    # A successor may be there twice: for its own words, and for those of the page it replaces.
    best_last = sorted(found, key=lambda page: page["score"])
    pages = {(page["vault"], page["path"]): page for page in best_last}.values()
    least = _DOUBTFUL_SHARE * max([page["score"] for page in pages], default=0)
    return [page for page in pages if page["sure"] or page["score"] >= least]


def _with_meaning(
    vault: OpenVault, found: "list[Recalled]", near: dict[str, tuple[float, int]]
) -> "list[Recalled]":
    """`found` rescored, and the pages that are close in meaning although their words differ."""
    scale = max([page["score"] for page in found], default=1.0)
    own = {page["path"]: page for page in found if page["vault"] == vault.label}
    for path, (similarity, passage) in near.items():
        if path not in own and similarity >= _CLOSE:
            for card in filter(vault.offers, store.select_cards(vault.db, "WHERE path = ?", path)):
                passages = store.page_passages(vault.db, path)
                own[path] = vault.recalled(card, passages, min(passage, len(passages) - 1))
                own[path]["sure"] = similarity >= _VERY_CLOSE
                found.append(own[path])
        if path in own:
            own[path]["score"] += scale * similarity
    return found


def _matches(db: "Connection", query: ranking.Query) -> list[ranking.Match]:
    """Return the best-scoring pages, for an amount of work that does not grow with the vault."""
    terms = ranking.rarest(query, _POSTINGS)
    parts = []
    if terms:
        least_share = _LEAST_SHARE if len(terms) < len(query.weights) else 0.0
        parts = ranking.candidates(db, terms, _POOL, least_share=least_share)
    elif query.weights:  # Every term is in very many pages.
        parts = ranking.holding_all(db, ranking.rarest(query, 0, at_least=3), _POOL)
    return ranking.score_parts(db, query, parts)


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

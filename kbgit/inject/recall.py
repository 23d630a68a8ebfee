"""Chooses the pages for a prompt or a file. It never raises."""

from __future__ import annotations

from kbgit.base.paths import Places
from kbgit.inject import relevance
from kbgit.inject.recall_edits import catch_up, is_ready, is_unseen
from kbgit.inject.recall_semantic import nearest
from kbgit.inject.recall_vault import PERSONAL, PROJECT, OpenVault, has_rival
from kbgit.rank import ranking, store
from kbgit.rank.compounds import respelled
from kbgit.rank.terms import Analyzer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from sqlite3 import Connection

    from kbgit.rank.card import Recalled

_PROMPT_SIZE = 2000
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
) -> list[Recalled]:
    """Return the pages that answer `prompt`, best first. Usually there are none."""
    prompt = ranking.ends_of(prompt, _PROMPT_SIZE)
    analyzer = Analyzer()
    sentences = relevance.sentences(analyzer, prompt)
    if only_relevant and not sentences:
        return []

    def choose(opened: list[OpenVault]) -> list[Recalled]:
        if not opened:
            return []
        text = respelled(opened[0].db, analyzer, prompt)
        query = ranking.Query([vault.db for vault in opened], analyzer.query_terms(text))
        if not only_relevant:
            found = _by_words(opened, query, None)
        elif text == prompt:
            found = _by_words(opened, query, sentences)
        else:
            found = _by_words(opened, query, relevance.sentences(analyzer, text))
        found = _without_noise(found)
        if opened[0].places is places and (near := nearest(places, prompt)):
            found = _with_meaning(opened[0], found, near)
        return sorted(found, key=lambda page: (-page["score"], page["title"]))[:limit]

    return read_pages(places, personal, choose)


def _by_words(
    opened: list[OpenVault], query: ranking.Query, sentences: list[relevance.Sentence] | None
) -> list[Recalled]:
    """Return the matching pages that are relevant to `sentences`, or all of them for None."""
    found = []
    for vault in opened:
        for match in _matches(vault.db, query)[:_JUDGED]:
            verdict = relevance.SURE
            if sentences is not None:
                verdict = vault.judge(query, sentences, match)
            if verdict == relevance.SILENT:
                continue
            for page in vault.matched(match, query, verdict == relevance.SURE):
                if not has_rival(opened[0].db, page, vault.db):
                    found.append(page)
    return found


def _without_noise(found: list[Recalled]) -> list[Recalled]:
    """Return each page once, and no doubtful page that is far behind the best."""
    # A successor may be there twice: for its own words, and for those of the page it replaces.
    best_last = sorted(found, key=lambda page: page["score"])
    pages = {(page["vault"], page["path"]): page for page in best_last}.values()
    least = _DOUBTFUL_SHARE * max([page["score"] for page in pages], default=0)
    return [page for page in pages if page["sure"] or page["score"] >= least]


def _with_meaning(
    vault: OpenVault, found: list[Recalled], near: dict[str, tuple[float, int]]
) -> list[Recalled]:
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


def _matches(db: Connection, query: ranking.Query) -> list[ranking.Match]:
    """Return the best-scoring pages, for an amount of work that does not grow with the vault."""
    terms = ranking.rarest(query, _POSTINGS)
    parts = []
    if terms:
        least_share = _LEAST_SHARE if len(terms) < len(query.weights) else 0.0
        parts = ranking.candidates(db, terms, _POOL, least_share=least_share)
    elif query.weights:  # Every term is in very many pages.
        parts = ranking.holding_all(db, ranking.rarest(query, 0, at_least=3), _POOL)
    return ranking.score_parts(db, query, parts)


def for_file(
    places: Places, code_path: str, limit: int = 5, skip: Collection[str] = ()
) -> list[Recalled]:
    """The pages anchored to a file, then those anchored to a folder above it."""

    def choose(opened: list[OpenVault]) -> list[Recalled]:
        found: list[Recalled] = []
        for vault in opened:
            for card in store.anchored_cards(vault.db, code_path):
                if len(found) < limit and card["path"] not in skip and vault.offers(card):
                    found.append(vault.opening(card))
        return found

    return read_pages(places, None, choose)


def read_pages(
    places: Places, personal: Places | None, choose: Callable[[list[OpenVault]], list[Recalled]]
) -> list[Recalled]:
    """Return what `choose` picks from the vaults, once the index has caught up with hand edits."""
    vaults = {PROJECT: places}
    if personal and personal.id != places.id:
        vaults[PERSONAL] = personal
    found = _choose_from(vaults, choose)
    has_changed = False
    for label, vault in vaults.items():
        paths = [path for page in found if page["vault"] == label for path in _files_behind(page)]
        if is_ready(vault) and catch_up(vault, ["wiki", *paths]):
            has_changed = True
    if has_changed:
        found = _choose_from(vaults, choose)
    # Better nothing than words that a person has since corrected.
    return [page for page in found if not _is_edited(vaults[page["vault"]], page)]


def _files_behind(page: Recalled) -> list[str]:
    return [page["path"], *page["rests_on"]]


def _is_edited(places: Places, page: Recalled) -> bool:
    return any(is_unseen(places, path) for path in _files_behind(page))


def _choose_from(
    vaults: dict[str, Places], choose: Callable[[list[OpenVault]], list[Recalled]]
) -> list[Recalled]:
    opened = []
    try:
        for label, places in vaults.items():
            try:
                opened.append(OpenVault(places, label))
            except (*store.DAMAGE, OSError) as error:
                _discard_if_damaged(places, error)
        return choose(opened)
    except store.DAMAGE as error:
        for vault in opened:
            _discard_if_damaged(vault.places, error)
        return []
    finally:
        for vault in opened:
            vault.db.close()


def _discard_if_damaged(places: Places, error: BaseException) -> None:
    """Delete a damaged index, so that the worker builds another."""
    try:
        if not store.is_unavailable(error):
            store.discard(store.index_file(places))
    except OSError:
        pass

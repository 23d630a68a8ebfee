"""Chooses the pages for a prompt or a file. It never raises."""

from __future__ import annotations

import os

from kbgit.base.paths import Places
from kbgit.inject import gate
from kbgit.inject.recall_edits import catch_up, is_unseen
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


def is_ready(places: Places) -> bool:
    """Whether there is an index to read. If not, the next command or worker builds it."""
    return os.path.exists(store.index_file(places))


def for_prompt(
    places: Places,
    prompt: str,
    limit: int = 3,
    personal: Places | None = None,
    *,
    gated: bool = True,
) -> list[Recalled]:
    """The pages that answer `prompt`, best first; usually none."""
    prompt = ranking.ends_of(prompt, _PROMPT_SIZE)
    analyzer = Analyzer()
    sentences = gate.sentences(analyzer, prompt)
    if gated and not sentences:
        return []

    def choose(opened: list[OpenVault]) -> list[Recalled]:
        text = respelled(opened[0].db, analyzer, prompt) if opened else prompt
        read = sentences if text == prompt else gate.sentences(analyzer, text)
        query = ranking.Query([vault.db for vault in opened], analyzer.query_terms(text))
        found: list[Recalled] = []
        for vault in opened:
            for match in _matches(vault.db, query)[:_JUDGED]:
                verdict = vault.judge(query, read, match) if gated else gate.SURE
                if verdict != gate.SILENT:
                    found += [
                        page
                        for page in vault.matched(match, query, verdict == gate.SURE)
                        if not has_rival(opened[0].db, page, vault.db)
                    ]
        # A successor may be there twice: for its own words, and for those of the page it replaces.
        found.sort(key=lambda page: page["score"])
        found = [*{(page["vault"], page["path"]): page for page in found}.values()]
        least = _DOUBTFUL_SHARE * max([page["score"] for page in found], default=0)
        found = [page for page in found if page["sure"] or page["score"] >= least]
        if opened and opened[0].places is places and (near := nearest(places, prompt)):
            found = _with_meaning(opened[0], found, near)
        return sorted(found, key=lambda page: (-page["score"], page["title"]))[:limit]

    return read_pages(places, personal, choose)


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
    if terms := ranking.rarest(query, _POSTINGS):
        least_share = _LEAST_SHARE if len(terms) < len(query.weights) else 0.0
        parts = ranking.candidates(db, terms, _POOL, least_share=least_share)
    else:
        terms = ranking.rarest(query, 0, at_least=3)
        parts = ranking.holding_all(db, terms, _POOL) if terms else []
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
    """What `choose` picks from the open vaults, once the index has caught up with hand edits."""
    vaults = [(places, PROJECT)]
    if personal and personal.id != places.id:
        vaults.append((personal, PERSONAL))
    found = _choose_from(vaults, choose)

    def paths(label: str) -> list[str]:
        own = [page for page in found if page["vault"] == label]
        return [path for page in own for path in (page["path"], *page["rests_on"])]

    updated = [is_ready(v) and catch_up(v, ["wiki", *paths(label)]) for v, label in vaults]
    if any(updated):
        found = _choose_from(vaults, choose)
    # Better nothing than words that a person has since corrected.
    homes = {label: vault for vault, label in vaults}

    def is_edited(page: Recalled) -> bool:
        files = (page["path"], *page["rests_on"])
        return any(is_unseen(homes[page["vault"]], path) for path in files)

    return [page for page in found if not is_edited(page)]


def _choose_from(
    vaults: list[tuple[Places, str]], choose: Callable[[list[OpenVault]], list[Recalled]]
) -> list[Recalled]:
    opened = []
    try:
        for places, label in vaults:
            try:
                opened.append(OpenVault(places, label))
            except (*store.DAMAGE, OSError) as error:
                _set_aside(places, error)
        return choose(opened)
    except store.DAMAGE as error:
        for vault in opened:
            _set_aside(vault.places, error)
        return []
    finally:
        for vault in opened:
            vault.db.close()


def _set_aside(places: Places, error: BaseException) -> None:
    """Delete a damaged index, so that the worker builds another."""
    try:
        if not store.is_unavailable(error):
            store.discard(store.index_file(places))
    except OSError:
        pass

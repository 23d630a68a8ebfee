"""Finds the pages that are related to one page or text, through the search index."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from kbgit.index.index import Index
from kbgit.rank.ranking import Query
from kbgit.vault.related.likeness import rarity
from kbgit.vault.related.scoring import Pair, Profiler, Scorer, best_first, prose
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Snapshot

_CANDIDATES = 8
_MOST_KEYS = 20
_QUERY_CHARS = 2000
_LEAST_SIMILARITY = 0.5


def nearest_to_text(
    index: Index,
    text: str,
    limit: int,
    evidence: Iterable[str] = (),
    similar: Mapping[str, float] | None = None,
) -> list[str]:
    """Return the pages that cite the `evidence`, then about `limit` that are most like the text.

    `similar` has each page's similarity in meaning to the text, if that is known.
    """
    citing = [path for found in evidence for path in index.citing(found)[:limit]]
    by_words = [card["path"] for card in index.related(text, limit)]
    close = {path: value for path, value in (similar or {}).items() if value >= _LEAST_SIMILARITY}
    by_meaning = sorted(close, key=lambda path: -close[path])[: limit // 2]
    in_turn = chain.from_iterable(zip_longest(by_words, by_meaning, fillvalue=""))
    return list(filter(is_page, dict.fromkeys([*citing, *in_turn])))


def as_query(page: Page) -> str:
    labels = [page.title, *page.aliases, page.summary, *page.values("questions")]
    return "\n".join([*labels, prose(page)])[:_QUERY_CHARS]


def nearest_to_page(
    index: Index,
    snapshot: Snapshot,
    page: Page,
    unindexed: Sequence[str] = (),
    similar: Mapping[str, float] | None = None,
) -> list[Pair]:
    """Return `page` paired with each page that is related to it, the closest first.

    `unindexed` are pages of the snapshot that the index has not seen yet.
    """
    evidence = cited_ids(page.body)[:_MOST_KEYS]
    paths = nearest_to_text(index, as_query(page), _CANDIDATES, evidence, similar)
    for name in (page.title, *page.aliases[:_MOST_KEYS]):
        paths += index.named(name)[:_CANDIDATES]
    paths += (card["path"] for card in index.related(page.title, _CANDIDATES // 2))
    others = [
        snapshot.page(path)
        for path in dict.fromkeys([*paths, *unindexed])
        if path != page.path and is_page(path) and path in snapshot
    ]
    own, *profiles = Profiler(index.analyzer).profiles([page, *others])
    terms = own.terms.union(*(profile.terms for profile in profiles))
    counted = Query([index.db], sorted(terms))
    scorer = Scorer(lambda term: rarity(counted.counts.get(term, 0), counted.size))
    similar = similar or {}
    return best_first(scorer.pair(own, p, similar.get(p.page.path, 0.0)) for p in profiles)

"""Brings the catalog's rows into line with the search index."""

from collections.abc import Collection
from dataclasses import dataclass, field

from kbgit.index.answers import answer_cards
from kbgit.index.index import Index
from kbgit.rank import store
from kbgit.vault.caches.catalog import Catalog
from kbgit.vault.caches.rows import Row, near_keys, row_of
from kbgit.wiki.page import is_page


@dataclass
class Difference:
    """What changed in the catalog. An edited page is both removed and added."""

    removed: list[Row] = field(default_factory=list)
    added: list[Row] = field(default_factory=list)
    near: set[str] = field(default_factory=set)  # the code paths whose candidates changed


def catch_up(
    catalog: Catalog, index: Index, hidden: set[str], changed: Collection[str] | None
) -> Difference:
    """Update the rows of the `changed` pages, or with None of all that differ from the index.

    `hidden` are the pages that another one replaces.
    """
    if changed is None:
        changed = _differing_pages(catalog, index)
    paths = set(filter(is_page, changed))
    # A page can be replaced, and an answer can lapse, while its own file stays the same.
    paths |= hidden ^ set(catalog.column("SELECT path FROM pages WHERE is_superseded"))
    for card in answer_cards(index.db):
        if (row := catalog.row(card["path"])) and row.is_current != card["is_current"]:
            paths.add(row.path)
    difference = Difference()
    for path in sorted(filter(is_page, paths)):
        if old := catalog.row(path):
            difference.near |= catalog.remove(old)
            difference.removed.append(old)
        if found := index.card(path):
            new = row_of(found, is_superseded=path in hidden)
            near = near_keys(found, new)
            catalog.add(new, near)
            difference.near |= near
            difference.added.append(new)
    return difference


def _differing_pages(catalog: Catalog, index: Index) -> set[str]:
    if catalog.checksum == index.checksum():
        return set()
    sql = "SELECT path, digest FROM pages"
    return {path for path, _ in set(catalog.db.execute(sql)) ^ set(index.db.execute(sql))}


def superseded(index: Index) -> set[str]:
    """Return the pages that another replaces, whatever their own status says."""
    sql = """SELECT path FROM pages WHERE id IN (
        SELECT b.page FROM keys a CROSS JOIN keys b ON b.kind = ? AND b.key = a.key WHERE a.kind = ?
        UNION SELECT page FROM keys WHERE kind = ?)"""
    kinds = (store.FILE, store.SUPERSEDES, store.SUPERSEDED_BY)
    named = index.db.execute(sql, kinds).fetchall()
    return {path for (path,) in named if index.successors(path)}

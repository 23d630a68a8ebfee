"""The best pages under each heading of the brief: in the whole vault, and near each code path."""

import marshal
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kbgit.base import local_files
from kbgit.base.files import read_cache, remove, write_cache
from kbgit.base.paths import Places
from kbgit.inject.brief_cache import has_entries_near, shard_of
from kbgit.vault.caches.catalog import Catalog
from kbgit.vault.caches.rows import ANYWHERE

if TYPE_CHECKING:
    from kbgit.inject.brief_cache import Entry

# More than a brief can show, as it passes over pages whose code has gone.
_BEST_OF_HEADING = 20
_MOST_PINNED = 200
_NEAR_OF_HEADING = 8
# A hook loads only the few shards that hold the paths near its work.
_PATHS_PER_SHARD = 25


def top_entries(catalog: Catalog) -> "list[Entry]":
    """Return the pinned pages, and the best of each heading."""
    return _best(catalog, ANYWHERE, _BEST_OF_HEADING, _MOST_PINNED)


def write_near_entries(places: Places, catalog: Catalog, changed: Collection[str] | None) -> int:
    """Write the entries near the `changed` code paths, or with None near all of them.

    Returns how many shards there are.
    """
    if catalog.state.shards and not has_entries_near(places):
        changed = None
    if changed is not None and set(changed) <= {ANYWHERE}:
        return catalog.state.shards
    paths = catalog.column("SELECT DISTINCT near FROM candidates WHERE near > ?", ANYWHERE)
    count = _shard_count(len(paths))
    if changed is None or count != catalog.state.shards:
        _write_all_shards(places, catalog, paths, count)
        return count
    for number, in_shard in _by_shard(set(changed) - {ANYWHERE}, count).items():
        shard = read_cache(_shard_file(places, number))
        if not isinstance(shard, dict):
            return write_near_entries(places, catalog, None)
        kept = {path: entries for path, entries in shard.items() if path not in in_shard}
        write_cache(_shard_file(places, number), kept | _packed_entries(catalog, in_shard))
    return count


def _shard_count(paths: int) -> int:
    """Return a power of two, so that a growing vault seldom has to deal out all paths again."""
    count = min(paths, 1)
    while count * _PATHS_PER_SHARD < paths:
        count *= 2
    return count


def _write_all_shards(places: Places, catalog: Catalog, paths: list[str], count: int) -> None:
    shards = _by_shard(paths, count)
    files = [_shard_file(places, number) for number in range(count)]
    for number, file in enumerate(files):
        shard = _packed_entries(catalog, shards[number])
        if read_cache(file) != shard:
            write_cache(file, shard)
    present = map(str, Path(places.in_cache(local_files.BRIEF)).glob("near-*"))
    for file in set(present).difference(files):
        remove(file)


def _by_shard(paths: Iterable[str], count: int) -> dict[int, list[str]]:
    shards = defaultdict(list)
    for path in paths:
        shards[shard_of(path, count)].append(path)
    return shards


def _shard_file(places: Places, number: int) -> str:
    return places.in_cache(local_files.BRIEF, f"near-{number}")


def _packed_entries(catalog: Catalog, paths: Iterable[str]) -> dict[str, bytes]:
    found = {path: _best(catalog, path, _NEAR_OF_HEADING, _NEAR_OF_HEADING) for path in paths}
    return {path: marshal.dumps(entries) for path, entries in found.items() if entries}


def _best(catalog: Catalog, near: str, most: int, most_if_pinned: int) -> "list[Entry]":
    """Return the best candidates of each heading, in the order of their rank."""
    entries: list[Entry] = []
    # Each repository's pages have places of their own, since a hook passes over the others'.
    groups = "SELECT DISTINCT repositories, heading FROM candidates WHERE near = ?"
    ranked = """SELECT c.rank, pinned, card FROM candidates c JOIN pages USING (path)
        WHERE near = ? AND c.repositories = ? AND c.heading = ? ORDER BY c.rank LIMIT ?"""
    for repositories, heading in catalog.db.execute(groups, (near,)).fetchall():
        found = catalog.db.execute(ranked, (near, repositories, heading, most_if_pinned))
        for place, (rank, pinned, card) in enumerate(found):
            if pinned or place < most:
                entries.append((rank, heading, bool(pinned), card))
    return sorted(entries)

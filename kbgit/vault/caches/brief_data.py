"""Works out, once for each commit, everything about the brief that a hook need not."""

import marshal
import math
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, write_atomic, write_cache
from kbgit.base.paths import Places
from kbgit.inject.brief_cache import VERSION, shard_of
from kbgit.inject.brief_choice import ancestors
from kbgit.inject.brief_notes import working_set_file
from kbgit.privacy.screen import screened
from kbgit.vault.caches.catalog import Row, Rows
from kbgit.wiki.decoding import decode
from kbgit.wiki.limits import PAGE_BYTES
from kbgit.wiki.names import WORKING_SET

if TYPE_CHECKING:
    from kbgit.inject.brief_cache import BriefData, Entry

# More than a brief can show, as it passes over pages whose code has changed.
_BEST_OF_GROUP = 15
_NEAR_OF_GROUP = 8
# More than fit in the largest injection.
_LISTED = 320
_LONGEST_WORKING_SET = 40_000
# A hook loads only the few shards that hold the paths near its work.
_PATHS_PER_SHARD = 25
# Ingesting a repository writes one of these for each file.
_ONE_PER_FILE = "implementation"
# One ingest can write dozens of pages, which would be all of the day's news.
_INGESTED_PER_DAY = 3


def write_brief_data(
    places: Places,
    rows: Rows,
    hidden: Collection[str],
    pending: int,
    stamp: tuple[object, ...],
    started_ns: int,
) -> None:
    """Write the files from which a hook builds the brief, leaving out the `hidden` pages.

    `stamp` and `started_ns` tell the hook what the vault was like, and when, before it was read.
    """
    live = [row for path, row in rows.items() if row.card and path not in hidden]
    live.sort(key=lambda row: row.rank)
    top, near = _entries(live)
    shards: list[dict[str, bytes]] = [{} for _ in range(math.ceil(len(near) / _PATHS_PER_SHARD))]
    for path, entries in near.items():
        shards[shard_of(path, len(shards))][path] = marshal.dumps(entries)
    for number, shard in enumerate(shards):
        _write_if_changed(
            places.in_cache(local_files.BRIEF, f"near-{number}"), marshal.dumps(shard)
        )
    if not shards:
        remove(places.in_cache(local_files.BRIEF, "near-0"))
    _write_if_changed(
        places.in_cache(local_files.BRIEF, "names"), b"".join([row.name_keys for row in live])
    )
    data: BriefData = {
        "version": VERSION,
        "stamp": stamp,
        "time": started_ns,
        "pages": len(live),
        "pending": pending,
        "top": top,
        "near": len(shards),
        "recent": _recent(live),
        "index": [_title_card(row) for row in _index(live)],
    }
    write_cache(places.in_cache(local_files.BRIEF, "main"), data)


def write_working_set(places: Places) -> None:
    """Leave hooks a screened copy of context.md, since they cannot afford to screen it."""
    path = os.path.join(places.vault, WORKING_SET)
    text = ""
    # A pulled link could name any file on this machine.
    if os.path.isfile(path) and not os.path.islink(path):
        with suppress(OSError), open(path, "rb") as file:
            text = screened(decode(file.read(PAGE_BYTES)))[:_LONGEST_WORKING_SET]
    _write_if_changed(working_set_file(places), text.encode("utf-8", "replace"))


def _entries(ranked: list[Row]) -> "tuple[list[Entry], dict[str, list[Entry]]]":
    """Return the best pages of each group, and the best with a ref at or below each code path."""
    top: list[Entry] = []
    near: dict[str, list[Entry]] = defaultdict(list)
    taken: dict[tuple[str, str], int] = defaultdict(int)
    paths_above = cache(ancestors)
    for place, row in enumerate(ranked):
        if group := row.group:
            entry = (place, group, row.pinned, row.card)
            taken[group, ""] += 1
            if taken[group, ""] <= _BEST_OF_GROUP:
                top.append(entry)
            for path in {path for ref in row.code_paths for path in paths_above(ref)}:
                taken[group, path] += 1
                if taken[group, path] <= _NEAR_OF_GROUP:
                    near[path].append(entry)
    return top, near


def _index(ranked: list[Row]) -> Iterator[Row]:
    """Return the pages to list: pinned ones, overviews, the rest, and last the per-file ones."""
    kinds: dict[tuple[bool, bool, bool], list[Row]] = defaultdict(list)
    for row in ranked:
        kinds[not row.pinned, row.type != "overview", row.type == _ONE_PER_FILE].append(row)
    return islice((row for kind in sorted(kinds) for row in _own_first(kinds[kind])), _LISTED)


def _recent(live: list[Row]) -> dict[str, list[bytes]]:
    """Return the cards of the pages that changed today or yesterday, by day and newest first."""
    yesterday = (date.today() - timedelta(days=1)).isoformat()
    days: dict[str, list[Row]] = defaultdict(list)
    news = (row for row in live if row.updated_day >= yesterday and row.type != _ONE_PER_FILE)
    for row in sorted(news, key=lambda row: -row.updated_at):
        days[row.updated_day].append(row)
    return {
        day: [*map(_title_card, islice(_own_first(rows, _INGESTED_PER_DAY), _LISTED))]
        for day, rows in days.items()
    }


def _own_first(rows: list[Row], most_ingested: int | None = None) -> Iterator[Row]:
    """Return pages from the user and their sessions, then those that come from a document."""
    own = (row for row in rows if not row.ingested)
    ingested = (row for row in rows if row.ingested)
    return chain(own, islice(ingested, most_ingested))


def _title_card(row: Row) -> bytes:
    """Return the card without its summary, which lists omit and which is slow to read."""
    card = marshal.loads(row.card)
    del card["summary"]
    return marshal.dumps(card)


def _write_if_changed(path: str, data: bytes) -> None:
    if read_bytes(path) != data:
        write_atomic(path, data)

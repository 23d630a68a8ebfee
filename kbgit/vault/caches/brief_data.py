"""Works out, once for each commit, everything about the brief that a hook need not."""

import heapq
import marshal
import math
import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, short_name, write_atomic, write_cache
from kbgit.base.paths import OWN_CONTEXT, Places
from kbgit.inject import usage
from kbgit.inject.brief_cache import LESSONS, ONLY_IN, VERSION, WORKING_SETS, shard_of
from kbgit.inject.brief_choice import ancestors
from kbgit.inject.brief_notes import working_set_file
from kbgit.privacy.screen import screened
from kbgit.vault.caches.catalog import Row, Rows, packed_card
from kbgit.wiki.decoding import decode
from kbgit.wiki.limits import PAGE_BYTES
from kbgit.wiki.links import fold
from kbgit.wiki.page import page_name

if TYPE_CHECKING:
    from kbgit.inject.brief_cache import BriefData, Entry
    from kbgit.rank.card import Card

# More than a brief can show, as it passes over pages whose code has gone.
_BEST_OF_GROUP = 20
_MOST_PINNED = 200
_NEAR_OF_GROUP = 8
# More than fit in the largest injection.
_LISTED = 320
# More than fit in the usual brief. Summaries are slow to read, so later cards go without.
_WITH_SUMMARY = 60
_NEWEST = 30
_LATELY_SECONDS = 30 * 24 * 3600
_LONGEST_WORKING_SET = 40_000
# A hook loads only the few shards that hold the paths near its work.
_PATHS_PER_SHARD = 25
# One ingest can write dozens of pages, which would be all of the day's news.
_INGESTED_PER_DAY = 3


def write_brief_data(
    places: Places,
    rows: Rows,
    hidden: Collection[str],
    packs: "Mapping[str, list[Card]]",
    with_errors: Collection[str],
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
    for_everyone = [row for row in live if not row.only_in]
    pack_of = _pack_of(packs, rows, hidden)
    in_packs = {card["path"]: card for cards in packs.values() for card in cards}
    data: BriefData = {
        "version": VERSION,
        "stamp": stamp,
        "time": started_ns,
        "pages": len(live) + sum(path not in rows for path in pack_of),
        "pinned": sum(row.pinned for row in live),
        "disputed": _count_disputes(rows),
        "pending": pending,
        "repositories": {row.repositories for row in live},
        "top": top,
        "near": len(shards),
        "recent": _recent(for_everyone),
        "index": _listed(_index(for_everyone)),
        "packs": [packed_card(in_packs[path]) for path in pack_of],
        "pack_of": pack_of,
        "on_error": {path for path in with_errors if _is_unpinned_lesson(rows.get(path))},
        "newest": _newest(live),
    }
    write_cache(places.in_cache(local_files.BRIEF, "main"), data)


def write_times_needed(places: Places) -> None:
    """Leave hooks a count of how often each page has lately been given outside a brief."""
    since = time.time() - _LATELY_SECONDS
    counts = Counter(
        path
        for when, event, _, occasion, path in usage.entries(places)
        if when >= since and event == usage.SHOWN and occasion != "brief"
    )
    _write_if_changed(places.in_cache(local_files.BRIEF, "needed"), marshal.dumps(dict(counts)))


def _is_unpinned_lesson(row: Row | None) -> bool:
    return row is not None and row.group == LESSONS and not row.pinned


def write_working_sets(places: Places) -> None:
    """Leave hooks screened copies of the working sets, and back up the one that git lacks."""
    for name in WORKING_SETS:
        path = os.path.join(places.vault, name)
        data = b""
        # A pulled link could name any file on this machine.
        if os.path.isfile(path) and not os.path.islink(path):
            with suppress(OSError), open(path, "rb") as file:
                data = file.read(PAGE_BYTES)
        text = screened(decode(data))[:_LONGEST_WORKING_SET]
        _write_if_changed(working_set_file(places, name), text.encode("utf-8", "replace"))
        if name == OWN_CONTEXT:
            _back_up_own_context(places, data)


def _back_up_own_context(places: Places, data: bytes) -> None:
    copy = places.in_state(local_files.OWN_CONTEXT_COPY)
    with suppress(OSError):  # Reading a vault must work where the data folder is read-only.
        if data:
            _write_if_changed(copy, data)
        else:
            remove(copy)


def _entries(ranked: list[Row]) -> "tuple[list[Entry], dict[str, list[Entry]]]":
    """Return the best pages of each group, and the best with a ref at or below each code path."""
    top: list[Entry] = []
    near: dict[str, list[Entry]] = defaultdict(list)
    # Each repository's pages have places of their own, since a hook passes over the others'.
    taken_by_repository: dict[tuple[str, ...], Counter[tuple[str, str]]] = defaultdict(Counter)
    paths_above = cache(ancestors)
    for place, row in enumerate(ranked):
        if group := row.group:
            taken = taken_by_repository[row.repositories]
            entry = (place, group, row.pinned, row.card)
            keys = {path for ref in row.code_paths for path in paths_above(ref)}
            if row.only_in and not row.pinned:
                keys = {ONLY_IN + folder for folder in _whole_folders(row.only_in)}
            else:
                taken[group, ""] += 1
                if taken[group, ""] <= (_MOST_PINNED if row.pinned else _BEST_OF_GROUP):
                    top.append(entry)
            for path in keys:
                taken[group, path] += 1
                if taken[group, path] <= _NEAR_OF_GROUP:
                    near[path].append(entry)
    return top, near


def _whole_folders(patterns: tuple[str, ...]) -> list[str]:
    """Return the folders that the patterns cover with everything in them."""
    if any(pattern.startswith("!") for pattern in patterns):
        return []
    folders = (pattern.removesuffix("/**").strip("/") for pattern in patterns)
    return [folder for folder in folders if not set(folder) & set("*?[")]


def _pack_of(
    packs: "Mapping[str, list[Card]]", rows: Rows, hidden: Collection[str]
) -> dict[str, str]:
    """Return the pack of each page that packs bring. They take turns, so each gets a place."""
    members = [[(name, card) for card in cards] for name, cards in packs.items()]
    pack_of: dict[str, str] = {}
    for name, card in filter(None, chain.from_iterable(zip_longest(*members))):
        path = card["path"]
        is_briefed = path not in rows or bool(rows[path].card)
        if is_briefed and path not in hidden and not card["applies_to"]:
            pack_of.setdefault(path, name)
    return pack_of


def _newest(live: list[Row]) -> list[tuple[float, str, str]]:
    """Return the time, key and title of the pages that changed last."""
    found = []
    for row in heapq.nlargest(_NEWEST, live, key=lambda row: row.updated_at):
        card = marshal.loads(row.card)
        found.append((row.updated_at, short_name(card["title"], card["summary"]), card["title"]))
    return found


def _index(ranked: list[Row]) -> Iterator[Row]:
    """Return the pages to list: pinned ones, then overviews, then the rest."""
    kinds: dict[tuple[bool, bool], list[Row]] = defaultdict(list)
    for row in ranked:
        kinds[not row.pinned, row.type != "overview"].append(row)
    return (row for kind in sorted(kinds) for row in _own_first(kinds[kind]))


def _recent(live: list[Row]) -> dict[str, list[bytes]]:
    """Return the cards of the pages that changed today or yesterday, by day and newest first."""
    yesterday = (date.today() - timedelta(days=1)).isoformat()
    days: dict[str, list[Row]] = defaultdict(list)
    news = (row for row in live if row.updated_day >= yesterday)
    for row in sorted(news, key=lambda row: -row.updated_at):
        days[row.updated_day].append(row)
    return {day: _listed(_own_first(rows, _INGESTED_PER_DAY)) for day, rows in days.items()}


def _own_first(rows: list[Row], most_ingested: int | None = None) -> Iterator[Row]:
    """Return pages from the user and their sessions, then those that come from a document."""
    own = (row for row in rows if not row.ingested)
    ingested = (row for row in rows if row.ingested)
    return chain(own, islice(ingested, most_ingested))


def _listed(rows: Iterable[Row]) -> list[bytes]:
    """Return the packed cards of as many rows as a list can show."""
    kept = list(islice(rows, _LISTED))
    return [row.card for row in kept[:_WITH_SUMMARY]] + [*map(_title_card, kept[_WITH_SUMMARY:])]


def _title_card(row: Row) -> bytes:
    """Return the card without its summary."""
    card = marshal.loads(row.card)
    del card["summary"]
    return marshal.dumps(card)


def _write_if_changed(path: str, data: bytes) -> None:
    if read_bytes(path) != data:
        write_atomic(path, data)


def _count_disputes(rows: Rows) -> int:
    """Return how many disputes there are. Two pages that contradict each other are one."""
    disputes: set[frozenset[str]] = set()
    for path, row in rows.items():
        if row.disputed:
            rivals = marshal.loads(row.card).get("rivals") if row.card else None
            name = page_name(fold(path))
            disputes.update(frozenset((name, rival)) for rival in rivals or [name])
    return len(disputes)

"""Works out, once for each commit, everything about the brief that a hook need not."""

import json
import marshal
import os
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, short_name, write_atomic, write_cache
from kbgit.base.paths import OWN_CONTEXT, Places
from kbgit.index.index import Index
from kbgit.inject import usage
from kbgit.inject.brief_cache import LESSONS, VERSION, WORKING_SETS
from kbgit.inject.brief_notes import working_set_file
from kbgit.privacy.screen import screened
from kbgit.rank.store import TRIGGER_KINDS
from kbgit.vault.caches.brief_entries import top_entries
from kbgit.vault.caches.catalog import Catalog, State
from kbgit.vault.caches.pack_pages import pack_cards
from kbgit.vault.caches.rows import Row, packed_card
from kbgit.wiki.decoding import decode
from kbgit.wiki.limits import PAGE_BYTES

if TYPE_CHECKING:
    from kbgit.inject.brief_cache import BriefData
    from kbgit.rank.card import Card

# More than fit in the largest injection.
_LISTED = 320
# More than fit in the usual brief. Summaries are slow to read, so later cards go without.
_WITH_SUMMARY = 60
_NEWEST = 30
_LATELY_SECONDS = 30 * 24 * 3600
_LONGEST_WORKING_SET = 40_000
# One ingest can write dozens of pages, which would be all of the day's news.
_INGESTED_PER_DAY = 3


class ReadAt(NamedTuple):
    """What the vault was like, and when, just before it was read."""

    stamp: tuple[object, ...]
    time_ns: int


class _Totals(NamedTuple):
    """Sums over the live pages that have one list of repositories."""

    repositories: str
    pages: int
    pinned: int
    name_keys: bytes


def write_brief_data(
    places: Places,
    catalog: Catalog,
    index: Index,
    hidden: Collection[str],
    state: State,
    read_at: ReadAt,
) -> None:
    """Write the files from which a hook builds the brief. Packs go without their `hidden` pages."""
    totals = _totals(catalog)
    names = b"".join(each.name_keys for each in totals)
    _write_if_changed(places.in_cache(local_files.BRIEF, "names"), names)
    packs = pack_cards(index, places.vault)
    pack_of = _pack_of(packs, catalog, hidden)
    in_packs = {card["path"]: card for cards in packs.values() for card in cards}
    listed = "WHERE list_section >= 0 ORDER BY list_section, rank LIMIT ?"
    data: BriefData = {
        "version": VERSION,
        "stamp": read_at.stamp,
        "time": read_at.time_ns,
        "pages": sum(each.pages for each in totals) + sum(path not in catalog for path in pack_of),
        "pinned": sum(each.pinned for each in totals),
        "disputed": _count_disputes(catalog),
        "pending": state.pending,
        "repositories": {tuple(json.loads(each.repositories)) for each in totals},
        "top": top_entries(catalog),
        "near": state.shards,
        "recent": _recent(catalog),
        "index": _listed(catalog.select(listed, _LISTED)),
        "packs": [packed_card(in_packs[path]) for path in pack_of],
        "pack_of": pack_of,
        "triggered": _triggered_lessons(catalog, index),
        "newest": _newest(catalog),
    }
    write_cache(places.in_cache(local_files.BRIEF, "main"), data)


def _totals(catalog: Catalog) -> list[_Totals]:
    sql = """SELECT repositories, count(*), sum(pinned), CAST(group_concat(name_keys, '') AS BLOB)
        FROM pages WHERE is_live = 1 GROUP BY repositories"""
    return [*map(_Totals._make, catalog.db.execute(sql))]


def write_times_needed(places: Places) -> None:
    """Leave hooks a count of how often each page has lately been given outside a brief."""
    since = time.time() - _LATELY_SECONDS
    counts = Counter(
        path
        for when, event, _, occasion, path in usage.entries(places)
        if when >= since and event == usage.SHOWN and occasion != "brief"
    )
    _write_if_changed(places.in_cache(local_files.BRIEF, "needed"), marshal.dumps(dict(counts)))


def _triggered_lessons(catalog: Catalog, index: Index) -> set[str]:
    """Return the agent's lessons that list an error or a command, and are not pinned."""
    sql = "SELECT path FROM pages WHERE id IN (SELECT page FROM keys WHERE kind IN (?, ?))"
    kinds = (TRIGGER_KINDS["errors"], TRIGGER_KINDS["commands"])
    rows = (catalog.row(path) for (path,) in index.db.execute(sql, kinds))
    return {row.path for row in rows if row and row.heading == LESSONS and not row.pinned}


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


def _pack_of(
    packs: "Mapping[str, list[Card]]", catalog: Catalog, hidden: Collection[str]
) -> dict[str, str]:
    """Return the pack of each page that packs bring. They take turns, so each gets a place."""
    members = [[(name, card) for card in cards] for name, cards in packs.items()]
    pack_of: dict[str, str] = {}
    for name, card in filter(None, chain.from_iterable(zip_longest(*members))):
        path = card["path"]
        row = catalog.row(path)
        is_briefed = row is None or row.is_live
        if is_briefed and path not in hidden and not card["applies_to"]:
            pack_of.setdefault(path, name)
    return pack_of


def _newest(catalog: Catalog) -> list[tuple[float, str, str]]:
    """Return the time, key and title of the pages that changed last."""
    found = []
    for row in catalog.select("WHERE is_live = 1 ORDER BY updated_at DESC, rank LIMIT ?", _NEWEST):
        card = marshal.loads(row.card)
        found.append((row.updated_at, short_name(card["title"], card["summary"]), card["title"]))
    return found


def _recent(catalog: Catalog) -> dict[str, list[bytes]]:
    """Return the cards of the pages that changed today or yesterday, by day and newest first.

    Pages from the user and their sessions come before those from a document.
    """
    day = (date.today() - timedelta(days=2)).isoformat()
    first_day_after = """SELECT min(updated_day) FROM pages
        WHERE updated_day > ? AND list_section IS NOT NULL"""
    of_day = """WHERE updated_day = ? AND ingested = ? AND list_section IS NOT NULL
        ORDER BY updated_at DESC, rank LIMIT ?"""
    recent = {}
    while day := catalog.column(first_day_after, day)[0]:
        own = catalog.select(of_day, day, False, _LISTED)
        ingested = catalog.select(of_day, day, True, _INGESTED_PER_DAY)
        recent[day] = _listed([*own, *ingested])
    return recent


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


def _count_disputes(catalog: Catalog) -> int:
    """Return how many disputes there are. Two pages that contradict each other are one."""
    stored = catalog.column("SELECT rivals FROM pages WHERE rivals != ''")
    return len({tuple(pair) for rivals in stored for pair in json.loads(rivals)})

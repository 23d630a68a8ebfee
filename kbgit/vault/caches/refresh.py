"""Keeps what is derived from the vault current: the index, the brief and the generated files."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from kbgit.base import local_files
from kbgit.base.files import read_bytes, read_cache, remove, write_cache
from kbgit.base.repositories import own_marks
from kbgit.index.database import page_checksum
from kbgit.index.index import Index
from kbgit.inject.brief_cache import load_brief, vault_stamp
from kbgit.inject.inject_settings import DEFAULTS, cache_settings, settings_files
from kbgit.inject.session import forget_old_sessions
from kbgit.rank.store import TRIGGER_KINDS
from kbgit.store.history import walk
from kbgit.store.locking import exclusive
from kbgit.vault.caches import generated
from kbgit.vault.caches.brief_data import write_brief_data, write_times_needed, write_working_sets
from kbgit.vault.caches.catalog import Row, Rows, superseded, updated_rows
from kbgit.vault.caches.generated import LOGGED_COMMITS, LogEntry
from kbgit.vault.caches.pack_pages import pack_cards
from kbgit.vault.index import open_index
from kbgit.vault.later_decisions import later_decisions
from kbgit.vault.repositories import learn_marks
from kbgit.vault.steps import Moment, steps_at
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.page import UNTRUSTED_FOLDERS

_VERSION = 7
# Once more pages than this have changed, all the rows are written again.
_MOST_RECENT = 100
# This often the worker makes everything again, which mends whatever else was deleted or damaged.
_THOROUGH_NS = 24 * 3600 * 10**9


@dataclass(frozen=True)
class _Catalog:
    """What the last refresh found."""

    commit: str = ""
    pending: int = 0  # how many sources wait to be compiled
    log: list[LogEntry] = field(default_factory=list)
    rows: Rows = field(default_factory=dict)
    saved: int = 0  # when all the rows were last written
    recent: frozenset[str] = frozenset()  # the paths that have changed since
    checksum: int = 0  # of the rows, to compare with the index's


class _Header(NamedTuple):
    """A `_Catalog` as each commit stores it: with only the rows that changed lately."""

    version: int
    saved: int
    commit: str
    pending: int
    log: list[tuple[Any, ...]]
    recent_rows: dict[str, tuple[Any, ...]]  # empty for a page that was removed
    checksum: int


def refresh_caches(ws: Workspace, changed: Collection[str] | None = None) -> None:
    """Catch up with the commit that changed these paths; with None, with everything on disk."""
    with exclusive(Path(ws.places.in_cache(local_files.REFRESH_LOCK))):
        rows = _refresh(ws, changed)
    anchored = [path for path in changed or () if path in rows and _names_code(ws, path, rows)]
    if anchored and ws.checkout:
        for step in steps_at(Moment.ANCHORED_PAGES_CHANGED).values():
            step(ws, anchored)
    if ws.checkout and (changed is None or not own_marks(ws.places, ws.checkout)):
        learn_marks(ws.places, ws.checkout)
    later_decisions(ws)
    refresh_settings(ws)


def _names_code(ws: Workspace, path: str, rows: Rows) -> bool:
    """Return whether the page has refs, or may quote a name in code style."""
    return bool(rows[path].code_paths) or b"`" in (read_bytes(str(ws.vault / path)) or b"")


def _refresh(ws: Workspace, changed: Collection[str] | None) -> Rows:
    """Update the index, the brief and the generated files, and return the catalog's rows."""
    # Taken before anything is read, so that a hook notices what is written meanwhile.
    started, stamp = time.time_ns(), vault_stamp(ws.places.vault)
    old, head = _load(ws), ws.store.head()
    parents = ws.store.parents(head)
    is_next_commit = bool(old.commit) and old.commit in (head, *parents[:1])
    if not is_next_commit or len(parents) > 1:
        changed = None
    with open_index(ws, changed) as index:
        rows, hidden = updated_rows(index, old.rows, changed), superseded(index)
        packs, with_errors = pack_cards(index, ws.vault), _pages_with_errors(index)
    pending = old.pending
    if old.commit != head and (changed is None or any(map(_affects_pending, changed))):
        pending = len(ledger.pending_sources(ws.head()))
    write_working_sets(ws.places)
    write_brief_data(ws.places, rows, hidden, packs, with_errors, pending, stamp, started)
    log = _log(ws, old if is_next_commit else _Catalog(), head)
    checksum = _checksum(old, rows, changed)
    new = replace(old, commit=head, pending=pending, log=log, rows=rows, checksum=checksum)
    _write_generated_files(ws, old, new, changed)
    _save(ws, new, changed)
    if not is_next_commit:  # The history may have been rewritten to forget something.
        remove(ws.places.in_cache(local_files.LAST_INJECTION))
    return rows


def _pages_with_errors(index: Index) -> list[str]:
    sql = "SELECT path FROM pages WHERE id IN (SELECT page FROM keys WHERE kind = ?)"
    return [path for (path,) in index.db.execute(sql, (TRIGGER_KINDS["errors"],))]


def _write_generated_files(
    ws: Workspace, old: _Catalog, new: _Catalog, changed: Collection[str] | None
) -> None:
    days = None
    if changed is not None:
        days = generated.days_of(changed, old.rows, new.rows)
    generated.write_daily_notes(ws.places, new.rows, days)
    generated.write_index(ws.vault, new.rows)
    generated.write_log(ws.vault, new.log, new.rows)


def refresh_settings(ws: Workspace) -> None:
    """Leave hooks the `inject.*` settings in a form that is quick to read."""
    files = settings_files(ws.places)
    values = {key: ws.settings.lookup(f"inject.{key}")[0] for key in DEFAULTS}
    cache_settings(ws.places, files, dict(values))


def refresh_if_outdated(ws: Workspace) -> None:
    """Catch up with what an editor or plain git did. The worker calls this."""
    if _restamp_if_current(ws):
        if ws.checkout:
            learn_marks(ws.places, ws.checkout)
        later_decisions(ws)
        refresh_settings(ws)
    else:
        refresh_caches(ws)
    forget_old_sessions(ws.places)
    write_times_needed(ws.places)


def _restamp_if_current(ws: Workspace) -> bool:
    """Return True if the caches match the vault, and renew the brief's time stamp.

    It does not read the rows, which are most of the cost of a refresh.
    """
    with exclusive(Path(ws.places.in_cache(local_files.REFRESH_LOCK))):
        started, stamp = time.time_ns(), vault_stamp(ws.places.vault)
        header, brief = _load_header(ws), load_brief(ws.places)
        if not (header and brief):
            return False
        is_due = not 0 <= started - header.saved < _THOROUGH_NS
        if is_due or header.commit != ws.store.head() or not generated.are_present(ws.vault):
            return False
        with open_index(ws) as index:
            if index.checksum() != header.checksum:
                return False
        write_working_sets(ws.places)
        restamped = {**brief, "stamp": stamp, "time": started}
        write_cache(ws.places.in_cache(local_files.BRIEF, "main"), restamped)
        return True


def _checksum(old: _Catalog, rows: Rows, changed: Collection[str] | None) -> int:
    """Return the XOR of the pages' checksums, reading only the `changed` rows if they are given."""
    if changed is None:
        return _xor_of(rows, rows)
    return old.checksum ^ _xor_of(old.rows, changed) ^ _xor_of(rows, changed)


def _xor_of(rows: Rows, paths: Collection[str]) -> int:
    checksum = 0
    for path in set(paths):
        if path in rows:
            checksum ^= page_checksum(path, rows[path].digest)
    return checksum


def _load_header(ws: Workspace) -> _Header | None:
    stored = read_cache(ws.places.in_cache(local_files.CATALOG))
    if isinstance(stored, tuple) and stored[:1] == (_VERSION,):
        return _Header._make(stored)
    return None


def _load(ws: Workspace) -> _Catalog:
    """Return the stored catalog, or an empty one if its two files do not belong together."""
    header = _load_header(ws)
    stored = read_cache(ws.places.in_cache(local_files.CATALOG_ROWS))
    if not (header and isinstance(stored, tuple) and stored[:2] == (_VERSION, header.saved)):
        return _Catalog()
    _, _, older_rows = stored
    stored_rows = older_rows | header.recent_rows
    return _Catalog(
        commit=header.commit,
        pending=header.pending,
        log=[LogEntry._make(entry) for entry in header.log],
        rows={path: Row._make(fields) for path, fields in stored_rows.items() if fields},
        saved=header.saved,
        recent=frozenset(header.recent_rows),
        checksum=header.checksum,
    )


def _save(ws: Workspace, catalog: _Catalog, changed: Collection[str] | None) -> None:
    """Store the catalog. A large vault's rows are megabytes, so most commits write only a few."""
    saved, recent = catalog.saved, catalog.recent.union(changed or ())
    if changed is None or len(recent) > _MOST_RECENT:
        saved, recent = time.time_ns(), frozenset()
        all_rows = {path: tuple(row) for path, row in catalog.rows.items()}
        write_cache(ws.places.in_cache(local_files.CATALOG_ROWS), (_VERSION, saved, all_rows))
    header = _Header(
        version=_VERSION,
        saved=saved,
        commit=catalog.commit,
        pending=catalog.pending,
        log=[tuple(entry) for entry in catalog.log],
        recent_rows={path: tuple(catalog.rows.get(path, ())) for path in recent},
        checksum=catalog.checksum,
    )
    write_cache(ws.places.in_cache(local_files.CATALOG), tuple(header))


def _affects_pending(path: str) -> bool:
    return path.startswith((*UNTRUSTED_FOLDERS, ledger.CONSUMED))


def _log(ws: Workspace, old: _Catalog, head: str) -> list[LogEntry]:
    """Return the entries of log.md, reading only the commits that `old` lacks."""
    if old.commit == head:
        return old.log
    unlogged = f"{old.commit}..{head}" if old.commit else head
    revisions = walk(ws.store, f"-{LOGGED_COMMITS}", unlogged)
    return [*map(generated.log_entry, revisions), *old.log][:LOGGED_COMMITS]

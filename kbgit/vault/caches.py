"""Keeps what is derived from the vault level with it: the index, the brief, generated files."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import xor
from pathlib import Path

from kbgit.base.files import read_cache, remove, write_cache
from kbgit.index.database import page_checksum
from kbgit.inject.brief_cache import load_brief, vault_stamp
from kbgit.inject.inject_settings import DEFAULTS, cache_settings, settings_files
from kbgit.inject.session import forget_old_sessions
from kbgit.store.history import walk
from kbgit.store.locking import exclusive
from kbgit.vault import generated
from kbgit.vault.brief_data import write_brief_data, write_working_set
from kbgit.vault.catalog import DIGEST, REFS, Rows, superseded, updated_rows
from kbgit.vault.generated import LOGGED_COMMITS, LogEntry
from kbgit.vault.index import open_index
from kbgit.vault.steps import Moment, steps_at
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.page import UNTRUSTED_FOLDERS

_VERSION = 4
_MOST_RECENT = 100
# This often the worker makes everything again, which mends whatever else was deleted or damaged.
_THOROUGH_NS = 24 * 3600 * 10**9


@dataclass(frozen=True)
class _Known:
    """What the last refresh found."""

    commit: str = ""
    pending: int = 0
    log: list[LogEntry] = field(default_factory=list)
    rows: Rows = field(default_factory=dict)
    saved: int = 0  # when all the rows were last written
    recent: frozenset[str] = frozenset()  # the paths that have changed since
    checksum: int = 0  # of the rows, to compare with the index's


def refresh_caches(ws: Workspace, changed: Collection[str] | None = None) -> None:
    """Catch up with the commit that changed these paths; with None, with everything on disk."""
    with exclusive(Path(ws.places.in_cache("refresh.lock"))):
        # Taken before anything is read, so that a hook notices what is written meanwhile.
        started, stamp = time.time_ns(), vault_stamp(ws.places.vault)
        known, head = _load(ws), ws.store.head()
        follows = bool(known.commit) and known.commit in (head, *ws.store.parents(head)[:1])
        is_whole = changed is None or not follows or len(ws.store.parents(head)) > 1
        paths = None if is_whole else changed
        with open_index(ws, paths) as index:
            rows, hidden = updated_rows(index, known.rows, paths), superseded(index)
        pending = known.pending
        if known.commit != head and (paths is None or any(map(_affects_pending, paths))):
            pending = len(ledger.pending_sources(ws.head()))
        write_working_set(ws.places)
        write_brief_data(ws.places, rows, hidden, pending, stamp, started)
        log = _log(ws, known if follows else _Known(), head)
        days = None if paths is None else generated.days_of(paths, known.rows, rows)
        generated.write_daily_notes(ws.places, rows, days)
        generated.write_index(ws.vault, rows)
        generated.write_log(ws.vault, log, rows)
        known = replace(known, checksum=_checksum(known, rows, paths))
        _save(ws, replace(known, commit=head, pending=pending, log=log, rows=rows), paths)
        if not follows:  # The history may have been rewritten to forget something.
            remove(ws.places.in_cache("last-injection"))
    anchored = [path for path in changed or () if path in rows and rows[path][REFS]]
    if anchored and ws.checkout:
        for step in steps_at(Moment.ANCHORED_PAGES_CHANGED).values():
            step(ws, anchored)
    refresh_settings(ws)


def refresh_settings(ws: Workspace) -> None:
    files = settings_files(ws.places)
    values = {key: ws.settings.lookup(f"inject.{key}")[0] for key in DEFAULTS}
    cache_settings(ws.places, files, dict(values))


def chore(ws: Workspace) -> None:
    """For the worker: notice what an editor or plain git did."""
    if _confirm_level(ws):
        refresh_settings(ws)
    else:
        refresh_caches(ws)
    forget_old_sessions(ws.places)


def _confirm_level(ws: Workspace) -> bool:
    """Whether the caches lack nothing, found without reading their rows. If so, hooks are told."""
    with exclusive(Path(ws.places.in_cache("refresh.lock"))):
        started, stamp = time.time_ns(), vault_stamp(ws.places.vault)
        latest, brief = read_cache(ws.places.in_cache("catalog")), load_brief(ws.places)
        if not (brief and isinstance(latest, tuple) and latest[:1] == (_VERSION,)):
            return False
        _, saved, commit, *_, checksum = latest
        is_due = not 0 <= started - saved < _THOROUGH_NS
        if is_due or commit != ws.store.head() or not generated.are_present(ws.vault):
            return False
        with open_index(ws) as index:
            if index.checksum() != checksum:
                return False
        write_working_set(ws.places)
        write_cache(ws.places.in_cache("brief", "main"), {**brief, "stamp": stamp, "time": started})
        return True


def _checksum(known: _Known, rows: Rows, changed: Collection[str] | None) -> int:
    if changed is None:
        return reduce(xor, (page_checksum(path, row[DIGEST]) for path, row in rows.items()), 0)
    versions = ((p, each[p]) for p in set(changed) for each in (known.rows, rows) if p in each)
    return reduce(xor, (page_checksum(p, row[DIGEST]) for p, row in versions), known.checksum)


def _load(ws: Workspace) -> _Known:
    whole, latest = (read_cache(ws.places.in_cache(name)) for name in ("catalog-rows", "catalog"))
    if not (isinstance(whole, tuple) and isinstance(latest, tuple)):
        return _Known()
    if whole[:1] != (_VERSION,) or whole[:2] != latest[:2]:
        return _Known()
    _, saved, commit, pending, log, recent, checksum = latest
    rows = whole[2]
    for path, row in recent.items():
        if row:
            rows[path] = row
        else:
            rows.pop(path, None)
    return _Known(commit, pending, log, rows, saved, frozenset(recent), checksum)


def _save(ws: Workspace, known: _Known, changed: Collection[str] | None) -> None:
    """A large vault's rows are megabytes, so most commits write only the recent ones."""
    saved, paths = known.saved, known.recent.union(changed or ())
    if changed is None or len(paths) > _MOST_RECENT:
        saved, paths = time.time_ns(), frozenset()
        write_cache(ws.places.in_cache("catalog-rows"), (_VERSION, saved, known.rows))
    recent = {path: known.rows.get(path) for path in paths}
    latest = (_VERSION, saved, known.commit, known.pending, known.log, recent, known.checksum)
    write_cache(ws.places.in_cache("catalog"), latest)


def _affects_pending(path: str) -> bool:
    return path.startswith((*UNTRUSTED_FOLDERS, ledger.CONSUMED))


def _log(ws: Workspace, known: _Known, head: str) -> list[LogEntry]:
    if known.commit == head:
        return known.log
    news = walk(ws.store, f"-{LOGGED_COMMITS}", f"{known.commit}..{head}" if known.commit else head)
    return [*map(generated.log_entry, news), *known.log][:LOGGED_COMMITS]

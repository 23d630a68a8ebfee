"""Keeps what is derived from the vault current: the index, the brief and the generated files."""

import errno
import sqlite3
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, write_cache
from kbgit.base.repositories import own_marks
from kbgit.index.index import Index
from kbgit.inject.brief_cache import load_brief, vault_stamp
from kbgit.inject.inject_settings import DEFAULTS, cache_settings, settings_files
from kbgit.inject.session import forget_old_sessions
from kbgit.rank.store import DAMAGE, is_unavailable
from kbgit.store.history import walk
from kbgit.store.locking import exclusive
from kbgit.vault.caches import generated
from kbgit.vault.caches.brief_data import (
    ReadAt,
    write_brief_data,
    write_times_needed,
    write_working_sets,
)
from kbgit.vault.caches.brief_entries import write_near_entries
from kbgit.vault.caches.catalog import Catalog, State, discard_catalog, open_catalog
from kbgit.vault.caches.catching_up import Difference, catch_up, superseded
from kbgit.vault.caches.generated import LOGGED_COMMITS, LogEntry
from kbgit.vault.caches.rows import Row
from kbgit.vault.index import open_index
from kbgit.vault.later_decisions import later_decisions
from kbgit.vault.repositories import learn_marks
from kbgit.vault.steps import Moment, steps_at
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.page import UNTRUSTED_FOLDERS

# This often the worker writes everything again, which mends whatever was deleted or damaged.
_REWRITE_ALL_NS = 24 * 3600 * 10**9
_UNREADABLE = (*DAMAGE, EOFError)


def refresh_caches(ws: Workspace, changed: Collection[str] | None = None) -> None:
    """Catch up with the commit that changed these paths; with None, with everything on disk."""
    with exclusive(Path(ws.places.in_cache(local_files.REFRESH_LOCK))):
        rows = _refresh_despite_damage(ws, changed)
    anchored = [row.path for row in rows if _names_code(ws, row)]
    if anchored and ws.checkout:
        for step in steps_at(Moment.ANCHORED_PAGES_CHANGED).values():
            step(ws, anchored)
    if ws.checkout and (changed is None or not own_marks(ws.places, ws.checkout)):
        learn_marks(ws.places, ws.checkout)
    later_decisions(ws)
    refresh_settings(ws)


def _names_code(ws: Workspace, row: Row) -> bool:
    """Return whether the page has refs, or may quote a name in code style."""
    return row.has_refs or b"`" in (read_bytes(str(ws.vault / row.path)) or b"")


def _refresh_despite_damage(ws: Workspace, changed: Collection[str] | None) -> list[Row]:
    """Run `_refresh`. If a database is damaged, make both anew, since either may be at fault."""
    try:
        return _refresh(ws, changed)
    except _UNREADABLE as error:
        if is_unavailable(error):
            raise _as_os_error(ws, error) from error
        discard_catalog(ws.places)
        with open_index(ws, changed=()) as index:
            index.recover(error)
    return _refresh(ws, changed)


def _as_os_error(ws: Workspace, error: Exception) -> OSError:
    """Return the error that callers expect of a cache folder that is read-only or full."""
    is_refused = getattr(error, "sqlite_errorcode", 0) % 256 in (
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
    )
    return OSError(errno.EACCES if is_refused else errno.EIO, str(error), ws.places.cache)


def _refresh(ws: Workspace, changed: Collection[str] | None) -> list[Row]:
    """Update the index, the brief and the generated files. Return the rows of `changed` pages."""
    # Taken before anything is read, so that a hook notices what is written meanwhile.
    read_at = ReadAt(time_ns=time.time_ns(), stamp=vault_stamp(ws.places.vault))
    head = ws.store.head()
    parents = ws.store.parents(head)
    with open_catalog(ws.places) as catalog:
        old = catalog.state
        is_next_commit = bool(old.commit) and old.commit in (head, *parents[:1])
        # Otherwise more has changed than the caller knows of.
        to_read = changed if is_next_commit and len(parents) <= 1 else None
        log = _log(ws, old if is_next_commit else State(), head)
        new = old._replace(
            commit=head, pending=_pending(ws, old, head, to_read), log=tuple(map(tuple, log))
        )
        with open_index(ws, to_read) as index:
            new, difference = _update_brief(ws, catalog, index, new, to_read, read_at)
        index_stamp = _write_generated_files(ws, catalog, log, to_read, difference)
        # This comes last, so that after a kill the next refresh does all of it again.
        catalog.commit(new._replace(checksum=catalog.checksum, index_stamp=index_stamp))
        rows = [row for path in changed or () if (row := catalog.row(path))]
    if not is_next_commit:  # The history may have been rewritten to forget something.
        remove(ws.places.in_cache(local_files.LAST_INJECTION))
    return rows


def _update_brief(
    ws: Workspace,
    catalog: Catalog,
    index: Index,
    state: State,
    changed: Collection[str] | None,
    read_at: ReadAt,
) -> tuple[State, Difference]:
    """Update the catalog's rows and then the brief. Return the new state, and what changed."""
    hidden = superseded(index)
    difference = catch_up(catalog, index, hidden, changed)
    if changed is None:
        shards = write_near_entries(ws.places, catalog, None)
        state = state._replace(shards=shards, all_written_at=read_at.time_ns)
    else:
        state = state._replace(shards=write_near_entries(ws.places, catalog, difference.near))
    write_working_sets(ws.places)
    write_brief_data(ws.places, catalog, index, hidden, state, read_at)
    return state, difference


def _write_generated_files(
    ws: Workspace,
    catalog: Catalog,
    log: list[LogEntry],
    changed: Collection[str] | None,
    difference: Difference,
) -> int:
    """Write log.md, the daily notes and index.md, and return the stamp of index.md."""
    generated.write_log(ws.vault, log, catalog)
    if changed is None:
        generated.write_daily_notes(ws.places, catalog, None)
        return generated.write_index(ws.vault, catalog, None)
    generated.write_daily_notes(ws.places, catalog, generated.days_of(changed, difference))
    return generated.write_index(ws.vault, catalog, difference)


def refresh_settings(ws: Workspace) -> None:
    """Leave hooks the `inject.*` settings in a form that is quick to read."""
    files = settings_files(ws.places)
    values = {key: ws.settings.lookup(f"inject.{key}").value for key in DEFAULTS}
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
    """Return True if the caches match the vault, and renew the brief's time stamp."""
    with exclusive(Path(ws.places.in_cache(local_files.REFRESH_LOCK))):
        started, stamp = time.time_ns(), vault_stamp(ws.places.vault)
        state, brief = _stored_state(ws), load_brief(ws.places)
        is_due = not 0 <= started - state.all_written_at < _REWRITE_ALL_NS
        if is_due or not brief or state.commit != ws.store.head():
            return False
        if not generated.are_present(ws.vault):
            return False
        with open_index(ws) as index:
            if index.checksum() != state.checksum:
                return False
        write_working_sets(ws.places)
        restamped = {**brief, "stamp": stamp, "time": started}
        write_cache(ws.places.in_cache(local_files.BRIEF, "main"), restamped)
        return True


def _stored_state(ws: Workspace) -> State:
    with suppress(*_UNREADABLE), open_catalog(ws.places) as catalog:
        return catalog.state
    return State()


def _pending(ws: Workspace, old: State, head: str, changed: Collection[str] | None) -> int:
    """Return how many sources wait to be compiled. They are counted only if that may differ."""
    if old.commit == head:
        return old.pending
    sources = (*UNTRUSTED_FOLDERS, ledger.CONSUMED)
    if changed is not None and not any(path.startswith(sources) for path in changed):
        return old.pending
    return len(ledger.pending_sources(ws.head()))


def _log(ws: Workspace, old: State, head: str) -> list[LogEntry]:
    """Return the entries of log.md, reading only the commits that `old` lacks."""
    known = [*map(LogEntry._make, old.log)]
    if old.commit == head:
        return known
    unlogged = f"{old.commit}..{head}" if old.commit else head
    revisions = walk(ws.store, f"-{LOGGED_COMMITS}", unlogged)
    return [*map(generated.log_entry, revisions), *known][:LOGGED_COMMITS]

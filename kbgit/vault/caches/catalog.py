"""A table with a row for each page, indexed so that a commit reads only the rows that it needs."""

import marshal
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from kbgit.base import local_files
from kbgit.base.files import remove, write_atomic
from kbgit.base.paths import Places
from kbgit.index.database import page_checksum
from kbgit.rank.store import storable
from kbgit.vault.caches.rows import Row

# Raise this with any change to the tables, to `Row` or to `State`.
_VERSION = 9

# `candidates` says which pages compete for a place in the brief, near each code path.
_SCHEMA = f"""
BEGIN;
CREATE TABLE state (fields BLOB);
CREATE TABLE pages ({", ".join(Row._fields)}, PRIMARY KEY (path));
CREATE INDEX created ON pages (created_day, updated_at, path);
CREATE INDEX updated ON pages (updated_day, updated_at, path) WHERE updated_day != created_day;
CREATE INDEX recent ON pages (updated_day, ingested, updated_at DESC, rank)
    WHERE list_section IS NOT NULL;
CREATE INDEX disputed ON pages (path) WHERE rivals != '';
CREATE INDEX superseded ON pages (path) WHERE is_superseded;
CREATE INDEX totals ON pages (is_live, repositories, pinned, name_keys);
CREATE INDEX newest ON pages (is_live, updated_at DESC, rank);
CREATE INDEX listed ON pages (list_section, rank);
CREATE TABLE candidates (
    near, repositories, heading, rank, path, PRIMARY KEY (near, repositories, heading, rank)
) WITHOUT ROWID;
CREATE INDEX candidates_by_path ON candidates (path);
PRAGMA user_version = {_VERSION};
COMMIT;
"""


class State(NamedTuple):
    """What the last refresh found, apart from the rows."""

    commit: str = ""
    pending: int = 0  # how many sources wait to be compiled
    log: tuple[tuple[Any, ...], ...] = ()  # the entries of log.md
    checksum: int = 0  # of the rows, to compare with the search index's
    shards: int = 0  # how many files hold the brief's entries by code path
    index_stamp: int = 0  # of index.md as it was left
    all_written_at: int = 0  # when every derived file was last written, in nanoseconds


class Catalog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        stored = db.execute("SELECT fields FROM state").fetchone()
        self.state = State._make(marshal.loads(stored[0])) if stored else State()
        self.checksum = self.state.checksum

    def select(self, clause: str, *values: object) -> list[Row]:
        return [*map(Row._make, self.db.execute(f"SELECT * FROM pages {clause}", values))]

    def column(self, sql: str, *values: object) -> list[Any]:
        """Return the results of a query that selects one value."""
        return [value for (value,) in self.db.execute(sql, values)]

    def row(self, path: str) -> Row | None:
        return next(iter(self.select("WHERE path = ?", storable(path))), None)

    def __contains__(self, path: str) -> bool:
        return bool(self.column("SELECT 1 FROM pages WHERE path = ?", storable(path)))

    def add(self, row: Row, near: set[str]) -> None:
        """Store a new row, which competes for the brief near each of these code paths."""
        self.checksum ^= page_checksum(row.path, row.digest)
        self.db.execute(f"INSERT INTO pages VALUES ({', '.join('?' * len(row))})", row)
        self.db.executemany(
            "INSERT INTO candidates VALUES (?, ?, ?, ?, ?)",
            [(key, row.repositories, row.heading, row.rank, row.path) for key in near],
        )

    def remove(self, row: Row) -> set[str]:
        """Delete a row, and return the code paths that it was stored near."""
        self.checksum ^= page_checksum(row.path, row.digest)
        near = self.column("SELECT near FROM candidates WHERE path = ?", row.path)
        self.db.execute("DELETE FROM candidates WHERE path = ?", (row.path,))
        self.db.execute("DELETE FROM pages WHERE path = ?", (row.path,))
        return set(near)

    def commit(self, state: State) -> None:
        """Keep the changes to the rows, together with `state`."""
        self.db.execute("DELETE FROM state")
        self.db.execute("INSERT INTO state VALUES (?)", (marshal.dumps(tuple(state)),))
        self.db.commit()


@contextmanager
def open_catalog(places: Places) -> Iterator[Catalog]:
    """Open the catalog, or an empty one in place of an unusable file. Needs the refresh lock.

    Changes are dropped unless `Catalog.commit` is called.
    """
    file = places.in_cache(local_files.CATALOG)
    if not _is_usable(file):
        discard_catalog(places)
        write_atomic(file, b"")  # SQLite would make a file that other users can read.
        with closing(sqlite3.connect(file)) as db:
            db.executescript(_SCHEMA)
    with closing(sqlite3.connect(file)) as db:
        # Text that was taken off a page must not stay in the file's unused space.
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA cache_size = -32000")
        yield Catalog(db)


def discard_catalog(places: Places) -> None:
    for suffix in ("-journal", ""):
        remove(places.in_cache(local_files.CATALOG) + suffix)
    remove(places.in_cache(local_files.CATALOG_ROWS))


def _is_usable(file: str) -> bool:
    with closing(sqlite3.connect(file)) as db:
        try:
            return bool(db.execute("PRAGMA user_version").fetchone() == (_VERSION,))
        except sqlite3.DatabaseError:
            return False

"""Brings the index's rows for some files up to date."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from kbgit.index.answers import recheck_answers
from kbgit.index.database import page_checksum
from kbgit.index.entries import Entry
from kbgit.index.reader import read_files
from kbgit.rank.terms import Analyzer

if TYPE_CHECKING:
    from sqlite3 import Connection

# From this many files on, it is faster to have FTS5 count every term again.
_RECOUNT_FROM = 1000
_MOST_PARTS_GATHERED = 128
_INSERTS = {
    "pages": "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)",
    "keys": "INSERT INTO keys VALUES (?, ?, ?, ?)",
    "parts": "INSERT INTO parts VALUES (?, ?, ?, ?, ?)",
    "texts": "INSERT INTO texts VALUES (?, ?)",
    "search": "INSERT INTO search(rowid, title, body, stops) VALUES (?, ?, ?, ?)",
}


def update(db: Connection, vault: str, paths: Collection[str], analyzer: Analyzer) -> None:
    """Call inside a transaction."""
    sql = "SELECT id, digest FROM pages WHERE path = ?"
    known = {path: db.execute(sql, (path,)).fetchone() or (0, "") for path in sorted(paths)}
    writer = _Writer(db, recount=len(known) >= _RECOUNT_FROM)
    jobs = [(path, digest) for path, (_, digest) in known.items()]
    stamps = []
    for path, stamp, digest, entry in read_files(vault, jobs, analyzer):
        page, old_digest = known[path]
        if page and digest != old_digest:
            writer.remove(page, path, old_digest)
        if entry:
            writer.add(path, digest, entry)
        if stamp is None:
            db.execute("DELETE FROM stamps WHERE path = ?", (path,))
        else:
            stamps.append((path, stamp))
    db.executemany("REPLACE INTO stamps VALUES (?, ?)", stamps)
    writer.write_rows()
    writer.write_counts()
    recheck_answers(db)


def _unused_ids(db: Connection, table: str) -> Iterator[int]:
    (highest,) = db.execute(f"SELECT max(id) FROM {table}").fetchone()
    return itertools.count((highest or 0) + 1)


class _Writer:
    """Removes pages at once, and gathers new rows, which go in faster one table at a time."""

    def __init__(self, db: Connection, recount: bool) -> None:
        self._db = db
        self._recount = recount
        self._terms: Counter[str] = Counter()
        self._parts = self._length = 0
        (self._checksum,) = db.execute("SELECT checksum FROM totals").fetchone()
        self._page_ids = _unused_ids(db, "pages")
        self._part_ids = _unused_ids(db, "parts")
        self._rows: dict[str, list[tuple[object, ...]]] = {table: [] for table in _INSERTS}

    def add(self, path: str, digest: str, entry: Entry) -> None:
        self._checksum ^= page_checksum(path, digest)
        kind, day, card, keys, parts = entry
        page, rows = next(self._page_ids), self._rows
        rows["pages"].append((page, path, kind, day, digest, card))
        rows["keys"] += [(page, *key) for key in keys]
        for title, body, stops, passages in parts:
            part = next(self._part_ids)
            rows["parts"].append((part, page, title, body, stops))
            rows["texts"].append((part, passages))
            rows["search"].append((part, title, body, stops))
            self._count(1, title, body, stops)
        if len(rows["parts"]) >= _MOST_PARTS_GATHERED:
            self.write_rows()

    def write_rows(self) -> None:
        for table, rows in self._rows.items():
            self._db.executemany(_INSERTS[table], rows)
            rows.clear()

    def remove(self, page: int, path: str, digest: str) -> None:
        db = self._db
        self._checksum ^= page_checksum(path, digest)
        sql = "SELECT id, title, body, stops FROM parts WHERE page = ?"
        for part, *columns in db.execute(sql, (page,)).fetchall():
            sql = "INSERT INTO search(search, rowid, title, body, stops) VALUES ('delete',?,?,?,?)"
            db.execute(sql, (part, *columns))
            db.execute("DELETE FROM texts WHERE part = ?", (part,))
            self._count(-1, *columns)
        db.execute("DELETE FROM parts WHERE page = ?", (page,))
        db.execute("DELETE FROM keys WHERE page = ?", (page,))
        db.execute("DELETE FROM pages WHERE id = ?", (page,))

    def _count(self, sign: int, title: str, body: str, stops: str) -> None:
        self._parts += sign
        self._length += sign * (body.count(" ") + body.count("\n") + 1)
        if not self._recount:
            self._terms.update(dict.fromkeys(f"{title} {body} {stops}".split(), sign))

    def write_counts(self) -> None:
        db = self._db
        if self._recount:
            db.execute("DELETE FROM terms")
            db.execute("INSERT INTO terms SELECT term, doc FROM vocabulary")
        changes = sorted((term, change) for term, change in self._terms.items() if change)
        sql = "INSERT INTO terms VALUES (?1, ?2) ON CONFLICT(term) DO UPDATE SET parts = parts + ?2"
        db.executemany(sql, changes)
        fewer = [(term,) for term, change in changes if change < 0]
        db.executemany("DELETE FROM terms WHERE term = ? AND parts <= 0", fewer)
        sql = "UPDATE totals SET parts = parts + ?, length = length + ?, checksum = ?"
        db.execute(sql, (self._parts, self._length, self._checksum))

"""Brings the index's rows for some files up to date."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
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
    writer.write_counts()
    recheck_answers(db)


class _Writer:
    def __init__(self, db: Connection, recount: bool) -> None:
        self._db = db
        self._recount = recount
        self._terms: Counter[str] = Counter()
        self._parts = self._length = 0
        (self._checksum,) = db.execute("SELECT checksum FROM totals").fetchone()

    def add(self, path: str, digest: str, entry: Entry) -> None:
        db = self._db
        self._checksum ^= page_checksum(path, digest)
        kind, day, card, keys, parts = entry
        row = (path, kind, day, digest, card)
        page = db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        db.executemany("INSERT INTO keys VALUES (?, ?, ?, ?)", [(page, *key) for key in keys])
        for title, body, stops, passages in parts:
            sql = "INSERT INTO parts VALUES (NULL, ?, ?, ?, ?)"
            part = db.execute(sql, (page, title, body, stops)).lastrowid
            db.execute("INSERT INTO texts VALUES (?, ?)", (part, passages))
            sql = "INSERT INTO search(rowid, title, body, stops) VALUES (?, ?, ?, ?)"
            db.execute(sql, (part, title, body, stops))
            self._count(1, title, body, stops)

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

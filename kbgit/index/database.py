"""Creates the index's tables."""

from __future__ import annotations

import _sqlite3
import os
import zlib
from typing import TYPE_CHECKING

from kbgit.base.errors import KbError
from kbgit.rank import store
from kbgit.rank.terms import TOKENIZER

if TYPE_CHECKING:
    from sqlite3 import Connection

_WAIT_SECONDS = 300

# `scanned` is the fingerprint of a scan that found nothing new. It is "" before the first scan, and
# a text that matches no fingerprint once a page has been read since.
# `checksum` is the XOR of `page_checksum` over the pages in wiki/.
# `terms` repeats what FTS5 knows, because FTS5 counts a term's pages by reading through them all.
_SCHEMA = f"""
CREATE TABLE totals (parts INTEGER, length INTEGER, scanned TEXT, checksum INTEGER);
INSERT INTO totals VALUES (0, 0, '', 0);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, type TEXT, day TEXT, digest TEXT, card BLOB
);
CREATE INDEX answers ON pages (type) WHERE type = 'qa';
CREATE TABLE stamps (path TEXT PRIMARY KEY, stamp INTEGER) WITHOUT ROWID;
CREATE TABLE keys (
    page INTEGER, kind INTEGER, key TEXT, target TEXT, PRIMARY KEY (page, kind, key, target)
) WITHOUT ROWID;
CREATE INDEX keys_by_key ON keys (kind, key);
CREATE TABLE parts (id INTEGER PRIMARY KEY, page INTEGER, title TEXT, body TEXT, stops TEXT);
CREATE INDEX parts_by_page ON parts (page);
CREATE TABLE texts (part INTEGER PRIMARY KEY, passages BLOB);
CREATE TABLE terms (term TEXT PRIMARY KEY, parts INTEGER) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(title, body, stops, content='', tokenize="{TOKENIZER}");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
INSERT INTO search(search, rank) VALUES ('hashsize', 16000000);
PRAGMA user_version = {store.FORMAT};
"""


def page_checksum(path: str, digest: str) -> int:
    """The path is multiplied in, so that two pages cannot swap their contents unnoticed."""
    if not path.startswith("wiki/"):
        return 0
    return int(digest, 16) * (zlib.crc32(path.encode()) + 1) % (2**61 - 1)


def open_file(path: str) -> Connection:
    if not os.path.exists(path):
        _create_file(path)
    return store.connect(path, _WAIT_SECONDS)


def _create_file(path: str) -> None:
    """Made under another name, so that no process ever opens a file without its tables."""
    import fasteners

    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with fasteners.InterProcessLock(path + ".lock"):
        if not os.path.exists(path):
            draft = f"{path}.{os.urandom(4).hex()}"
            try:
                db = create(draft)
                db.execute("PRAGMA journal_mode = WAL")  # Hooks read while a command writes.
                db.close()
                store.discard(path)
                os.replace(draft, path)
            finally:
                store.discard(draft)


def create(path: str = ":memory:") -> Connection:
    db = _sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        db.executescript(
            f"PRAGMA page_size = 16384; PRAGMA synchronous = OFF; BEGIN; {_SCHEMA} COMMIT;"
        )
    except _sqlite3.OperationalError as error:
        db.close()
        if "fts5" in str(error):
            hint = "install kb on a Python from python.org, uv or your system's packages"
            raise KbError("this Python's SQLite was built without FTS5", hint) from None
        raise
    return db

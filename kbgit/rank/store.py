"""The reading side of the index file, shared by hooks and commands."""

import _sqlite3
import marshal
import os
import zlib

from kbgit.base import local_files
from kbgit.base.files import remove
from kbgit.base.paths import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from kbgit.rank.card import Card, Passage

# Raise this with any change to the tables, to a card or to how text becomes terms.
FORMAT = 15

# Kinds of row in the `keys` table.
FILE, NAME, LINK, TAG, REF, SUPERSEDES, SUPERSEDED_BY = range(7)
TRIGGER_KINDS = {"applies_to": 7, "commands": 8, "errors": 9}
QUESTION, TYPED_LINK = 10, 11
EVIDENCE = 20
# Among the stop terms of a page that was generated from a repository. No text yields it.
GENERATED_TERM = "__generated"

# What reading a damaged file can raise.
DAMAGE = (_sqlite3.DatabaseError, ValueError, TypeError, LookupError, AttributeError, MemoryError)


def index_file(places: Places, name: str = "pages") -> str:
    return places.in_cache(local_files.SEARCH, f"{name}.sqlite")


def connect(path: str, wait: float) -> "Connection":
    """Open an index that exists; SQLite alone would create an empty file."""
    os.stat(path)
    db = _sqlite3.connect(path, timeout=wait, isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = OFF")
        if db.execute("PRAGMA user_version").fetchone() != (FORMAT,):
            raise _sqlite3.DatabaseError("the index is empty, or from another version of kb")
    except BaseException:
        db.close()
        raise
    return db


def is_unavailable(error: BaseException) -> bool:
    """Whether the file is locked or cannot be written, rather than damaged."""
    reasons = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "PROTOCOL")
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    return isinstance(error, OSError) or name.startswith(reasons)


def discard(path: str) -> None:
    for suffix in ("-wal", "-shm", ""):
        remove(path + suffix)


def pack(value: "Any") -> bytes:
    """SQLite has no checksums, and marshal trusts its input."""
    data = marshal.dumps(value)
    return zlib.crc32(data).to_bytes(4) + data


def unpack(blob: bytes) -> "Any":
    if zlib.crc32(data := blob[4:]).to_bytes(4) != blob[:4]:
        raise ValueError("a record in the index is damaged")
    return marshal.loads(data)


def select_cards(db: "Connection", clause: str, *values: object) -> "list[Card]":
    return [unpack(blob) for (blob,) in db.execute(f"SELECT card FROM pages {clause}", values)]


def keyed_cards(db: "Connection", kind: int, key: str) -> "list[Card]":
    clause = "WHERE id IN (SELECT page FROM keys WHERE kind = ? AND key = ?) ORDER BY path"
    return select_cards(db, clause, kind, storable(key))


def trigger_values(db: "Connection", name: str) -> list[str]:
    """Return the values that any page has for `applies_to`, `commands` or `errors`."""
    return key_values(db, TRIGGER_KINDS[name])


def key_values(db: "Connection", kind: int) -> list[str]:
    sql = "SELECT DISTINCT key FROM keys WHERE kind = ? ORDER BY key"
    return [key for (key,) in db.execute(sql, (kind,))]


def storable(text: str) -> str:
    """SQLite refuses the lone surrogates that an undecodable argument holds."""
    return text.encode("utf-8", "replace").decode()


def anchored_cards(db: "Connection", code_path: str) -> "list[Card]":
    """Pages whose refs name the file, then those that name a folder above it, nearest first."""
    found: dict[str, Card] = {}
    code_path = code_path[:4096]
    while code_path:
        for card in keyed_cards(db, REF, code_path):
            found.setdefault(card["path"], card)
        code_path = code_path.rpartition("/")[0]
    return list(found.values())


def successors(db: "Connection", path: str) -> "list[Card]":
    """The pages that replace this one, whichever of the two says so."""
    clause = """WHERE path != ?1 AND id IN (
        SELECT b.page FROM pages p JOIN keys a ON a.page = p.id
        CROSS JOIN keys b ON b.kind = CASE a.kind WHEN ?2 THEN ?3 ELSE ?2 END AND b.key = a.key
        WHERE p.path = ?1 AND +a.kind IN (?2, ?4)) ORDER BY path"""
    # An installed pack cannot retire the project's own pages.
    folder = path.partition("/")[0] + "/"
    cards = select_cards(db, clause, path, FILE, SUPERSEDES, SUPERSEDED_BY)
    return [card for card in cards if card["path"].startswith((folder, "wiki/"))]


def passages(db: "Connection", part: int) -> "list[Passage]":
    (blob,) = db.execute("SELECT passages FROM texts WHERE part = ?", (part,)).fetchone()
    return [
        {"heading": heading, "start_line": start, "end_line": end, "text": text}
        for heading, start, end, text in unpack(blob)
    ]


def parts_of(db: "Connection", path: str) -> list[int]:
    sql = "SELECT parts.id FROM parts JOIN pages ON pages.id = page WHERE path = ? ORDER BY 1"
    return [part for (part,) in db.execute(sql, (path,))]


def page_passages(db: "Connection", path: str) -> "list[Passage]":
    return [passage for part in parts_of(db, path) for passage in passages(db, part)]

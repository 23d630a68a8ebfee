"""Where reading stopped in each transcript, and which turns have been dealt with.

The turns make capture happen once. The offsets only save reading a file from its start.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import remove
from kbgit.base.paths import Places
from kbgit.features.capture.dialogue import dialogues
from kbgit.store.locking import exclusive

_TABLES = """
CREATE TABLE seen (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE transcripts (
    path BLOB PRIMARY KEY, offset INTEGER DEFAULT 0, landmark TEXT DEFAULT '',
    failures INTEGER DEFAULT 0, skipped INTEGER DEFAULT 0
);
"""


class Positions:
    def __init__(self, database: sqlite3.Connection, was_damaged: bool) -> None:
        self._database = database
        self.was_damaged = was_damaged

    def has_seen(self, key: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM seen WHERE key = ?", (key,)).fetchone())

    def mark_seen(self, keys: Iterable[str]) -> None:
        with self._database:
            rows = ((key,) for key in keys)
            self._database.executemany("INSERT OR IGNORE INTO seen VALUES (?)", rows)

    def forget(self, keys: Iterable[str]) -> None:
        with self._database:
            self._database.executemany("DELETE FROM seen WHERE key = ?", ((key,) for key in keys))

    def offset(self, path: Path) -> int:
        """Return where reading goes on, or 0 if the file has been cut or replaced since."""
        offset = int(self._get(path, "offset"))
        return offset if self._get(path, "landmark") == _landmark(path, offset) else 0

    def move(self, path: Path, offset: int) -> None:
        self._set(path, offset=offset, landmark=_landmark(path, offset), failures=0)

    def failures(self, path: Path) -> int:
        return int(self._get(path, "failures"))

    def count_failure(self, path: Path) -> None:
        self._set(path, failures=self.failures(path) + 1)

    def is_skipped(self, path: Path) -> bool:
        return bool(self._get(path, "skipped"))

    def set_skipped(self, path: Path, skipped: bool) -> None:
        self._set(path, skipped=skipped, failures=0)

    def skipped(self) -> list[Path]:
        rows = self._database.execute("SELECT path FROM transcripts WHERE skipped")
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def _get(self, path: Path, column: str) -> int | str:
        query = f"SELECT {column} FROM transcripts WHERE path = ?"
        row = self._database.execute(query, (os.fsencode(path),)).fetchone()
        return row[0] if row else 0

    def _set(self, path: Path, **values: int | str) -> None:
        name, columns = os.fsencode(path), ", ".join(f"{column} = ?" for column in values)
        with self._database as database:
            database.execute("INSERT OR IGNORE INTO transcripts (path) VALUES (?)", (name,))
            query = f"UPDATE transcripts SET {columns} WHERE path = ?"
            database.execute(query, (*values.values(), name))


@contextmanager
def open_positions(places: Places, dry_run: bool = False) -> Iterator[Positions]:
    """Yield the positions, to one capture at a time. A dry run gets a copy and never waits."""
    path = places.in_state(local_files.POSITIONS)
    if dry_run:
        with closing(sqlite3.connect(":memory:")) as copy:
            if _is_sound(path):
                with closing(sqlite3.connect(path)) as original:
                    original.backup(copy)
            else:
                _rebuild(copy, places)
            yield Positions(copy, was_damaged=False)
        return
    with exclusive(Path(places.in_state(local_files.CAPTURE_LOCK))):
        was_damaged = False
        if not _is_sound(path):
            was_damaged = os.path.exists(path)
            for leftover in (f"{path}-journal", f"{path}.new", f"{path}.new-journal"):
                remove(leftover)
            with closing(sqlite3.connect(f"{path}.new")) as database:
                _rebuild(database, places)
            os.replace(f"{path}.new", path)
        with closing(sqlite3.connect(path)) as database:
            yield Positions(database, was_damaged)


def _is_sound(path: str) -> bool:
    if not os.path.exists(path):
        return False
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("SELECT key, path FROM seen, transcripts LIMIT 1")
            return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError:
        return False


def _rebuild(database: sqlite3.Connection, places: Places) -> None:
    database.executescript(_TABLES)
    keys = (key for dialogue in dialogues(places) for key in dialogue.keys)
    Positions(database, was_damaged=True).mark_seen(keys)


def _landmark(path: Path, offset: int) -> str:
    """Return a hash of what lies just before `offset`."""
    with path.open("rb") as file:
        file.seek(max(0, offset - 1024))
        return hashlib.sha256(file.read(min(offset, 1024))).hexdigest()[:16]

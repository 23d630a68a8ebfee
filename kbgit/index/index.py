"""The search index, which is also the catalog of pages. A damaged one rebuilds itself."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from kbgit.base.errors import KbError
from kbgit.index import database
from kbgit.index.scan import PAGE_FOLDERS, Listing, list_entries
from kbgit.inject.recall_edits import anchored_paths_file, mark_seen, save_anchored_paths
from kbgit.inject.triggers import save_triggers, triggers_file
from kbgit.rank import ranking, store
from kbgit.rank.terms import Analyzer

if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.index.scan_ahead import ScanAhead
    from kbgit.rank.card import Card, Passage

SOURCE_FOLDERS = ("sessions", "raw")

_WRITTEN_SINCE = "since changed"  # in place of a scan's fingerprint

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _rebuilds_if_damaged(
    method: Callable[Concatenate[Index, _P], _T],
) -> Callable[Concatenate[Index, _P], _T]:
    """Damage shows only when its part of the file is read, so any read may have to rebuild."""

    @wraps(method)
    def retrying(index: Index, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return method(index, *args, **kwargs)
        except store.DAMAGE as error:
            index.recover(error)
            return method(index, *args, **kwargs)

    return retrying


class Index:
    def __init__(
        self,
        vault: str,
        file: str,
        folders: tuple[str, ...] = PAGE_FOLDERS,
        changed: Collection[str] | None = None,
        ahead: ScanAhead | None = None,
    ) -> None:
        """Open the index and catch up with the disk: with `changed`, only for those paths."""
        self.vault = vault
        self.file = file
        self.notice = ""  # what had to be done about a bad file
        self._folders = folders
        try:
            self.db: Connection = database.open_file(file)
            self._catch_up(changed, ahead)
        except (*store.DAMAGE, OSError) as error:
            self.recover(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if hasattr(self, "db"):
            self.db.close()

    __del__ = close

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer()

    def hold_still(self) -> None:
        """Read one version of the index until it is closed. Half a write would look like damage."""
        if not self.db.in_transaction:
            self.db.execute("BEGIN")

    @_rebuilds_if_damaged
    def was_written_since_scan(self) -> bool:
        """Whether a page has been read since the last scan, so that no scan can agree."""
        return self._last_scan() == _WRITTEN_SINCE

    def agrees_with(self, ahead: ScanAhead) -> bool:
        """Whether the scan found nothing that the index lacks."""
        if ahead.listing().fingerprint() != self._last_scan():
            return False
        mark_seen(self.file, ahead.started)
        return True

    def recover(self, error: BaseException) -> None:
        """Rebuild the file; or, in a sandbox or on a full disk, build the index in memory."""
        self.close()
        if not store.is_unavailable(error):
            try:
                store.discard(self.file)
                self.db = database.open_file(self.file)
                self._catch_up(None)
            except (*store.DAMAGE, OSError) as again:
                self.close()
                error = again
            else:
                self.notice = "the search index was damaged or out of date, and has been rebuilt"
                return
        self.notice = f"cannot write the search index {self.file} ({error}), so this is slower"
        self.db = database.create()
        try:
            self._read_listed(list_entries(self.vault, self._folders))
        except OSError as failure:
            raise KbError(f"cannot read {self.vault}: {failure}", "run `kb doctor`") from None

    def _catch_up(self, changed: Collection[str] | None, ahead: ScanAhead | None = None) -> None:
        started = ahead.started if ahead else time.time_ns()
        writes = self.db.total_changes
        if changed is not None and self._last_scan():
            self._read_named(changed)
        elif ahead:
            self._read_listed(ahead.listing())
        else:
            self._read_listed(list_entries(self.vault, self._folders))
        lists = (triggers_file(self.file), anchored_paths_file(self.file))
        if self.db.total_changes != writes or not all(map(os.path.exists, lists)):
            self._save_lists_for_hooks()
        if changed is None or changed:
            mark_seen(self.file, started)

    def _save_lists_for_hooks(self) -> None:
        with self._write_transaction():  # The lock keeps an older list from replacing a newer one.
            values = {name: store.trigger_values(self.db, name) for name in store.TRIGGER_KINDS}
            save_triggers(self.file, values)
            save_anchored_paths(self.file, store.key_values(self.db, store.REF))

    def _last_scan(self) -> str:
        """Return `scanned`, which `database` explains. It is "" only while the index is new."""
        return str(self.db.execute("SELECT scanned FROM totals").fetchone()[0])

    def _read_named(self, changed: Collection[str]) -> None:
        """Read those of the paths that are pages."""
        prefixes = tuple(f"{folder}/" for folder in self._folders)
        pages = [path for path in changed if path.startswith(prefixes) and path.endswith(".md")]
        if pages:
            with self._write_transaction():
                self._update(set(map(store.storable, pages)))

    def _read_listed(self, listing: Listing) -> None:
        """Read the pages whose stamps differ from those in the index."""
        fingerprint = listing.fingerprint()
        if fingerprint == self._last_scan():
            return
        with self._write_transaction():
            indexed = dict(self.db.execute("SELECT path, stamp FROM stamps"))
            if differing := listing.pages().items() ^ indexed.items():
                self._update({path for path, _ in differing})
            else:
                self.db.execute("UPDATE totals SET scanned = ?", (fingerprint,))

    def _write_transaction(self) -> Connection:
        self.db.execute("BEGIN IMMEDIATE")
        return self.db

    def _update(self, paths: set[str]) -> None:
        from kbgit.index.writer import update  # It loads the YAML and markdown parsers.

        self.db.execute("PRAGMA cache_size = -32000")
        update(self.db, self.vault, paths, self.analyzer)
        self.db.execute("UPDATE totals SET scanned = ?", (_WRITTEN_SINCE,))

    @_rebuilds_if_damaged
    def count(self) -> int:
        """How many pages `wiki/` holds."""
        sql = "SELECT count(*) FROM pages WHERE path > 'wiki/' AND path < 'wiki0'"
        return int(self.db.execute(sql).fetchone()[0])

    @_rebuilds_if_damaged
    def checksum(self) -> int:
        """Stands for the paths and contents of all pages in `wiki/`."""
        return int(self.db.execute("SELECT checksum FROM totals").fetchone()[0])

    @_rebuilds_if_damaged
    def cards(self, prefix: str = "wiki/") -> list[Card]:
        clause = "WHERE path >= ?1 AND path < ?1 || char(1114111) ORDER BY path"
        return store.select_cards(self.db, clause, prefix)

    @_rebuilds_if_damaged
    def card(self, path: str) -> Card | None:
        return next(iter(store.select_cards(self.db, "WHERE path = ?", store.storable(path))), None)

    @_rebuilds_if_damaged
    def passages(self, path: str) -> list[Passage]:
        self.hold_still()
        return store.page_passages(self.db, path)

    @_rebuilds_if_damaged
    def named(self, name: str) -> list[str]:
        """The pages with this file name; failing that, those with this title or alias."""
        key = " ".join(_fold(name).split())
        by_file = store.keyed_cards(self.db, store.FILE, _fold(name).removesuffix(".md"))
        return [card["path"] for card in by_file or store.keyed_cards(self.db, store.NAME, key)]

    @_rebuilds_if_damaged
    def names(self) -> dict[str, str]:
        """Every file name, title and alias, without case, and a page that has it."""
        sql = "SELECT key, path FROM keys JOIN pages ON id = page WHERE kind IN (?, ?)"
        return dict(self.db.execute(sql, (store.FILE, store.NAME)))

    @_rebuilds_if_damaged
    def anchored(self, code_path: str) -> list[Card]:
        return store.anchored_cards(self.db, code_path)

    @_rebuilds_if_damaged
    def tagged(self, tag: str) -> list[str]:
        """Return the paths of the pages that have this tag, which is given in lower case."""
        return [path for path, _ in self._keyed(store.TAG, tag)]

    @_rebuilds_if_damaged
    def citing(self, evidence_id: str) -> list[str]:
        """Return the paths of the pages that cite this quote, from whichever note."""
        return sorted(path for path, _ in self._keyed(store.EVIDENCE, evidence_id))

    @_rebuilds_if_damaged
    def having(self, trigger: str) -> list[Card]:
        """The pages that have `applies_to`, `commands` or `errors`."""
        clause = "WHERE id IN (SELECT page FROM keys WHERE kind = ?) ORDER BY path"
        return store.select_cards(self.db, clause, store.TRIGGER_KINDS[trigger])

    @_rebuilds_if_damaged
    def successors(self, path: str) -> list[Card]:
        return store.successors(self.db, path)

    @_rebuilds_if_damaged
    def links(self, path: str, kind: int = store.LINK) -> list[str]:
        """The pages that `path` links to, by any link or by a `store.TYPED_LINK`."""
        sql = "SELECT key, target FROM keys WHERE page = (SELECT id FROM pages WHERE path = ?)"
        rows = self.db.execute(f"{sql} AND kind = ?", (path, kind)).fetchall()
        found = {_resolve(self._files(key), target or key, path) for key, target in rows}
        return sorted(found - {"", path})

    @_rebuilds_if_damaged
    def backlinks(self, path: str, kind: int = store.LINK) -> list[str]:
        """The pages that link to `path`, which need not be a page itself."""
        key = store.storable(_fold(path.rpartition("/")[2].removesuffix(".md")))
        files = sorted({path, *self._files(key)})
        rows = self._keyed(kind, key)
        return sorted({p for p, to in rows if p != path and _resolve(files, to or key, p) == path})

    def _files(self, key: str) -> list[str]:
        return [path for path, _ in self._keyed(store.FILE, key)]

    def _keyed(self, kind: int, key: str) -> Iterable[tuple[str, str]]:
        sql = "SELECT path, target FROM keys JOIN pages ON id = page WHERE kind = ? AND key = ?"
        return self.db.execute(sql, (kind, key)).fetchall()

    @_rebuilds_if_damaged
    def related(self, text: str, limit: int = 10) -> list[Card]:
        """The pages in `wiki/` most like `text`, which may be a whole document."""
        self.hold_still()
        query = ranking.Query([self.db], ranking.read_query(self.analyzer, text, 100_000))
        parts = ranking.candidates(self.db, ranking.rarest(query, 4000, 3), 3 * limit + 20)
        cards = (match.card() for match in ranking.score_parts(self.db, query, parts))
        return [card for card in cards if card["path"].startswith("wiki/")][:limit]


def _resolve(files: list[str], target: str, source: str) -> str:
    """Which of `files`, all of one name, a link means; "" for none."""
    if len(files) < 2 and "/" not in target:
        return files[0] if files else ""
    from kbgit.wiki.links import Resolver

    return Resolver(files).resolve(target, source) or ""


def _fold(name: str) -> str:
    if name.isascii():
        return name.lower()
    from kbgit.wiki.links import fold  # It loads the markdown parser, which a search can spare.

    return fold(name)


if __name__ == "__main__":  # A hook's child, which takes in hand edits.
    Index(sys.argv[1], sys.argv[2]).close()

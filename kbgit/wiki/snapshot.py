"""A vault's files at one moment, read lazily."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import chain, filterfalse

from kbgit.base.files import read_bytes
from kbgit.base.paths import OWN_CONTEXT
from kbgit.wiki.links import Resolver
from kbgit.wiki.page import WIKI, Page, parse_page
from kbgit.wiki.schema import Schema, parse_schema
from kbgit.wiki.version import SCHEMA_FILE

Edits = Mapping[str, bytes | None]  # path: new content, or None to delete

GENERATED = ("index.md", "log.md", "daily/", OWN_CONTEXT)
_READ_DOT_FOLDERS = (".ledger",)


def is_generated(path: str) -> bool:
    """Return True for a file that each clone has for itself, and that is never committed."""
    return path in GENERATED or path.startswith("daily/")


def hash_blob(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class _EditedFiles(Mapping[str, str]):
    """Blob ids by path after some edits, without a copy of the rest of a large vault."""

    def __init__(self, files: Mapping[str, str], edits: Edits) -> None:
        self._base: Mapping[str, str] = files
        self._edited: dict[str, str | None] = {}  # None for a deleted file
        if isinstance(files, _EditedFiles):  # Lookups must not slow down as edits pile up.
            self._base, self._edited = files._base, dict(files._edited)
        for path, data in edits.items():
            self._edited[path] = None if data is None else hash_blob(data)

    def __iter__(self) -> Iterator[str]:
        deleted = {path for path, blob in self._edited.items() if blob is None}
        added = [path for path in self._edited if path not in self._base]
        return filterfalse(deleted.__contains__, chain(self._base, added))

    def __len__(self) -> int:
        return len([*iter(self)])

    def __getitem__(self, path: str) -> str:
        blob = self._edited[path] if path in self._edited else self._base[path]
        if blob is None:
            raise KeyError(path)
        return blob


class Snapshot:
    def __init__(
        self,
        files: Callable[[], Mapping[str, str]],
        load: Callable[[str, str], bytes | None],
        commit: str = "",
    ) -> None:
        """`files` gives each path's blob id ("" if unknown); `load` takes a path and that id."""
        self._list_files = files
        self._load = load
        self._pages: dict[str, Page] = {}
        self.commit = commit

    @cached_property
    def _files(self) -> Mapping[str, str]:
        return self._list_files()

    @property
    def paths(self) -> Collection[str]:
        return self._files.keys()

    def __contains__(self, path: str) -> bool:
        return path in self._files

    def read(self, path: str) -> bytes | None:
        blob = self._files.get(path)
        return None if blob is None else self._load(path, blob)

    def blob_id(self, path: str) -> str:
        """Return git's id for the file's content, or "" if there is no such file."""
        blob = self._files.get(path)
        if blob is None:
            return ""
        return blob or hash_blob(self.read(path) or b"")

    def page(self, path: str) -> Page:
        """Return the parsed file, or an empty page if there is none."""
        if path not in self._pages:
            self._pages[path] = parse_page(path, self.read(path) or b"")
        return self._pages[path]

    def page_paths(self, prefix: str | tuple[str, ...] = WIKI) -> list[str]:
        return sorted(p for p in self._files if p.startswith(prefix) and p.endswith(".md"))

    def pages(self, prefix: str | tuple[str, ...] = WIKI) -> Iterator[Page]:
        return map(self.page, self.page_paths(prefix))

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(path for path in self._files if not path.startswith("."))

    @cached_property
    def schema(self) -> Schema:
        return parse_schema(self.read(SCHEMA_FILE))

    def with_edits(self, edits: Edits) -> "Snapshot":
        edits = dict(edits)

        def load(path: str, _blob: str) -> bytes | None:
            return edits[path] if path in edits else self.read(path)

        edited = Snapshot(lambda: _EditedFiles(self._files, edits), load, self.commit)
        edited._pages = {path: page for path, page in self._pages.items() if path not in edits}
        return edited

    def committed(self, edits: Edits, commit: str) -> "Snapshot":
        """Return the snapshot of a commit that made `edits`, without listing its tree."""
        files = _EditedFiles(self._files, edits)
        return Snapshot(lambda: files, self._load, commit)

    def changed_paths(self, other: "Snapshot") -> list[str]:
        paths = {*self.paths, *other.paths}
        return sorted(path for path in paths if self.blob_id(path) != other.blob_id(path))

    def edits_to(self, other: "Snapshot") -> dict[str, bytes | None]:
        return {path: other.read(path) for path in self.changed_paths(other)}


def memory_snapshot(files: Mapping[str, bytes]) -> Snapshot:
    return Snapshot(dict, lambda _path, _blob: None).with_edits(files)


def folder_snapshot(folder: str | os.PathLike[str], *, skip_generated: bool = False) -> Snapshot:
    """Return the files on disk, without hidden ones. Symbolic links are never followed."""
    root = os.fspath(folder)

    def walk(prefix: str) -> Iterator[str]:
        for entry in os.scandir(os.path.join(root, prefix)):
            path = prefix + entry.name
            if entry.name.startswith(".") and path not in _READ_DOT_FOLDERS:
                continue
            if entry.is_file(follow_symlinks=False):
                if not (skip_generated and is_generated(path)):
                    yield path
            elif entry.is_dir(follow_symlinks=False):
                yield from walk(path + "/")

    return Snapshot(
        lambda: dict.fromkeys(walk(""), ""), lambda path, _: read_bytes(os.path.join(root, path))
    )

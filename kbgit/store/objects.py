"""Reads and builds git trees directly, so that a write costs only what it changes."""

import os
import re
from binascii import unhexlify
from bisect import bisect_left, insort
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import groupby
from operator import methodcaller

from dulwich.objects import Blob, ObjectID, ShaFile, Tree

from kbgit.base.errors import KbError
from kbgit.wiki.names import is_safe_path

_MAX_DEPTH = 64
# After one lookup for this many paths, a dict will pay for itself.
_PATHS_PER_LOOKUP = 20
_UTF8 = ("utf-8", "surrogateescape")

# One entry as git stores it: its mode in octal, its name, and its object's id in 20 bytes.
_ENTRY = re.compile(rb"[^\0]+\0.{20}", re.DOTALL)
_FILE_NAME, _ID = slice(len("100644 "), -21), slice(-20, None)
# kb writes the first of each. The others are for programs, or come from old versions of git.
_FILE_MODES = (b"100644", b"100755", b"100664")
_FOLDER_MODES = (b"40000", b"040000")

ReadTree = Callable[[bytes], list[bytes]]


class _UnparsedTree(Blob):
    """A tree that is only bytes. dulwich's own would parse all of a large folder's entries."""

    type_name, type_num = Tree.type_name, Tree.type_num


def object_id(hex_id: str) -> ObjectID:
    return ObjectID(hex_id.encode())


def tree_reader(read_object: Callable[[bytes], bytes]) -> ReadTree:
    """Return a function that lists a tree's entries, and remembers the last few trees."""

    @lru_cache(maxsize=8)  # A write first lists a folder, then edits it.
    def read(tree_id: bytes) -> list[bytes]:
        return _ENTRY.findall(read_object(tree_id))

    return read


class TreeFiles(Mapping[str, str]):
    """Each regular file's blob id, by path. Links and submodules are not part of a vault.

    Most commands look up a few files, which in a large vault is far quicker than making a dict.
    """

    def __init__(self, read: ReadTree, tree_id: bytes) -> None:
        self._paths: list[str] = []  # In git's order, which is that of their bytes.
        self._entries: list[bytes] = []
        self._lookups = 0
        self._add_folder(read, tree_id, "")

    def _add_folder(self, read: ReadTree, tree_id: bytes, prefix: str) -> None:
        for are_files, run in groupby(read(tree_id), methodcaller("startswith", _FILE_MODES)):
            entries = list(run)
            if are_files:
                self._entries += entries
                self._paths += [prefix + entry[_FILE_NAME].decode(*_UTF8) for entry in entries]
                continue
            for entry in entries:
                path = prefix + _sort_key(entry).decode(*_UTF8)
                if path.endswith("/") and is_safe_path(path[:-1]) and path.count("/") <= _MAX_DEPTH:
                    self._add_folder(read, entry[_ID].hex().encode(), path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self._entry(path) is not None

    def __getitem__(self, path: str) -> str:
        if entry := self._entry(path):
            return entry[_ID].hex()
        raise KeyError(path)

    def _entry(self, path: str) -> bytes | None:
        self._lookups += 1
        if self._lookups * _PATHS_PER_LOOKUP > len(self._paths) or not path.isascii():
            return self._by_path.get(path)
        # Against a path in ASCII, any other compares as text just as it does as bytes.
        place = bisect_left(self._paths, path)
        return self._entries[place] if self._paths[place : place + 1] == [path] else None

    @cached_property
    def _by_path(self) -> dict[str, bytes]:
        return dict(zip(self._paths, self._entries, strict=True))


def edit_tree(
    read: ReadTree,
    tree_id: bytes | None,
    edits: Mapping[str, bytes | None],
    made: list[ShaFile],
) -> ShaFile:
    """Return the tree after `edits`. New objects are added to `made`, and nothing is stored."""
    # Entries stay as they are stored: parsing and sorting a large folder would outlast the rest.
    entries = list(read(tree_id)) if tree_id else []
    edits_by_folder: dict[str, dict[str, bytes | None]] = {}
    for path, data in sorted(edits.items()):
        first, slash, rest = path.partition("/")
        if slash:
            edits_by_folder.setdefault(first, {})[rest] = data
        else:
            _edit_file(entries, os.fsencode(first), data, made)
    for folder, inner_edits in edits_by_folder.items():
        _edit_folder(read, entries, folder, inner_edits, made)
    tree = _UnparsedTree()
    tree.data = b"".join(entries)
    made.append(tree)
    return tree


def _edit_file(entries: list[bytes], name: bytes, data: bytes | None, made: list[ShaFile]) -> None:
    _take_out(entries, name)
    if data is not None:
        _take_out(entries, name + b"/")
        blob = Blob.from_string(data)
        made.append(blob)
        _put_in(entries, _FILE_MODES[0], name, blob)


def _edit_folder(
    read: ReadTree,
    entries: list[bytes],
    folder: str,
    edits: Mapping[str, bytes | None],
    made: list[ShaFile],
) -> None:
    """Apply edits within one folder, and update its entry. A folder that ends up empty goes."""
    name = os.fsencode(folder)
    old_id = _take_out(entries, name + b"/")[_ID].hex().encode()
    subtree = edit_tree(read, old_id, edits, made)
    if subtree.raw_length():
        if _take_out(entries, name).startswith(_FILE_MODES):  # A link may give way, but no file.
            raise KbError(f"{folder} is a file, so it cannot be a folder", "rename that file")
        _put_in(entries, _FOLDER_MODES[0], name, subtree)


def _take_out(entries: list[bytes], key: bytes) -> bytes:
    """Remove and return the entry with this sort key, or return b"" if there is none."""
    place = bisect_left(entries, key, key=_sort_key)
    if place < len(entries) and _sort_key(entries[place]) == key:
        return entries.pop(place)
    return b""


def _put_in(entries: list[bytes], mode: bytes, name: bytes, item: ShaFile) -> None:
    insort(entries, b"%b %b\0%b" % (mode, name, unhexlify(item.id)), key=_sort_key)


def _sort_key(entry: bytes) -> bytes:
    """Return the entry's name, with a slash after a folder's, which is how git orders them."""
    mode, _, name = entry[:-21].partition(b" ")
    return name + b"/" if mode in _FOLDER_MODES else name

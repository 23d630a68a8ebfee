"""Reads and builds git trees directly, so that a write costs only what it changes."""

import os
import stat
from binascii import unhexlify
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from dulwich.objects import Blob, ObjectID, ShaFile, Tree, parse_tree

from kbgit.base.errors import KbError
from kbgit.wiki.names import is_safe_path

if TYPE_CHECKING:
    from dulwich.object_store import BaseObjectStore

_FILE_MODE = 0o100644
_MAX_DEPTH = 64

_Entry = tuple[bytes, int, bytes]  # name, mode and id, as dulwich parses them
ReadTree = Callable[[bytes], list[_Entry]]


def object_id(hex_id: str) -> ObjectID:
    return ObjectID(hex_id.encode())


def tree_reader(objects: "BaseObjectStore") -> ReadTree:
    """Return a function that lists a tree's entries, and remembers the last few trees."""

    @lru_cache(maxsize=8)  # A write first lists a folder, then edits it.
    def read(tree_id: bytes) -> list[tuple[bytes, int, bytes]]:
        return list(parse_tree(objects.get_raw(ObjectID(tree_id))[1], sha_len=20))

    return read


def list_files(read: ReadTree, tree_id: bytes, prefix: str = "") -> dict[str, str]:
    """Return each regular file's blob id. Links and submodules are not part of a vault."""
    files = {}
    for name, mode, found in read(tree_id):
        path = prefix + name.decode("utf-8", "surrogateescape")
        if stat.S_ISREG(mode):
            files[path] = found.decode()
        elif stat.S_ISDIR(mode) and is_safe_path(path) and path.count("/") < _MAX_DEPTH:
            files |= list_files(read, found, path + "/")
    return files


def edit_tree(
    read: ReadTree,
    tree_id: bytes | None,
    edits: Mapping[str, bytes | None],
    made: list[ShaFile],
) -> ShaFile:
    """Return the tree after `edits`. New objects are added to `made`, and nothing is stored."""
    entries: dict[bytes, _Entry] = {}
    if tree_id:
        entries = {entry[0]: entry for entry in read(tree_id)}
    edits_by_folder: dict[str, dict[str, bytes | None]] = {}
    for path, data in edits.items():
        first, slash, rest = path.partition("/")
        name = os.fsencode(first)
        if slash:
            edits_by_folder.setdefault(first, {})[rest] = data
        elif data is not None:
            blob = Blob.from_string(data)
            made.append(blob)
            entries[name] = (name, _FILE_MODE, blob.id)
        elif name in entries and not _is_folder(entries[name]):
            del entries[name]
    for folder, inner_edits in edits_by_folder.items():
        _edit_folder(read, entries, folder, inner_edits, made)
    tree = _build_tree(entries.values())
    made.append(tree)
    return tree


def _edit_folder(
    read: ReadTree,
    entries: dict[bytes, _Entry],
    folder: str,
    edits: Mapping[str, bytes | None],
    made: list[ShaFile],
) -> None:
    """Apply edits within one folder, and update its entry. A folder that ends up empty goes."""
    name = os.fsencode(folder)
    _, old_mode, old_id = entries.get(name, (name, 0, b""))
    was_folder = stat.S_ISDIR(old_mode)
    subtree = edit_tree(read, old_id if was_folder else None, edits, made)
    if subtree.raw_length():
        if stat.S_ISREG(old_mode):
            raise KbError(f"{folder} is a file, so it cannot be a folder", "rename that file")
        entries[name] = (name, stat.S_IFDIR, subtree.id)
    elif was_folder:
        del entries[name]


def _build_tree(entries: Iterable[_Entry]) -> ShaFile:
    # dulwich's own Tree takes three times as long to write a folder of 10,000 pages.
    ordered = sorted(entries, key=_git_order)
    rows = [b"%o %b\0%b" % (mode, name, unhexlify(hex_id)) for name, mode, hex_id in ordered]
    return Tree.from_raw_string(Tree.type_num, b"".join(rows))


def _git_order(entry: _Entry) -> bytes:
    name, mode, _ = entry
    return name + b"/" if stat.S_ISDIR(mode) else name


def _is_folder(entry: _Entry) -> bool:
    _, mode, _ = entry
    return stat.S_ISDIR(mode)

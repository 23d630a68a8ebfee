"""Reads and builds git trees directly, so that a write costs only what it changes."""

import os
import stat
from binascii import unhexlify
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from dulwich.objects import Blob, ObjectID, ShaFile, Tree, parse_tree

from kbgit.base.errors import KbError
from kbgit.wiki.names import is_safe_path

if TYPE_CHECKING:
    from dulwich.object_store import BaseObjectStore

_FILE_MODE = 0o100644
_MAX_DEPTH = 64

ReadTree = Callable[[bytes], list[tuple[bytes, int, bytes]]]  # Each entry's name, mode and id.


def object_id(hex_id: str) -> ObjectID:
    return ObjectID(hex_id.encode())


def tree_reader(objects: "BaseObjectStore") -> ReadTree:
    @lru_cache(maxsize=8)  # A write first lists a folder, then edits it.
    def read(tree_id: bytes) -> list[tuple[bytes, int, bytes]]:
        return list(parse_tree(objects.get_raw(ObjectID(tree_id))[1], sha_len=20))

    return read


def list_files(read: ReadTree, tree_id: bytes, prefix: str = "") -> dict[str, str]:
    """The blob id of each regular file. Links and submodules are not part of a vault."""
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
    """The tree after `edits`. New objects are added to `made`, and nothing is stored."""
    tree = {entry[0]: entry for entry in read(tree_id)} if tree_id else {}
    below: dict[str, dict[str, bytes | None]] = {}
    for path, data in edits.items():
        first, slash, rest = path.partition("/")
        name = os.fsencode(first)
        if slash:
            below.setdefault(first, {})[rest] = data
        elif data is not None:
            made.append(blob := Blob.from_string(data))
            tree[name] = (name, _FILE_MODE, blob.id)
        elif name in tree and not stat.S_ISDIR(tree[name][1]):
            del tree[name]
    for folder, inner in below.items():
        name = os.fsencode(folder)
        is_folder = name in tree and stat.S_ISDIR(tree[name][1])
        subtree = edit_tree(read, tree[name][2] if is_folder else None, inner, made)
        if subtree.raw_length():
            if name in tree and stat.S_ISREG(tree[name][1]):
                raise KbError(f"{folder} is a file, so it cannot be a folder", "rename that file")
            tree[name] = (name, stat.S_IFDIR, subtree.id)
        elif is_folder:
            del tree[name]
    # dulwich's own Tree takes three times as long to write a folder of 10,000 pages.
    ordered = sorted(tree.values(), key=lambda e: e[0] + b"/" if stat.S_ISDIR(e[1]) else e[0])
    rows = [b"%o %b\0%b" % (mode, name, unhexlify(found)) for name, mode, found in ordered]
    made.append(Tree.from_raw_string(Tree.type_num, b"".join(rows)))
    return made[-1]

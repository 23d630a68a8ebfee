"""Rewrites history without some text or files. The same input gives the same commit ids."""

import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping

from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree

from kbgit.store.objects import object_id
from kbgit.store.repository import Store

_LEFTOVERS = (
    *("ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "*_EDITMSG", "MERGE_MSG", "index"),
    *("objects/info/commit-graph", "objects/info/commit-graphs/*"),
    *("objects/??/*.lock", "kb-staged", "*.kbtmp"),  # What a killed writer was writing.
)
_EMPTY_TREE = Tree().id
_COMMIT_ID = re.compile(rb"\b(?:[0-9a-f]{40}|[0-9a-f]{7})\b")
_Entry = tuple[bytes, int, ObjectID]  # name, mode, id


def commits(store: Store, *revisions: str, within: str = "") -> list[str]:
    """Return the commits that `git rev-list *revisions` picks, parents before children.

    With `within`, only those that changed that file or folder.
    """
    paths = [within] if within else []
    done = store.git("rev-list", "--topo-order", "--reverse", *revisions, "--", *paths)
    return done.stdout.decode().split()


def contents(store: Store, *revisions: str) -> Iterator[tuple[str, bytes]]:
    """Yield each version of each file with its path, and each commit message with the path ""."""
    for row in store.git("rev-list", "--objects", *revisions, "--").stdout.splitlines():
        name, _, path = row.partition(b" ")
        found = store.repo.object_store[ObjectID(name)]
        if isinstance(found, Commit):
            yield "", found.message
        elif isinstance(found, Blob):
            yield _text(path), found.data


def added_names(store: Store, *revisions: str) -> list[str]:
    """Return each path that these commits bring in. `contents` misses that of a copy."""
    shape = ("--format=", "--name-only", "-z", "--no-renames", "--root", "-c", "--diff-filter=A")
    listing = store.git("log", *shape, *revisions, "--").stdout
    return [_text(name) for name in sorted(set(listing.split(b"\0"))) if name]


def all_refs(store: Store) -> dict[str, str]:
    """Return the commit of every ref, following tags."""
    rows = store.git("show-ref", "--dereference").stdout.decode().splitlines()
    return {name.removesuffix("^{}"): found for found, name in map(str.split, rows)}


def _text(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


class Rewriter:
    """Builds new commits in memory; nothing reaches the repository until `save`."""

    def __init__(
        self,
        store: Store,
        scrub: Callable[[str, bytes], bytes],
        rename: Callable[[str], str | None],
        known: Mapping[str, str] | None = None,
        drop_emptied: bool = False,
    ) -> None:
        """Set the rules for the rewrite.

        `scrub` is given a file's path, or "" for a commit message, and returns the new content.
        `rename` returns a path's new last part, or None to drop it. `known` maps the commits that
        were rewritten before to their new ids. With `drop_emptied`, a commit that no longer changes
        anything is replaced by its parent.
        """
        self._drop_emptied = drop_emptied
        self._store, self._scrub, self._rename = store, scrub, rename
        self._repo = store.repo.object_store
        self._entries: dict[str, dict[_Entry, _Entry | None]] = {}
        self._made: dict[ObjectID, ShaFile] = {}
        self.commits = dict(known or {})
        self._by_short_id = {old[:7]: old for old in self.commits}
        self.paths: set[str] = set()  # those that were dropped or changed

    def rewrite(self, ordered: Iterable[str]) -> None:
        """Rewrite these commits, given parents first, and record their new ids in `commits`."""
        for name in ordered:
            if name not in self.commits:
                self.commits[name] = self._commit(object_id(name)).decode()
                self._by_short_id[name[:7]] = name

    def save(self) -> None:
        self._store.add_objects(list(self._made.values()))

    def _commit(self, name: ObjectID) -> ObjectID:
        old = self._repo[name]
        assert isinstance(old, Commit)
        tree, message = self._tree("", old.tree), self._scrub("", old.message)
        message = _COMMIT_ID.sub(self._new_id, message)
        mapped = (object_id(self.commits.get(p.decode(), p.decode())) for p in old.parents)
        parents = list(dict.fromkeys(mapped))
        if (tree, message, parents) == (old.tree, old.message, old.parents):
            return name
        if self._drop_emptied and len(old.parents) == 1:
            was_empty = old.tree == self._tree_of(old.parents[0])
            if tree == self._tree_of(parents[0]) and not was_empty:
                return parents[0]
        new = old.copy()
        assert isinstance(new, Commit)
        new.tree, new.message, new.parents, new.gpgsig = tree, message, parents, None
        return self._keep(new)

    def _new_id(self, found: re.Match[bytes]) -> bytes:
        """Return the new id for a commit that a message names, at the same length.

        A rollback names a commit, and a host would serve the old one to whoever has its id.
        """
        named = found[0].decode()
        old = self._by_short_id.get(named[:7], "")
        if not old.startswith(named):
            return found[0]
        return self.commits[old][: len(named)].encode()

    def _tree_of(self, commit: ObjectID) -> ObjectID:
        found = self._made.get(commit) or self._repo[commit]
        assert isinstance(found, Commit)
        return ObjectID(found.tree)

    def _tree(self, prefix: str, name: ObjectID) -> ObjectID:
        old = self._repo[name]
        assert isinstance(old, Tree)
        # Most entries were in the last commit too, so only the new ones cost anything.
        done = self._entries.setdefault(prefix, {})
        entries = {(part, *old[part]) for part in old}
        for entry in entries - done.keys():
            done[entry] = self._entry(prefix, *entry)
        changed = sorted(entry for entry in entries if done[entry] != entry)
        if not changed:
            return name
        for part, _, _ in changed:
            del old[part]
        for part, mode, child in filter(None, (done[entry] for entry in changed)):
            while part in old:
                part = b"_" + part  # Two names that differed only in the secret.
            old.add(part, mode, child)
        return self._keep(old)

    def _entry(self, prefix: str, part: bytes, mode: int, child: ObjectID) -> _Entry | None:
        """Return one entry of a tree as rewritten, or None if it is dropped."""
        path = prefix + _text(part)
        renamed = self._rename(path)
        if renamed != _text(part):
            self.paths.add(path)
        if renamed is None:
            return None
        if stat.S_ISDIR(mode):
            child = self._tree(path + "/", child)
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            data = self._repo[child].as_raw_string()
            if (clean := self._scrub(path, data)) != data:
                child = self._keep(Blob.from_string(clean))
                self.paths.add(path)
        if child == _EMPTY_TREE:
            return None
        return renamed.encode("utf-8", "surrogateescape"), mode, child

    def _keep(self, made: ShaFile) -> ObjectID:
        self._made[made.id] = made
        return made.id


def differences(
    store: Store, pairs: Iterable[tuple[str, str]], is_renamed: Callable[[bytes, bytes], bool]
) -> Iterator[tuple[bytes, bytes]]:
    """Yield both forms of the messages, file names and files that differ in pairs of commits."""
    seen = set()
    stack = [(object_id(one), object_id(other)) for one, other in pairs]
    while stack:
        one_id, other_id = stack.pop()
        if one_id == other_id or (one_id, other_id) in seen:
            continue
        seen.add((one_id, other_id))
        match store.repo.object_store[one_id], store.repo.object_store[other_id]:
            case Commit() as commit, Commit() as other_commit:
                yield commit.message, other_commit.message
                stack.append((commit.tree, other_commit.tree))
            case Tree() as tree, Tree() as other_tree:
                renamed = _renamed_entries(tree, other_tree, is_renamed)
                yield from renamed
                stack += _paired_children(tree, other_tree, renamed)
            case Blob() as blob, Blob() as other_blob:
                yield blob.data, other_blob.data


def _renamed_entries(
    one: Tree, other: Tree, is_renamed: Callable[[bytes, bytes], bool]
) -> list[tuple[bytes, bytes]]:
    gone, added = set(one) - set(other), set(other) - set(one)
    return [(old, new) for old in gone for new in added if is_renamed(old, new)]


def _paired_children(
    one: Tree, other: Tree, renamed: list[tuple[bytes, bytes]]
) -> list[tuple[ObjectID, ObjectID]]:
    """Return the ids of the entries that have one name in both trees, or that were renamed."""
    same_name = [(name, name) for name in one if name in other]
    pairs = []
    for old_name, new_name in (*same_name, *renamed):
        (_, old_id), (_, new_id) = one[old_name], other[new_name]
        pairs.append((old_id, new_id))
    return pairs


def purge(store: Store) -> None:
    """Delete every object that no ref reaches, and git's own notes of earlier states."""
    for pattern in _LEFTOVERS:
        for file in store.git_dir.glob(pattern):
            file.unlink()
    store.git("read-tree", "HEAD")
    store.git("reflog", "expire", "--expire=now", "--expire-unreachable=now", "--all")
    store.repo.object_store.close()  # Windows cannot delete a pack that is open.
    store.git("repack", "-a", "-d", "-q")
    store.git("prune", "--expire=now")

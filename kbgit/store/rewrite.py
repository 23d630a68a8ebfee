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


def commits(store: Store, *revisions: str) -> list[str]:
    """Parents before their children."""
    done = store.git("rev-list", "--topo-order", "--reverse", *revisions, "--")
    return done.stdout.decode().split()


def contents(store: Store, *revisions: str) -> Iterator[tuple[str, bytes]]:
    """Every version of every file with its path, and every commit message with the path ""."""
    for row in store.git("rev-list", "--objects", *revisions, "--").stdout.splitlines():
        name, _, path = row.partition(b" ")
        found = store.repo.object_store[ObjectID(name)]
        if isinstance(found, Commit):
            yield "", found.message
        elif isinstance(found, Blob):
            yield _text(path), found.data


def added_names(store: Store, *revisions: str) -> list[str]:
    """Each path that these commits bring in. `contents` misses that of a copy."""
    shape = ("--format=", "--name-only", "-z", "--no-renames", "--root", "-c", "--diff-filter=A")
    listing = store.git("log", *shape, *revisions, "--").stdout
    return [_text(name) for name in sorted(set(listing.split(b"\0"))) if name]


def all_refs(store: Store) -> dict[str, str]:
    """Every ref, with tags followed to their commits."""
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
        """`rename` gives a path's new last part, or None to drop it. `known` commits are done.

        With `drop_emptied`, a commit that no longer changes anything is replaced by its parent.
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
        """A rollback names a commit, and a host would serve the old one to whoever has its id."""
        named = found[0].decode()
        old = self._by_short_id.get(named[:7], "")
        return self.commits[old][: len(named)].encode() if old.startswith(named) else found[0]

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
        new_part = renamed.encode("utf-8", "surrogateescape")
        return None if child == _EMPTY_TREE else (new_part, mode, child)

    def _keep(self, made: ShaFile) -> ObjectID:
        self._made[made.id] = made
        return made.id


def differences(
    store: Store, pairs: Iterable[tuple[str, str]], is_renamed: Callable[[bytes, bytes], bool]
) -> Iterator[tuple[bytes, bytes]]:
    """The messages, file names and files that differ within pairs of commits."""
    seen = set()
    stack = [(object_id(one), object_id(other)) for one, other in pairs]
    while stack:
        pair = stack.pop()
        if pair[0] == pair[1] or pair in seen:
            continue
        seen.add(pair)
        one, other = (store.repo.object_store[name] for name in pair)
        if isinstance(one, Commit) and isinstance(other, Commit):
            yield one.message, other.message
            stack.append((one.tree, other.tree))
        elif isinstance(one, Tree) and isinstance(other, Tree):
            gone, added = set(one) - set(other), set(other) - set(one)
            renamed = [(old, new) for old in gone for new in added if is_renamed(old, new)]
            yield from renamed
            same = [(part, part) for part in one if part in other]
            stack += [(one[old][1], other[new][1]) for old, new in (*same, *renamed)]
        elif isinstance(one, Blob) and isinstance(other, Blob):
            yield one.data, other.data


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

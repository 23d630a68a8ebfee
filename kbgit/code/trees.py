"""The code at one moment: in a commit, or on disk with its uncommitted edits."""

import os
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from kbgit.base.code_files import ID_LENGTH, blob_id, is_one_of, locate, read_code, unix_lines
from kbgit.base.verdicts import stamp
from kbgit.code.repository import Repository

_SUBMODULE = "160000"


class Tree:
    """A commit's files. With no commit, it is empty."""

    def __init__(self, repository: Repository, commit: str, within: str = ".") -> None:
        self.repository = repository
        self._commit = commit
        self._within = within
        self._submodules: set[str] = set()

    @property
    def commit(self) -> str:
        return self._commit

    @cached_property
    def tracked(self) -> Mapping[str, str]:
        """Each path's blob id."""
        if not self.commit:
            return {}
        listing = self.repository.git("ls-tree", "-r", "-z", self.commit, "--", self._within)
        blobs = {}
        for entry in listing.split("\0")[:-1]:
            head, _, path = entry.partition("\t")
            mode, _, blob = head.split(" ")
            blobs[path] = blob[:ID_LENGTH]
            if mode == _SUBMODULE:
                self._submodules.add(path)
        return blobs

    @property
    def untracked(self) -> frozenset[str]:
        return frozenset()

    @property
    def edited(self) -> frozenset[str]:
        """Tracked paths whose content is not the commit's."""
        return frozenset()

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*self.tracked, *self.untracked})

    def blob(self, path: str) -> str:
        """The file's blob id, or "". A path in a submodule has the submodule's commit."""
        found = self.tracked.get(path, "")
        parents = (module for module in self._submodules if path.startswith(f"{module}/"))
        return found or self.tracked.get(next(parents, ""), "")

    def read(self, path: str) -> bytes | None:
        blob = self.tracked.get(path)
        return self.repository.read(blob) if blob and path not in self._submodules else None

    def holds(self, path: str, blobs: frozenset[str]) -> bool:
        return self.blob(path) in blobs

    def has(self, path: str) -> bool:
        return bool(self.blob(path) or self.files_under(path))

    def files_under(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        start, end = (bisect_left(self.paths, folder + suffix) for suffix in "/0")
        inside = self.paths if folder == "." else self.paths[start:end]
        return [path for path in inside if self.blob(path)]

    def changed_since(self, commit: str) -> dict[str, str]:
        """{path: its blob id in that commit, or ""} for the files here that differ from it."""
        old = Tree(self.repository, commit).tracked
        return {p: old.get(p, "") for p in self.paths if self.blob(p) not in ("", old.get(p))}

    def renames_since(self, commit: str) -> dict[str, str]:
        return self._renames("diff-tree", "-r", commit, self.commit) if self.commit else {}

    def _renames(self, command: str, *args: str) -> dict[str, str]:
        options = ("-M", "--diff-filter=R", "--name-status", "-z")
        fields = self.repository.git(command, *options, *args, "--", check=False).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))


class WorkTree(Tree):
    """The files on disk that git does not ignore, and those that a sparse checkout leaves out."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository, "")
        self._unverified: set[str] = set()
        self._hashed: dict[str, str] = {}

    @property
    def commit(self) -> str:
        return self.repository.head

    @cached_property
    def tracked(self) -> Mapping[str, str]:
        blobs = {}
        listing = self.repository.git("ls-files", "-z", "-v", "--stage", "--modified")
        for entry in listing.split("\0")[:-1]:
            head, _, path = entry.partition("\t")
            tag, mode, blob, _ = head.split(" ")
            blobs[path] = blob[:ID_LENGTH]
            if mode == _SUBMODULE:
                self._submodules.add(path)
            # Git does not look at a file marked skip-worktree (S) or assume-unchanged.
            elif tag != "H" and (tag not in "Ss" or os.path.lexists(self._locate(path))):
                self._unverified.add(path)
        return blobs

    @cached_property
    def untracked(self) -> frozenset[str]:
        listing = self.repository.git("ls-files", "-z", "--others", "--exclude-standard")
        return frozenset(path for path in listing.split("\0")[:-1] if not path.endswith("/"))

    @cached_property
    def edited(self) -> frozenset[str]:
        committed = Tree(self.repository, self.commit).tracked
        paths = {*committed, *self.tracked}
        return frozenset(path for path in paths if self.blob(path) != committed.get(path, ""))

    def blob(self, path: str) -> str:
        staged = super().blob(path)
        if path not in self._unverified and (staged or path not in self.untracked):
            return staged
        if path not in self._hashed:
            self._hashed[path] = self._hash(path, staged)
        return self._hashed[path]

    def read(self, path: str) -> bytes | None:
        if path not in self.tracked and path not in self.untracked:
            return None
        data = read_code(self.repository.root, path)
        return super().read(path) if data is None and path not in self._unverified else data

    def holds(self, path: str, blobs: frozenset[str]) -> bool:
        # Only the disk is read, so that the usual case starts no git process.
        data = read_code(self.repository.root, path)
        return data is not None and is_one_of(data, blobs)

    def renames_since(self, commit: str) -> dict[str, str]:
        # Unlike `git diff`, this never refreshes the index.
        return self._renames("diff-index", commit)

    def _locate(self, path: str) -> str:
        return locate(self.repository.root, path)

    def _hash(self, path: str, staged: str) -> str:
        data = read_code(self.repository.root, path)
        if data is None:
            is_too_large = os.path.isfile(self._locate(path))
            return blob_id(str(stamp(self.repository.root, path)).encode()) if is_too_large else ""
        if is_one_of(data, {staged}):
            return staged
        return blob_id(unix_lines(data), self.repository.algorithm)


def checked_out(repository: Repository) -> Tree:
    """What a user of this repository sees. A bare one has only its HEAD."""
    has_worktree = os.path.lexists(os.path.join(repository.root, ".git"))
    return WorkTree(repository) if has_worktree else Tree(repository, repository.head)

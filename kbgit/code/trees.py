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
    """A commit's files, or only those `within` one path. With no commit, it is empty."""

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
        """Return the file's blob id, or "". A path in a submodule has the submodule's commit."""
        if blob := self.tracked.get(path):
            return blob
        for submodule in self._submodules:
            if path.startswith(f"{submodule}/"):
                return self.tracked[submodule]
        return ""

    def read(self, path: str) -> bytes | None:
        """Return the file's content, or None if there is no such file or it is too large."""
        blob = self.tracked.get(path)
        if not blob or path in self._submodules:
            return None
        return self.repository.read(blob)

    def holds(self, path: str, blobs: frozenset[str]) -> bool:
        """Return whether the file's content is one of these blobs."""
        return self.blob(path) in blobs

    def has(self, path: str) -> bool:
        """Return whether there is a file or a folder at the path."""
        return bool(self.blob(path) or self.files_under(path))

    def files_under(self, folder: str) -> list[str]:
        """Return the files in a folder and its subfolders, in order."""
        inside = self.paths
        if folder != ".":
            # "0" is the character after "/".
            start, end = bisect_left(inside, f"{folder}/"), bisect_left(inside, f"{folder}0")
            inside = inside[start:end]
        return [path for path in inside if self.blob(path)]

    def changed_since(self, commit: str) -> dict[str, str]:
        """Return the files that differ from a commit, each with its blob id there, or "" if new."""
        old = Tree(self.repository, commit).tracked
        changed = [path for path in self.paths if self.blob(path) not in ("", old.get(path))]
        return {path: old.get(path, "") for path in changed}

    def renames_since(self, commit: str) -> dict[str, str]:
        """Return the new path of each file that git sees as renamed since a commit."""
        if not self.commit:
            return {}
        return self._renames("diff-tree", "-r", commit, self.commit)

    def _renames(self, command: str, *args: str) -> dict[str, str]:
        options = ("-M", "--diff-filter=R", "--name-status", "-z")
        fields = self.repository.git(command, *options, *args, "--", check=False).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))


class WorkTree(Tree):
    """The files on disk that git does not ignore, and those that a sparse checkout leaves out."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository, "")
        # Tracked files whose content on disk may differ from git's index.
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
        needs_hashing = path in self._unverified or (not staged and path in self.untracked)
        if not needs_hashing:
            return staged
        if path not in self._hashed:
            self._hashed[path] = self._hash(path, staged)
        return self._hashed[path]

    def read(self, path: str) -> bytes | None:
        if path not in self.tracked and path not in self.untracked:
            return None
        data = read_code(self.repository.root, path)
        if data is None and path not in self._unverified:
            return super().read(path)  # A sparse checkout leaves it off the disk.
        return data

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
            if not os.path.isfile(self._locate(path)):
                return ""
            # It is too large to read, so its size and times stand in for its content.
            return blob_id(str(stamp(self.repository.root, path)).encode())
        if is_one_of(data, {staged}):
            return staged
        return blob_id(unix_lines(data), self.repository.algorithm)


def checked_out(repository: Repository) -> Tree:
    """Return the files on disk or, for a bare repository, those of its HEAD."""
    if os.path.lexists(os.path.join(repository.root, ".git")):
        return WorkTree(repository)
    return Tree(repository, repository.head)

"""The vault's git repository: its snapshots, commits and refs."""

import os
import re
import subprocess
import time
import weakref
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from dulwich.file import FileLocked
from dulwich.objects import Commit, ObjectID, ShaFile, Tree
from dulwich.refs import Ref
from dulwich.repo import Repo

from kbgit.base.errors import KbError, NotFound
from kbgit.base.files import read_bytes, read_line, remove
from kbgit.base.git import run_git
from kbgit.store.identity import commit_identity
from kbgit.store.objects import ReadTree, TreeFiles, edit_tree, object_id, tree_reader
from kbgit.wiki.snapshot import Edits, Snapshot, memory_snapshot

BRANCH = "refs/heads/kb/memory"
# Above this, one pack is faster than a synced file for each object.
_LOOSE_LIMIT = 100
_SNAPSHOTS_KEPT = 8
# kb's own calls run no program that a repository or a global setting names.
_SAFE_CONFIG = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "commit.gpgsign=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    "gc.auto=0",
    "maintenance.auto=false",
)


class Store:
    def __init__(
        self, vault: Path, git_dir: Path | None = None, project: Path | None = None
    ) -> None:
        """Commits are made under the identity that git uses in `project`."""
        self.project = project
        self.vault = vault
        self.git_dir = git_dir or vault / ".git"
        # Without this check git would walk up, and act on the code repository.
        if not (self.git_dir / "HEAD").is_file():
            raise KbError(f"{vault} has no git repository of its own", "run `kb init`")
        self._snapshots: dict[str, Snapshot] = {}
        # The objects of the commit that was built last, with that commit at the end.
        self.last_written: list[ShaFile] = []

    @cached_property
    def repo(self) -> Repo:
        repo = Repo(self.git_dir, bare=True)
        repo.object_store.fsync_object_files = True
        # A pack that is still open as Python shuts down makes dulwich print a traceback.
        weakref.finalize(self, repo.close)
        return repo

    @cached_property
    def _read_tree(self) -> ReadTree:
        return tree_reader(self._read_unparsed)

    def _read_unparsed(self, name: bytes) -> bytes:
        """Return an object's content. dulwich would parse a loose tree only to discard that."""
        if loose := read_bytes(str(self.loose_file(name))):
            return zlib.decompress(loose).partition(b"\0")[2]
        return self.repo.object_store.get_raw(ObjectID(name))[1]

    def command(self, *args: str) -> list[str]:
        """Return the arguments that make git run `args` on this vault alone."""
        config = [part for setting in _SAFE_CONFIG for part in ("-c", setting)]
        return [f"--git-dir={self.git_dir}", *config, *args]

    def git(
        self,
        *args: str,
        stdin: bytes = b"",
        check: bool = True,
        env: Mapping[str, str] | None = None,
        meanwhile: Callable[[], object] | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        command = self.command(*args)
        return run_git(self.vault, *command, stdin=stdin, check=check, env=env, meanwhile=meanwhile)

    def head_ref(self) -> str:
        """Return the branch that is checked out, or "" if HEAD is detached."""
        return read_line(str(self.git_dir / "HEAD")).partition("ref: ")[2]

    def head(self) -> str:
        return self.ref("HEAD")

    def check_has_history(self) -> None:
        """Raise if the branch has lost its commit: a write would then replace the backup."""
        if self.head_ref() == BRANCH and not self.head():
            raise KbError(
                f"the branch kb/memory in {self.vault} has lost its commit",
                f"move {self.vault} away; the next kb command restores it from the backup",
            )

    def ref(self, name: str) -> str:
        """Return the commit that a ref holds, or ""."""
        try:
            return self.repo.refs[Ref(name.encode())].decode()
        except KeyError:
            return ""

    def refs(self, prefix: str) -> dict[str, str]:
        """Return the commit of each ref under a prefix, by its name without the prefix."""
        found = self.repo.refs.as_dict(Ref(prefix.rstrip("/").encode()))
        return {name.decode(): commit.decode() for name, commit in found.items()}

    def swap_ref(self, name: str, old: str, new: str) -> bool:
        """Move a ref if it still holds `old`, and return whether it did. "" stands for no ref."""
        refs, ref = self.repo.refs, Ref(name.encode())
        try:
            if not new:
                return refs.remove_if_equals(ref, object_id(old))
            if not old:
                return refs.add_if_new(ref, object_id(new))
            return refs.set_if_equals(ref, object_id(old), object_id(new))
        except FileLocked:
            return False

    def resolve(self, revision: str) -> str:
        """Return the commit that a git revision names."""
        args = ["rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"]
        done = self.git(*args, check=False)
        if done.returncode or not done.stdout.strip():
            raise NotFound(f"the vault has no commit for {revision!r}", "`kb log` lists them")
        return done.stdout.decode().strip()

    def has_commit(self, commit: str) -> bool:
        return not self.git("cat-file", "-e", f"{commit}^{{commit}}", check=False).returncode

    def read_commit(self, commit: str) -> Commit:
        found = self.repo.object_store[object_id(commit)]
        assert isinstance(found, Commit)
        return found

    def parents(self, commit: str) -> list[str]:
        return [parent.decode() for parent in self.read_commit(commit).parents]

    def read_blob(self, blob: str) -> bytes:
        return self.repo.object_store.get_raw(object_id(blob))[1]

    def snapshot(self, revision: str = "HEAD") -> Snapshot:
        """Return the files at a revision; "" is the empty vault before the first commit."""
        commit = self.head() if revision == "HEAD" else revision
        if not commit:
            return memory_snapshot({})
        if not re.fullmatch("[0-9a-f]{40}", commit):
            commit = self.resolve(commit)
        if commit not in self._snapshots:
            try:
                tree = self.read_commit(commit).tree
            except KeyError:
                raise NotFound(
                    f"commit {commit[:7]} is not in this vault", "a shallow clone needs `kb pull`"
                ) from None
            self._keep(
                Snapshot(
                    lambda: TreeFiles(self._read_tree, tree),
                    lambda _path, blob: self.read_blob(blob),
                    commit,
                )
            )
        return self._snapshots[commit]

    def _keep(self, snapshot: Snapshot) -> None:
        if len(self._snapshots) >= _SNAPSHOTS_KEPT:
            del self._snapshots[next(iter(self._snapshots))]
        self._snapshots[snapshot.commit] = snapshot

    def build_commit(
        self, parents: Sequence[str], edits: Edits, message: str, authored: Commit | None = None
    ) -> str:
        """Store a commit that applies `edits` to its first parent, and return it. No ref moves.

        With `authored`, it keeps that commit's author and date.
        """
        made: list[ShaFile] = []
        base = self.read_commit(parents[0]).tree if parents else None
        commit = Commit()
        commit.tree = edit_tree(self._read_tree, base, edits, made).id
        commit.parents = [object_id(parent) for parent in parents]
        commit.author = commit.committer = self._identity
        commit.author_time = commit.commit_time = int(time.time())
        commit.author_timezone = commit.commit_timezone = time.localtime().tm_gmtoff // 60 * 60
        if authored:
            commit.author, commit.author_time = authored.author, authored.author_time
            commit.author_timezone = authored.author_timezone
        commit.message = message.encode("utf-8", "replace")
        self.last_written = list({item.id: item for item in (*made, commit)}.values())
        self.add_objects(self.last_written)
        known = self._snapshots.get(parents[0]) if parents else None
        if known and len(edits) <= _LOOSE_LIMIT:
            self._keep(known.committed(edits, commit.id.decode()))
        return commit.id.decode()

    def loose_file(self, hex_id: bytes) -> Path:
        name = hex_id.decode()
        return self.git_dir / "objects" / name[:2] / name[2:]

    def add_objects(self, items: Sequence[ShaFile]) -> None:
        objects = self.repo.object_store
        if len(items) > _LOOSE_LIMIT:
            objects.add_objects([(item, None) for item in items])
            return
        for item in items:
            # Only a killed writer leaves this: the caller holds the vault's lock.
            remove(f"{self.loose_file(item.id)}.lock")
            # A tree is mostly hashes, which hardly shrink, and a large one is slow to compress.
            objects.loose_compression_level = 0 if item.type_num == Tree.type_num else 1
            objects.add_object(item)

    @cached_property
    def _identity(self) -> bytes:
        return commit_identity(self.git_dir, self.project)

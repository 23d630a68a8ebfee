"""Reads the code repository through the git program. Nothing here writes to it."""

import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial

from kbgit.base.code_files import MAX_FILE_BYTES
from kbgit.base.errors import UsageError
from kbgit.base.git import git_environment, run_git

# A partial clone would otherwise download, and store, each blob that it lacks.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# Into a pipe, git would write each commit of a log on its own.
_ENVIRONMENT = {**_OFFLINE, "GIT_FLUSH": "0"}
# With this much room, git seldom has to wait for a reader that is busy.
_PIPE_BYTES = 1 << 20
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_LOCAL = "refs/heads/"
_ORIGIN = "refs/remotes/origin/"


class Repository:
    """A git repository. Use it in a `with` block, which ends the processes that it started."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = os.fspath(root)
        self._reader: subprocess.Popen[bytes] | None = None
        self._started: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> "Repository":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        while self._started:
            with suppress(OSError), self._started.pop() as process:
                process.kill()

    def close(self) -> None:
        """End the blob reader. The next read starts another."""
        if self._reader:
            with suppress(OSError):
                self._reader.communicate()
            self._reader = None

    def git(self, *args: str, lines: Iterable[str] = (), check: bool = True) -> str:
        """Run git with `lines` on its standard input, and return its output."""
        done = run_git(self.root, *args, stdin=_joined(lines), check=check, env=_ENVIRONMENT)
        return os.fsdecode(done.stdout)

    def start(self, *args: str, lines: Sequence[str] = (), check: bool = True) -> Callable[[], str]:
        """Start git in the background, and return a function that waits for its output."""
        run_and_wait = partial(self.git, *args, lines=lines, check=check)
        try:
            process = self._open(*args, pipesize=_PIPE_BYTES)
            self._started.append(process)
            assert process.stdin
            with process.stdin:
                process.stdin.write(_joined(lines))
        except OSError:
            return run_and_wait

        def output() -> str:
            assert process.stdout
            data = process.stdout.read()
            if process.wait():
                return run_and_wait()  # Running it again gives the failure its usual message.
            return os.fsdecode(data)

        return output

    @cached_property
    def head(self) -> str:
        """The commit that is checked out; "" before the first commit."""
        return self._commit("HEAD")

    @cached_property
    def _traits(self) -> list[str]:
        return self.git("rev-parse", "--show-object-format", "--is-shallow-repository").split()

    @property
    def algorithm(self) -> str:
        """The hash that git uses here: "sha1" or "sha256"."""
        return self._traits[0]

    @property
    def is_shallow(self) -> bool:
        return self._traits[1] == "true"

    def resolve(self, revision: str) -> str:
        """Return the commit that a revision names, or raise `UsageError`."""
        if commit := self._commit(revision):
            return commit
        hint = "this clone is shallow: fetch it first" if self.is_shallow else "see `git log`"
        raise UsageError(f"the code repository has no commit `{revision}`", hint)

    def known_commits(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the full id of each abbreviated one that names a commit in this clone."""
        asked = sorted(set(ids) - {""})
        if not asked:
            return {}
        answers = self.git("cat-file", "--batch-check", lines=asked, check=False).splitlines()
        full_ids = {}
        for short, answer in zip(asked, answers, strict=False):
            full, kind, *_ = answer.split()
            if kind == "commit":
                full_ids[short] = full
        return full_ids

    def merge_base(self, *commits: str) -> str:
        """Return the newest commit that all of these contain, or "" if there is none."""
        return self.git("merge-base", "--octopus", *commits, check=False).strip()

    def time_of(self, *commits: str) -> int:
        """Return when the commit was made or, of several, the oldest."""
        rows = self.git("rev-list", "--no-walk", "--timestamp", "--stdin", lines=commits)
        return min(map(int, rows.split()[::2]))

    def branches_with(self, commit: str) -> list[str]:
        """The tips of the local and remote branches that contain the commit."""
        options = ("--format=%(objectname)", "--contains", commit, "refs/heads", "refs/remotes")
        return sorted(set(self.git("for-each-ref", *options).split()))

    def branches_beyond(self, commit: str) -> list[str]:
        """The tips of the branches that are not merged into the commit, newest first."""
        options = ("--format=%(objectname)", "--sort=-committerdate", "--no-merged", commit)
        listing = self.git("for-each-ref", *options, "refs/heads", "refs/remotes")
        return list(dict.fromkeys(listing.split()))

    @cached_property
    def default_branch(self) -> str:
        """The newest commit of the default branch, or "" if there is no telling which it is."""
        tips, remote_defaults = self._list_branches()
        for name in (*remote_defaults, *_USUAL_DEFAULTS):
            if tip := self._newer_tip(tips.get(_LOCAL + name, ""), tips.get(_ORIGIN + name, "")):
                return tip
        local_tips = [tip for name, tip in tips.items() if name.startswith(_LOCAL)]
        return local_tips[0] if len(local_tips) == 1 else ""

    def _list_branches(self) -> tuple[dict[str, str], list[str]]:
        """Return each branch's tip by its full name, and the branches that origin/HEAD names."""
        pattern = "--format=%(refname) %(objectname) %(symref)"
        tips, remote_defaults = {}, []
        for row in self.git("for-each-ref", pattern, _LOCAL, _ORIGIN).splitlines():
            name, tip, target = row.split(" ")
            tips[name] = tip
            default = target.removeprefix(_ORIGIN)
            if default and default != "kb/memory":
                remote_defaults.append(default)
        return tips, remote_defaults

    def _newer_tip(self, local: str, remote: str) -> str:
        """Return the local tip if it contains the remote one, or else the remote one."""
        if not local or not remote or local == remote:
            return local or remote
        return local if self.merge_base(local, remote) == remote else remote

    def read(self, blob: str) -> bytes | None:
        """Return a blob's content, or None if it is too large or this clone lacks it."""
        if self._reader is None:
            self._reader = self._open("cat-file", "--batch")
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests and answers
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = answers.readline().split()
        if not header:  # In a partial clone, git exits on a missing blob.
            self.close()
        if len(header) != 3:
            return None
        _, kind, size = header
        if int(size) > MAX_FILE_BYTES:
            self._reader.kill()
            self.close()
            return None
        data = answers.read(int(size) + 1)[:-1]
        return data if kind == b"blob" else None

    def _open(self, *args: str, pipesize: int = -1) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            ["git", "-C", self.root, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**git_environment(), **_ENVIRONMENT},
            pipesize=pipesize,
        )

    def _commit(self, revision: str) -> str:
        options = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        found = self.git("rev-parse", *options, check=False).strip()
        return found if found.isalnum() else ""


def _joined(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\n" for line in lines))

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


class Repository:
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
        """Git's output, given `lines` on its standard input."""
        done = run_git(self.root, *args, stdin=_joined(lines), check=check, env=_ENVIRONMENT)
        return os.fsdecode(done.stdout)

    def start(self, *args: str, lines: Sequence[str] = (), check: bool = True) -> Callable[[], str]:
        """As `git`, but it runs while kb works on. Leaving the `with` block ends it, if need be."""
        again = partial(self.git, *args, lines=lines, check=check)
        try:
            process = self._open(*args, pipesize=_PIPE_BYTES)
            self._started.append(process)
            assert process.stdin
            with process.stdin:
                process.stdin.write(_joined(lines))
        except OSError:
            return again

        def output() -> str:
            assert process.stdout
            data = process.stdout.read()
            # Running it again gives a failure its usual message.
            return again() if process.wait() else os.fsdecode(data)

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
        return self._traits[0]

    @property
    def is_shallow(self) -> bool:
        return self._traits[1] == "true"

    def resolve(self, revision: str) -> str:
        if commit := self._commit(revision):
            return commit
        hint = "this clone is shallow: fetch it first" if self.is_shallow else "see `git log`"
        raise UsageError(f"the code repository has no commit `{revision}`", hint)

    def known_commits(self, ids: Iterable[str]) -> dict[str, str]:
        """The full id of each abbreviated one that this clone has."""
        asked = sorted(set(filter(None, ids)))
        answers = self.git("cat-file", "--batch-check", lines=asked, check=False) if asked else ""
        rows = zip(asked, map(str.split, answers.splitlines()), strict=False)
        return {short: row[0] for short, row in rows if row[1] == "commit"}

    def merge_base(self, *commits: str) -> str:
        return self.git("merge-base", "--octopus", *commits, check=False).strip()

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
        pattern = "--format=%(refname) %(objectname) %(symref)"
        listing = self.git("for-each-ref", pattern, "refs/heads", "refs/remotes/origin")
        rows = [row.split(" ") for row in listing.splitlines()]
        tips = {name: tip for name, tip, _ in rows}
        remote = "refs/remotes/origin/"
        named = [target.removeprefix(remote) for _, _, target in rows if target]
        for name in (*(name for name in named if name != "kb/memory"), *_USUAL_DEFAULTS):
            ours, theirs = tips.get(f"refs/heads/{name}"), tips.get(remote + name)
            if ours and theirs and ours != theirs:
                return ours if self.merge_base(ours, theirs) == theirs else theirs
            if tip := ours or theirs:
                return tip
        local = [tip for name, tip in tips.items() if name.startswith("refs/heads/")]
        return local[0] if len(local) == 1 else ""

    def read(self, blob: str) -> bytes | None:
        """A blob's content; None if it is too large, or this clone lacks it."""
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
        if int(header[2]) > MAX_FILE_BYTES:
            self._reader.kill()
            self.close()
            return None
        data = answers.read(int(header[2]) + 1)[:-1]
        return data if header[1] == b"blob" else None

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

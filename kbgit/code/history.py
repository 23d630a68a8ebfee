"""The commits that touched some paths, from one `git log` however many paths there are."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from kbgit.base.code_files import ID_LENGTH
from kbgit.code.repository import Repository
from kbgit.wiki.refs import Ref

# Git tries every pathspec on every tree entry, so past this it is given folders instead.
_MAX_PATHSPECS = 30
_LOG = (
    *("-c", "log.follow=false", "log", "--stdin", "--raw", "-c", "--root", "-z", "--no-abbrev"),
    *("--no-renames", "--no-show-signature", "--no-color", "--encoding=UTF-8"),
    "--format=%x01%H %ct %as %aN%x00%s",
)


@dataclass(frozen=True)
class Commit:
    id: str
    author: str
    date: str
    subject: str


class Touch(NamedTuple):
    """One commit's change to one file. A blob is "" where the file does not exist."""

    order: int  # its place in the log, lowest for the newest
    commit: Commit
    time: int
    path: str
    old: str
    new: str
    merged: tuple[str, ...] = ()  # in a merge, the blobs of the other parents


class Log:
    """The commits that touched some paths. Git runs when the first question is asked."""

    def __init__(
        self,
        repository: Repository,
        tip: str,
        paths: Collection[str],
        *,
        floor: str = "",
        edges: Iterable[str] = (),
        after: float = 0,
        limit: int = 0,
        ahead: bool = False,
        filters: Iterable[str] = (),
    ) -> None:
        """Read back from `tip`, as far as the commit `floor`, some `edges` or the time `after`.

        With `ahead`, git starts now and runs while kb works on. `filters` are options of `git log`.
        """
        self.paths = frozenset(paths)
        options = [*filters]
        if after > 0:
            # Older versions of git read this time as a 32-bit number.
            options.append(f"--max-age={min(int(after), 2**31 - 1)}")
        if limit:
            options.append(f"--max-count={limit}")
        lines = [tip, *(f"^{end}" for end in (floor, *edges) if end), "--", *_pathspecs(paths)]
        self._output: Callable[[], str] = lambda: ""
        if tip and paths and ahead:
            self._output = repository.start(*_LOG, *options, lines=lines, check=False)
        elif tip and paths:
            self._output = partial(repository.git, *_LOG, *options, lines=lines, check=False)

    @cached_property
    def _by_path(self) -> dict[str, list[Touch]]:
        by_path: dict[str, list[Touch]] = {}
        for touch in _touches(self._output()):
            by_path.setdefault(touch.path, []).append(touch)
        return by_path

    def touching(self, paths: Iterable[str]) -> list[Touch]:
        """Return the changes to these files or folders, newest first."""
        found: list[Touch] = []
        for path in set(paths):
            if path in self._by_path:
                found += self._by_path[path]
                continue
            for file in filter(Ref(path).holds, self._by_path):
                found += self._by_path[file]
        return sorted(found, key=lambda touch: touch.order)


class Window:
    """The newest `size` commits of a history, to which a quick check limits itself.

    A window with no size sets no limit. It has no edges, and `in` is false for every commit.
    """

    def __init__(self, repository: Repository, tip: str, size: int = 0) -> None:
        self._repository = repository
        self._tip = tip
        self.size = size

    def __contains__(self, commit: str) -> bool:
        return commit in self._commits

    @cached_property
    def edges(self) -> list[str]:
        """The commits just beyond it. There are none if it holds the whole history."""
        return sorted(commit[1:] for commit in self._commits if commit[0] == "-")

    @cached_property
    def _commits(self) -> set[str]:
        if not (self.size and self._tip):
            return set()
        options = (f"--max-count={self.size}", "--boundary", self._tip, "--")
        return set(self._repository.git("rev-list", *options).split())


def _pathspecs(paths: Collection[str]) -> list[str]:
    """Return a short list that covers the paths, by replacing the deepest with their folders."""
    specs = set(paths)
    while len(specs) > _MAX_PATHSPECS:
        depth = max(spec.count("/") for spec in specs)
        deepest = {spec for spec in specs if spec.count("/") == depth}
        specs = (specs - deepest) | {os.path.dirname(spec) or "." for spec in deepest}
    return sorted(specs)


def _touches(output: str) -> Iterator[Touch]:
    """Parse the output of the `_LOG` command."""
    fields = iter(output.split("\0"))
    commit, time = Commit("", "", "", ""), "0"
    for order, field in enumerate(fields):
        field = field.lstrip("\n")
        if field.startswith("\1"):
            found, time, date, author = field[1:].split(" ", 3)
            commit = Commit(found, _printable(author), date, _printable(next(fields)))
        elif field.startswith(":"):
            # Modes, then blobs, one for each parent and one for the result, then a status.
            words = field.split(" ")
            old, *merged, new = map(_blob, words[len(words) // 2 : -1])
            yield Touch(order, commit, int(time or 0), next(fields), old, new, tuple(merged))


def _blob(full: str) -> str:
    """Return the abbreviated id, or "" for the zeros that git writes for no file."""
    return full[:ID_LENGTH] if full.strip("0") else ""


def _printable(text: str) -> str:
    """Return the text with a space for each control character."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)

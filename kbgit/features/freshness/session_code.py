"""Finds the code as a session knew it, for a note that is compiled later, as in a backfill.

A page that was anchored to the code of that later day would pass for fresh.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.git import run_git, status_paths
from kbgit.base.paths import Places
from kbgit.code.anchors import Anchorer
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.wiki.clock import parse_time
from kbgit.wiki.note import read_note
from kbgit.wiki.page import Page, page_name
from kbgit.wiki.refs import Ref

_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_DAY = 24 * 3600


@dataclass(frozen=True)
class Moment:
    """Where the code stood when a session ended."""

    commit: str
    time: int
    uncommitted: Sequence[str]  # files that had, or may have had, work beyond `commit`
    is_complete: bool  # whether `uncommitted` is known to list every such file

    def had(self, root: Path, path: str) -> bool:
        """Return whether the session's commit has this path, in the repository at `root`."""
        with Repository(root) as repository:
            return bool(repository.git("ls-tree", self.commit, "--", path, check=False))


def keep_uncommitted(places: Places, note_path: str, root: str) -> None:
    """Record which files differ from the commit. A transcript misses those that a shell changed."""
    listing = ("status", "--porcelain", "-z", "-unormal", "--no-renames", "--ignore-submodules")
    done = run_git(root, "-c", "core.fsmonitor=false", *listing, check=False)
    if not done.returncode:
        names = (os.fsencode(path.rstrip("/")) for path in status_paths(done.stdout))
        write_atomic(_record(places, note_path), b"\0".join(names))


def moment_of(places: Places, note: Page) -> Moment | None:
    """Return where the code stood when the note's session ended, or None if that is unknown."""
    commit, ended = note.value("code_commit"), parse_time(note.created)
    if not (ended and _COMMIT.fullmatch(commit)):
        return None
    time = int(ended.timestamp())
    recorded = read_bytes(_record(places, note.path))
    if recorded is None:
        return Moment(commit, time, read_note(note).files, is_complete=False)
    files = [os.fsdecode(name) for name in recorded.split(b"\0") if name]
    return Moment(commit, time, files, is_complete=True)


class KnownCode:
    """Finds, for each path, the tree in which a session left it. `present` is the checkout."""

    def __init__(self, present: Anchorer, moment: Moment | None = None) -> None:
        self.present = present
        self._repository = present.tree.repository
        self._moment: Moment | None = None
        if moment and self._repository.known_commits([moment.commit]):
            self._moment = moment
        self._by_commit: dict[str, Anchorer] = {}
        self._by_path: dict[str, Anchorer] = {}

    def of(self, ref: Ref) -> Anchorer:
        """Return the anchorer for the tree in which the session left the ref's file."""
        if ref.path not in self._by_path:
            self._by_path[ref.path] = self._find(Ref(ref.path))
        return self._by_path[ref.path]

    def _find(self, place: Ref) -> Anchorer:
        commit = self._moment and self._commit_with(place, self._moment)
        if not commit:
            return self.present
        if commit not in self._by_commit:
            tree = Tree(self._repository, commit)
            self._by_commit[commit] = Anchorer(tree, self.present.versions)
        then = self._by_commit[commit]
        blob = then.tree.blob(place.path)
        is_same = blob and blob == self.present.tree.blob(place.path)
        if is_same or not then.tree.has(place.path):
            return self.present
        return then

    def _commit_with(self, place: Ref, moment: Moment) -> str:
        """Return the commit that holds the session's work there, or "" if none does yet."""
        was_uncommitted = any(
            place.holds(path) or Ref(path).holds(place.path) for path in moment.uncommitted
        )
        since = f"--max-age={_git_time(moment.time)}"
        if was_uncommitted:
            return self._first_commit_to(place, moment, since)
        if moment.is_complete:
            return moment.commit
        # The session may have changed the file unseen. A commit within a day is taken for its work.
        until = f"--min-age={_git_time(moment.time + _DAY)}"
        return self._first_commit_to(place, moment, since, until) or moment.commit

    def _first_commit_to(self, place: Ref, moment: Moment, *limits: str) -> str:
        selection = (*limits, f"{moment.commit}..HEAD", "--", place.path)
        later = self._repository.git("rev-list", "--topo-order", *selection, check=False).split()
        return later[-1] if later else ""


def _git_time(seconds: int) -> int:
    """Return the time within the range that older versions of git can read, which is 32 bits."""
    return min(max(seconds, 1), 2**31 - 1)


def _record(places: Places, note_path: str) -> str:
    """Return the file that lists a note's uncommitted paths.

    It lies beside the copies of edited files, so that it expires and is forgotten with them.
    """
    return places.in_state(local_files.TOUCHED, "uncommitted", page_name(note_path))

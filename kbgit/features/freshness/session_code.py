"""The code as a session knew it. Its note may be compiled months later, as in a backfill.

A page that was anchored to the code of that later day would pass for fresh.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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
    is_complete: bool  # whether no other file had

    def had(self, root: Path, path: str) -> bool:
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
    commit, ended = note.value("code_commit"), parse_time(note.created)
    if not (ended and _COMMIT.fullmatch(commit)):
        return None
    recorded = read_bytes(_record(places, note.path))
    names = [os.fsdecode(name) for name in (recorded or b"").split(b"\0") if name]
    files = names if recorded is not None else read_note(note).files
    return Moment(commit, int(ended.timestamp()), files, recorded is not None)


class KnownCode:
    """For each path, the anchorer of the tree in which the session left it."""

    def __init__(self, present: Anchorer, moment: Moment | None = None) -> None:
        self.present = present
        self._repository = present.tree.repository
        is_here = moment and self._repository.known_commits([moment.commit])
        self._moment = moment if is_here else None
        self._by_commit: dict[str, Anchorer] = {}
        self._by_path: dict[str, Anchorer] = {}

    def of(self, ref: Ref) -> Anchorer:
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
        return self.present if is_same or not then.tree.has(place.path) else then

    def _commit_with(self, place: Ref, moment: Moment) -> str:
        """The commit that holds the session's work there; "" if it is still uncommitted."""
        was_open = any(place.holds(f) or Ref(f).holds(place.path) for f in moment.uncommitted)
        if moment.is_complete and not was_open:
            return moment.commit
        # Older versions of git read these times as 32-bit numbers.
        start, end = (min(max(moment.time + lag, 1), 2**31 - 1) for lag in (0, _DAY))
        ages = [f"--max-age={start}", *([] if was_open else [f"--min-age={end}"])]
        selection = (*ages, f"{moment.commit}..HEAD", "--", place.path)
        later = self._repository.git("rev-list", "--topo-order", *selection, check=False).split()
        return later[-1] if later else "" if was_open else moment.commit


def _record(places: Places, note_path: str) -> str:
    """Beside the copies of edited files, so that it expires and is forgotten with them."""
    return places.in_state("touched", "uncommitted", page_name(note_path))

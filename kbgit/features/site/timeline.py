"""Replays the commits, to learn every version of every page."""

import heapq
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import inf

from kbgit.features.site.pack_pages import Shelf
from kbgit.store.history import FileChange, Revision
from kbgit.wiki.page import Page


@dataclass(frozen=True)
class Version:
    step: int
    path: str
    blob: str  # "" once the page is removed


@dataclass(eq=False)
class Node:
    """A page through all its names."""

    shelf: Shelf
    versions: list[Version] = field(default_factory=list)
    # It left for another vault, such as the personal one, so its past is not shown either.
    moved_out: bool = False

    @property
    def path(self) -> str:
        return self.versions[-1].path

    @property
    def blob(self) -> str:
        return self.versions[-1].blob

    @property
    def page(self) -> Page:
        """As it is now, or was last."""
        last = next(version for version in reversed(self.versions) if version.blob)
        return self.shelf.page(last.path, last.blob)

    def pages(self) -> Iterator[tuple[int, Page | None]]:
        for version in self.versions:
            yield (
                version.step,
                self.shelf.page(version.path, version.blob) if version.blob else None,
            )


@dataclass(frozen=True)
class Step:
    shelf: Shelf
    revision: Revision
    time: float
    changes: list[tuple[Node, FileChange]]


class Timeline:
    """Commits on parallel branches take turns by date. The last step is always the present."""

    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self.steps = list(heapq.merge(*map(_steps, shelves), key=lambda step: step.time))
        self._nodes: list[Node] = []
        self._by_path: dict[tuple[Shelf, str], Node] = {}
        # For a name that passed to another page: until which step it was whose.
        self._earlier: dict[tuple[Shelf, str], list[tuple[int, Node]]] = {}
        for number, step in enumerate(self.steps):
            for file in step.revision.files:
                self._apply(number, step, file)
        for shelf in shelves:
            self._reach_the_present(shelf)
        self.nodes = [node for node in self._nodes if node.blob or not node.moved_out]
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    def find(self, shelf: Shelf, target: str, written_in: str, step: float = inf) -> int | None:
        """The number of the page that a link names, if it was written at `step`."""
        key = (shelf, shelf.resolve(target, written_in) or "")
        then = (node for until, node in self._earlier.get(key, ()) if step < until)
        node = next(then, self._by_path.get(key))
        return self.numbers.get(node) if node else None

    def _apply(self, number: int, step: Step, file: FileChange) -> None:
        shelf, revision = step.shelf, step.revision
        was, stays = shelf.screen.shows(file.old_path), shelf.screen.shows(file.path)
        if not was:
            file = FileChange(file.path, file.path, "", file.blob)
        elif not stays:
            file = FileChange(file.old_path, file.old_path, file.old_blob, "")
        if not (stays and file.blob) and not (was and file.old_blob):
            return
        node = self._by_path.get((shelf, file.old_path))
        if node and not file.old_blob and node.path != file.path and len(revision.parents) < 2:
            node = None  # The name is free again after a rename.
        if node is None and not file.blob:
            return
        if node and len(revision.parents) > 1:
            carried = self._by_path.get((shelf, file.path), node)
            if carried.blob == file.blob:
                return  # The merge only carries what another commit did.
        node = node or self._new(shelf)
        if (holder := self._by_path.get((shelf, file.path), node)) is not node:
            self._earlier.setdefault((shelf, file.path), []).append((number, holder))
        self._by_path[shelf, file.path] = node
        node.versions.append(Version(number, file.path, file.blob))
        node.moved_out = revision.op == "mv" and not file.blob and _adds_nothing(revision)
        step.changes.append((node, file))

    def _reach_the_present(self, shelf: Shelf) -> None:
        """Correct for what a merge settled without listing it."""
        last = len(self.steps) - 1
        for path in filter(shelf.screen.shows, shelf.snapshot.paths):
            node, blob = self._by_path.get((shelf, path)), shelf.snapshot.blob_id(path)
            if node is None or node.path != path:
                node = self._by_path[shelf, path] = self._new(shelf)
            if not node.versions or node.blob != blob:
                node.versions.append(Version(last, path, blob))
        for node in (node for node in self._nodes if node.shelf is shelf and node.blob):
            if node.path not in shelf.snapshot or self._by_path[shelf, node.path] is not node:
                node.versions.append(Version(last, node.path, ""))

    def _new(self, shelf: Shelf) -> Node:
        self._nodes.append(Node(shelf))
        return self._nodes[-1]


def _steps(shelf: Shelf) -> Iterator[Step]:
    latest, now = 0.0, time.time()
    for revision in shelf.revisions:
        # A wrong clock must not put a commit before its parent, or in the future.
        latest = min(max(latest, datetime.fromisoformat(revision.date).timestamp()), now)
        yield Step(shelf, revision, latest, [])


def _adds_nothing(revision: Revision) -> bool:
    return all(file.old_blob for file in revision.files if file.path.endswith(".md"))

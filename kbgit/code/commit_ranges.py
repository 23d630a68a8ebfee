"""The commits to some files since each of several anchors, read with few git processes."""

from collections.abc import Collection, Iterable
from functools import partial

from kbgit.code.ancestry import Ancestry
from kbgit.code.history import Log, Touch, Window
from kbgit.code.trees import Tree


class CommitRanges:
    """Call `read` once for all the paths, then `since` and `is_cut` for each claim.

    A range runs from a `start`, which is an anchor's commit, to the tree's commit, and stays within
    the window. Where this clone lacks the anchor's commit, `start` is "" and all of history counts.
    """

    def __init__(self, tree: Tree, window: Window, ancestry: Ancestry | None = None) -> None:
        self.ancestry = ancestry
        self._tree = tree
        self._window = window
        self._open_log = partial(Log, tree.repository, tree.commit)
        empty = self._open_log(())
        self._prefetched_log = empty
        self._log_with_start = empty
        self._log_without_start = empty

    def prefetch(self, starts: Collection[str], paths: Collection[str]) -> None:
        """If some starts lie beyond the window, set git to work on what `read` may be asked."""
        if not self._has_start_beyond_window(starts):
            return
        self._load_ancestry(starts)
        if not self._prefetched_log.paths.issuperset(paths):
            self._prefetched_log = self._open_log(paths, edges=self._window.edges, ahead=True)

    def read(self, starts: Collection[str], with_start: set[str], without_start: set[str]) -> None:
        """Prepare the ranges of the paths that have one of the `starts`, and of those with none."""
        if self._has_start_beyond_window(starts):
            self.prefetch(starts, with_start | without_start)
            self._log_with_start = self._log_without_start = self._prefetched_log
            return
        edges = self._window.edges
        if edges:
            self.ancestry = None  # What was prefetched goes further back than is needed.
        if starts:
            self._load_ancestry(starts)
        floor = self.ancestry.floor if self.ancestry else ""
        self._log_with_start = self._open_log(with_start, floor=floor, edges=edges)
        self._log_without_start = self._open_log(without_start, edges=edges)

    def without_window(self) -> "CommitRanges":
        """Return new ranges over the whole history, which reuse the ancestry read so far."""
        whole_history = Window(self._tree.repository, self._tree.commit)
        return CommitRanges(self._tree, whole_history, self.ancestry)

    def since(self, start: str, paths: Iterable[str]) -> list[Touch]:
        """Return the changes to the paths that `start` does not contain, newest first."""
        if not (start and self.ancestry):
            return self._log_without_start.touching(paths)
        touches = self._log_with_start.touching(paths)
        if self._is_older_than_log(start):
            return touches
        return [touch for touch in touches if not self.ancestry.contains(start, touch.commit.id)]

    def is_cut(self, start: str) -> bool:
        """Return whether the range from `start` may go on beyond the window."""
        if not (start and self.ancestry) or self._is_older_than_log(start):
            return bool(self._window.edges)
        return not all(self.ancestry.contains(start, edge) for edge in self._window.edges)

    def _has_start_beyond_window(self, starts: Collection[str]) -> bool:
        return bool(self._window.edges) and any(start not in self._window for start in starts)

    def _load_ancestry(self, starts: Collection[str]) -> None:
        if not (self.ancestry and self.ancestry.commits.issuperset(starts)):
            self.ancestry = Ancestry(self._tree.repository, {self._tree.commit, *starts})

    def _is_older_than_log(self, start: str) -> bool:
        """Return whether `start` contains no commit that was read, which spares a walk to it."""
        is_in_window = bool(self._window.edges) and start in self._window
        return self.ancestry is not None and start == self.ancestry.floor and not is_in_window

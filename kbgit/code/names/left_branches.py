"""Finds a name that waits on a branch, or that came and went there, which a squash merge hides.

The branch may have been deleted. Its commits are still in the checkout's reflog.
"""

from collections.abc import Collection, Mapping

from kbgit.code.names.new_work import find_on_branch
from kbgit.code.names.presence import Witness, find_names
from kbgit.code.names.removals import Removal, Removals
from kbgit.code.trees import Tree
from kbgit.wiki.quoted_names import Name

# Each branch costs a search of its files and of its commits.
_MOST_BRANCHES = 5
_REFLOG_ENTRIES = 500


class LeftBranches:
    """Looks for names that the tree lacks in the recent work that its history does not contain."""

    def __init__(self, tree: Tree, names_by_floor: Mapping[str, set[Name]]) -> None:
        """A floor is the commit that was the newest when a page quoted those names."""
        self.unmerged: dict[Name, Witness] = {}
        self._branches: list[tuple[set[Name], Removals]] = []
        floors, lacking = set(names_by_floor), set[Name]().union(*names_by_floor.values())
        for tip in _tips(tree, floors) if lacking else ():
            branch = Tree(tree.repository, tip)
            # A name that newer work still has is only waiting to be merged.
            kept = find_names(branch, lacking)
            self.unmerged |= find_on_branch(tree, tip, kept)
            lacking = lacking - kept.keys()
            self._branches.append((lacking, Removals(branch, lacking, floors)))
        # A teammate's session may have worked on a branch that was only fetched here.
        for floor in _not_in_history(tree, floors - {""}):
            self.unmerged |= find_on_branch(tree, floor, names_by_floor[floor] & lacking)

    def still_have(self, name: Name) -> bool:
        return any(name not in lacking for lacking, _ in self._branches)

    def removal_of(self, name: Name, floor: str) -> Removal | None:
        """Return how a branch lost the name after the commit `floor`, or None."""
        found = (each.of(name, floor) for lacking, each in self._branches if name in lacking)
        return next(filter(None, found), None)


def _not_in_history(tree: Tree, commits: set[str]) -> list[str]:
    if commits <= {tree.commit}:
        return []
    lines = [*commits, f"^{tree.commit}"]
    outside = tree.repository.git("rev-list", "--stdin", lines=lines, check=False).split()
    return sorted(commits.intersection(outside))


def _tips(tree: Tree, floors: Collection[str]) -> list[str]:
    """Return the last commit of each line of work since the oldest floor, newest first."""
    repository = tree.repository
    visited = ("rev-list", "--walk-reflogs", f"--max-count={_REFLOG_ENTRIES}", "HEAD", "--")
    lines = [*set(repository.git(*visited, check=False).split()), f"^{tree.commit}"]
    listing = ("rev-list", "--stdin", "--timestamp", "--parents")
    rows = [row.split() for row in repository.git(*listing, lines=lines, check=False).splitlines()]
    if not rows:
        return []
    since = 0 if "" in floors else repository.time_of(*floors)
    parents = {parent for row in rows for parent in row[2:]}
    tips = [commit for time, commit, *_ in rows if commit not in parents and int(time) >= since]
    return tips[:_MOST_BRANCHES]

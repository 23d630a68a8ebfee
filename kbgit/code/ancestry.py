"""Which commits each of several others contains, from one walk down to their common base."""

from collections.abc import Collection
from functools import cached_property, reduce
from operator import or_

from kbgit.code.repository import Repository

_WALK = ("rev-list", "--stdin", "--topo-order", "--parents")


class Ancestry:
    """Git starts on the walk at once, and is waited for at the first question.

    Each of the given commits has one bit. The walk passes bits from children to their parents, so
    that a commit's mask ends up with the bit of every given commit that contains it.
    """

    def __init__(self, repository: Repository, commits: Collection[str]) -> None:
        self.commits = frozenset(commits)
        self._repository = repository
        self._bits = {commit: 1 << index for index, commit in enumerate(self.commits)}
        self._walked_masks: dict[str, int] = {}
        # The commits at which the walk goes on, with the bits that they have inherited so far.
        self._frontier = dict(self._bits)
        # For the base of many, git would walk once for each. So it first walks to the oldest.
        self._is_many = len(self.commits) > 2
        if self._is_many:
            oldest = repository.git("rev-list", "--stdin", "--no-walk", lines=commits).split()[-1]
            self._output = repository.start(*_WALK, lines=self._revisions_down_to(oldest))
        else:
            self._output = repository.start("merge-base", "--octopus", *commits, check=False)

    @cached_property
    def floor(self) -> str:
        """A commit that all the given ones contain, or "" if they are unrelated."""
        if not self._is_many:
            return self._output().strip()
        self._record_walk(self._output())
        reached = reduce(or_, self._frontier.values(), 0)
        if reached.bit_count() < len(self.commits):
            return ""
        return self._repository.merge_base(*self._frontier)

    def contains(self, descendant: str, commit: str) -> bool:
        """Return whether `commit` is in the history of `descendant`, one of the given commits.

        `commit` must be an ancestor of at least one of the given commits.
        """
        # A commit that the walk never reached is below the floor, so all of them contain it.
        if commit == self.floor or commit not in self._masks:
            return True
        return bool(self._masks[commit] & self._bits[descendant])

    @cached_property
    def _masks(self) -> dict[str, int]:
        """The mask of every commit above the floor."""
        floor = self.floor  # Finding it moves the frontier.
        if self._frontier.keys() - {floor}:
            self._record_walk(self._repository.git(*_WALK, lines=self._revisions_down_to(floor)))
        return self._walked_masks

    def _revisions_down_to(self, floor: str) -> list[str]:
        revisions = list(self._frontier)
        if floor:
            revisions.append(f"^{floor}")
        return revisions

    def _record_walk(self, output: str) -> None:
        """Pass the bits down through git's output, which lists children before their parents."""
        masks, frontier = self._walked_masks, self._frontier
        for commit, *parents in map(str.split, output.splitlines()):
            mask = frontier.pop(commit) | masks.get(commit, 0)
            masks[commit] = mask
            for parent in parents:
                frontier[parent] = frontier.get(parent, 0) | mask

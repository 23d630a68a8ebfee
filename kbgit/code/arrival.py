"""Tells code that changed after a page from code that the page's work has not reached yet."""

from collections.abc import Iterator
from functools import cache, partial

from kbgit.code.ancestry import Ancestry
from kbgit.code.findings import Claim
from kbgit.code.history import Touch
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions, code_of
from kbgit.wiki.refs import ABSENT, Anchor, Ref

# How many past states of a ref are fingerprinted, at each end of its history and after the page.
_SEARCH_DEPTH = 15


class Arrival:
    """Tells whether the work that a page describes has arrived in a tree's history.

    If it has, code that differs from the page's anchors is stale. If not, it is unmerged. Below,
    `current` is the code's fingerprint in the tree, and `touches` are the commits to its file.
    """

    def __init__(
        self, tree: Tree, versions: Versions, full_ids: dict[str, str], ancestry: Ancestry | None
    ) -> None:
        self._repository = tree.repository
        self._tip = tree.commit
        self._versions = versions
        self._full_ids = full_ids
        self._ancestry = ancestry
        self._branches_with = cache(self._repository.branches_with)
        self._branches_beyond = cache(self._repository.branches_beyond)
        self._tree = cache(partial(Tree, self._repository))

    def is_evident(self, claim: Claim, current: str, touches: list[Touch]) -> bool:
        """Return True if the work has surely arrived, even if `touches` lacks older commits."""
        anchors = claim.comparable
        if any(self._is_merged(anchor) and not anchor.uncommitted for anchor in anchors):
            return True
        # A squash or a rebase changes the commit, but the content leaves its trace in history.
        if claim.blobs & _blobs_in(touches):
            return True
        anchor = anchors[-1]
        if current in anchor.before:
            return False
        if anchor.commit in self._full_ids:
            return self._is_merged(anchor)
        # A full clone that never saw this content is behind. A shallow one cannot say so.
        return self._repository.is_shallow or (bool(anchor.before) and current != ABSENT)

    def has_arrived(self, claim: Claim, current: str, touches: list[Touch]) -> bool:
        """Return whether the work has arrived. `touches` must be complete."""
        if self.is_evident(claim, current, touches):
            return True
        past = set(self._past_states(claim, touches))
        if past & {anchor.code for anchor in claim.comparable}:
            return True
        anchor = claim.comparable[-1]
        if anchor.commit not in self._full_ids:
            return False
        if anchor.before == (ABSENT,) and past - {ABSENT}:
            return True  # The code is new, and it came here in another form.
        if current in anchor.before:
            return False
        return not self._waits_on_a_branch(anchor, {current, *past})

    def _is_merged(self, anchor: Anchor) -> bool:
        commit = self._full_ids.get(anchor.commit)
        return bool(commit and self._ancestry and self._ancestry.contains(self._tip, commit))

    def _waits_on_a_branch(self, anchor: Anchor, seen_here: set[str]) -> bool:
        """Return whether a branch still holds the work, and has not been squashed into this one."""
        commit = self._full_ids[anchor.commit]
        if self._ancestry and self._ancestry.contains(commit, self._tip):
            return True
        tips = self._branches_with(commit) or self._rebased_branches(anchor)
        at_tips = {self._code_at(anchor.ref, tip) for tip in tips[:_SEARCH_DEPTH]}
        results_of_work = at_tips - {ABSENT, *anchor.before}
        return bool(tips) and results_of_work.isdisjoint(seen_here)

    def _rebased_branches(self, anchor: Anchor) -> list[str]:
        """Return the tips of the unmerged branches that have the anchored code.

        A rebase leaves the anchor's commit on no branch, but its code at the branch's tip.
        """
        if not self._tip:
            return []
        tips = self._branches_beyond(self._tip)[:_SEARCH_DEPTH]
        return [tip for tip in tips if self._code_at(anchor.ref, tip) == anchor.code]

    def _past_states(self, claim: Claim, touches: list[Touch]) -> Iterator[str]:
        """Yield the fingerprints that the code had in a sample of its commits."""
        ref = claim.ref
        after_page = [touch for touch in touches if touch.time >= claim.time]
        sample = touches[:_SEARCH_DEPTH] + after_page[-_SEARCH_DEPTH:] + touches[-_SEARCH_DEPTH:]
        to_file = [touch for touch in sample if touch.path == ref.path]
        for blob in _blobs_in(to_file):
            yield code_of(self._versions.in_blob(ref, blob, partial(self._repository.read, blob)))
        may_be_folder = not to_file and not ref.symbol
        if may_be_folder:
            for commit in {touch.commit.id for touch in sample}:
                yield self._code_at(ref, commit)

    def _code_at(self, ref: Ref, commit: str) -> str:
        return code_of(self._versions.of(ref, self._tree(commit, ref.path)))


def _blobs_in(touches: list[Touch]) -> set[str]:
    """Return the blob ids that the files had before and after these changes."""
    return {blob for touch in touches for blob in (touch.old, touch.new) if blob}

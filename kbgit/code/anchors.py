"""Makes anchors: records of what a ref's code is now, or of what a session left it as."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from kbgit.base.code_files import ID_LENGTH, blob_id, unix_lines
from kbgit.code.history import Log
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions, code_of
from kbgit.wiki.refs import Anchor, Ref

# A ref keeps an anchor for this many states of its code, and is fresh in any of them.
ACCEPTED_STATES = 4
_RECENT_COMMITS = 20


class Anchorer:
    """Makes anchors for refs in one tree."""

    def __init__(self, tree: Tree, versions: Versions | None = None) -> None:
        self.tree = tree
        self.versions = versions or Versions()
        self._repository = tree.repository

    def anchors(self, ref: Ref, contents: Sequence[bytes] = ()) -> list[Anchor]:
        """Return anchors to these contents of the ref's file, oldest first, or else to the tree."""
        states = self.states(ref, contents)[-2 * ACCEPTED_STATES :]
        return latest(self._anchor(ref, state) for state in states)

    def states(self, ref: Ref, contents: Sequence[bytes] = ()) -> list[Version]:
        """Return the ref's version in each of the contents that has it, or else in the tree."""
        found = [state for data in contents if (state := self._in_content(ref, data))]
        return found or self.versions.all_of(ref, self.tree)

    @cached_property
    def _head(self) -> Tree:
        return Tree(self._repository, self.tree.commit)

    @cached_property
    def _fork(self) -> Tree:
        """The tree at which this line of work left the default branch, or else HEAD's."""
        head, default = self.tree.commit, self._repository.default_branch
        if head and default:
            fork = self._repository.merge_base(head, default)
            if fork not in ("", head):
                return Tree(self._repository, fork)
        return self._head

    def _in_content(self, ref: Ref, data: bytes) -> Version | None:
        blob = blob_id(unix_lines(data), self._repository.algorithm)
        return self.versions.in_blob(ref, blob, lambda: data)

    def _anchor(self, ref: Ref, state: Version) -> Anchor:
        at_head = code_of(self.versions.of(ref, self._head))
        at_fork = code_of(self.versions.of(ref, self._fork))
        commit = self.tree.commit
        if state.code != at_head:
            commit = self._earlier_commit(ref, state)  # This is "" for uncommitted work.
        # What the code looks like in a checkout that this work has not reached.
        before = [at_fork]
        if not commit and at_head != at_fork:
            before.append(at_head)
        return Anchor(
            ref,
            state.blob,
            state.code,
            state.untyped,
            commit=(commit or self.tree.commit)[:ID_LENGTH],
            uncommitted=not commit,
            before=tuple(code for code in before if code != state.code),
        )

    def _earlier_commit(self, ref: Ref, state: Version) -> str:
        """Return a recent commit in which the code had this state, or "".

        A session's work may have been committed, and changed again, before it is compiled.
        """
        if state in self.versions.all_of(ref, self.tree):
            return ""
        log = Log(self._repository, self.tree.commit, [ref.path], limit=_RECENT_COMMITS)
        for touch in log.touching([ref.path]):
            read = partial(self._repository.read, touch.new)
            if touch.new and code_of(self.versions.in_blob(ref, touch.new, read)) == state.code:
                return touch.commit.id
        return ""


def latest(anchors: Iterable[Anchor]) -> list[Anchor]:
    """Return the last anchor for each of the last few distinct states, oldest first."""
    by_code: dict[str, Anchor] = {}
    for anchor in anchors:
        by_code.pop(anchor.code, None)
        by_code[anchor.code] = anchor
    return list(by_code.values())[-ACCEPTED_STATES:]

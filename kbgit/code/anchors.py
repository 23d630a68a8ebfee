"""Records what a ref's code is now, or what a session left it as."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from kbgit.base.code_files import ID_LENGTH, blob_id, unix_lines
from kbgit.code.history import Log
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions, code_of
from kbgit.wiki.refs import Anchor, Ref

ACCEPTED_STATES = 4
_RECENT_COMMITS = 20


class Anchorer:
    def __init__(self, tree: Tree, versions: Versions | None = None) -> None:
        self.tree = tree
        self.versions = versions or Versions()
        self._repository = tree.repository

    def anchors(self, ref: Ref, contents: Sequence[bytes] = ()) -> list[Anchor]:
        """Anchors to these contents of its file, oldest first, or else to the tree's."""
        states = self.states(ref, contents)[-2 * ACCEPTED_STATES :]
        return latest(self._anchor(ref, state) for state in states)

    def states(self, ref: Ref, contents: Sequence[bytes] = ()) -> list[Version]:
        found = [state for data in contents if (state := self._in_content(ref, data))]
        return found or self.versions.views(ref, self.tree)

    @cached_property
    def _head(self) -> Tree:
        return Tree(self._repository, self.tree.commit)

    @cached_property
    def _fork(self) -> Tree:
        """Where this line of work left the default branch."""
        head, default = self.tree.commit, self._repository.default_branch
        fork = self._repository.merge_base(head, default) if head and default else ""
        return Tree(self._repository, fork) if fork not in ("", head) else self._head

    def _in_content(self, ref: Ref, data: bytes) -> Version | None:
        blob = blob_id(unix_lines(data), self._repository.algorithm)
        return self.versions.in_blob(ref, blob, lambda: data)

    def _anchor(self, ref: Ref, state: Version) -> Anchor:
        at_head, at_fork = (code_of(self.versions.of(ref, t)) for t in (self._head, self._fork))
        commit = self.tree.commit if state.code == at_head else self._earlier_commit(ref, state)
        before = dict.fromkeys((at_fork,) if commit else (at_fork, at_head))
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
        """A session's work may have been committed, and changed again, before it is compiled."""
        if state in self.versions.views(ref, self.tree):
            return ""
        log = Log(self._repository, self.tree.commit, [ref.path], limit=_RECENT_COMMITS)
        for touch in log.touching([ref.path]):
            read = partial(self._repository.read, touch.new)
            if touch.new and code_of(self.versions.in_blob(ref, touch.new, read)) == state.code:
                return touch.commit.id
        return ""


def latest(anchors: Iterable[Anchor]) -> list[Anchor]:
    """The last anchor for each of the last few distinct states, oldest first."""
    by_code: dict[str, Anchor] = {}
    for anchor in anchors:
        by_code.pop(anchor.code, None)
        by_code[anchor.code] = anchor
    return list(by_code.values())[-ACCEPTED_STATES:]

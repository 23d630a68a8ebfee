"""Notices a name that only uncommitted work defines. If that goes, git has no record of it."""

from collections.abc import Collection
from typing import NamedTuple

from kbgit.code.names.definitions import defines, word_of
from kbgit.code.names.presence import Witness, witness_in
from kbgit.code.names.removals import GoneName, Removal
from kbgit.code.trees import Tree
from kbgit.wiki.quoted_names import PATH, VALUE, Name


class Draft(NamedTuple):
    """Where a name was seen. Another worktree never had it, and so has not lost it."""

    worktree: str
    path: str
    text: bytes

    def removal(self, name: Name) -> Removal:
        return GoneName(name.text, name.kind, self.path, "", None), Witness(self.path, self.text)


def find_drafts(tree: Tree, names: Collection[Name]) -> dict[Name, Draft]:
    """Return those of the names that a file on disk defines, and its last commit did not."""
    wanted = [
        name for name in names if not (name.kind == VALUE or name.is_plain_word or name.owner)
    ]
    uncommitted = sorted(tree.edited | tree.untracked) if wanted else []
    committed, root = Tree(tree.repository, tree.commit), tree.repository.root
    drafts = {}
    for path in uncommitted:
        data = tree.read(path) or b""
        for name in wanted:
            if name.kind == PATH:
                if name.text == path and not committed.blob(path):
                    drafts[name] = Draft(root, path, b"")
            elif word_of(name).encode() in data and defines(name, path, data):
                witness = witness_in(name, path, data)
                if witness and not defines(name, path, committed.read(path) or b""):
                    drafts[name] = Draft(root, *witness)
    return drafts

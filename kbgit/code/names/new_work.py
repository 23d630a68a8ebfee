"""Finds the names that only new work defines: uncommitted changes, or a branch's own commits."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kbgit.code.names.definitions import defines, word_of
from kbgit.code.names.presence import Witness, witness_in
from kbgit.code.names.removals import GoneName, Removal
from kbgit.code.trees import Tree
from kbgit.wiki.quoted_names import PATH, VALUE, Name
from kbgit.wiki.refs import Ref


class Draft(NamedTuple):
    """Where uncommitted work had a name. If that goes, git has no record of it."""

    worktree: str  # another worktree never had the name, and so has not lost it
    path: str
    text: bytes

    def removal(self, name: Name) -> Removal:
        return GoneName(name.text, name.kind, self.path, "", None), Witness(self.path, self.text)


def find_drafts(tree: Tree, names: Collection[Name]) -> dict[Name, Draft]:
    """Return those of the names that a file on disk defines, and its last commit did not."""
    if not (wanted := _distinctive(names)):
        return {}
    committed = Tree(tree.repository, tree.commit)
    found = _newly_defined(committed, tree, tree.edited | tree.untracked, wanted)
    return {name: Draft(tree.repository.root, *witness) for name, witness in found.items()}


def find_on_branch(tree: Tree, tip: str, names: Collection[Name]) -> dict[Name, Witness]:
    """Return those of the names that the commit `tip` has gained since it parted from the tree."""
    wanted = _distinctive(names)
    if not (wanted and (fork := tree.repository.merge_base(tip, tree.commit))):
        return {}
    branch = Tree(tree.repository, tip)
    return _newly_defined(Tree(tree.repository, fork), branch, branch.changed_since(fork), wanted)


def _distinctive(names: Collection[Name]) -> list[Name]:
    """Leave out the names that new work could well share with another tool."""
    return [name for name in names if not (name.kind == VALUE or name.is_plain_word or name.owner)]


def _newly_defined(
    before: Tree, after: Tree, paths: Iterable[str], names: list[Name]
) -> dict[Name, Witness]:
    found = {}
    for path in sorted(paths):
        data = after.read(path) or b""
        for name in names:
            if name.kind == PATH:
                if Ref(name.text).holds(path) and not before.has(name.text):
                    found[name] = Witness(name.text)
            elif word_of(name).encode() in data and defines(name, path, data):
                witness = witness_in(name, path, data)
                if witness and not defines(name, path, before.read(path) or b""):
                    found[name] = witness
    return found

"""The files that the current branch has changed, committed or not."""

import os

from kbgit.base.files import read_bytes, read_line
from kbgit.base.paths import Checkout
from kbgit.inject.child import Child

# They only order the brief, so a repository too large to answer in time goes without.
_PATIENCE = 0.5
_MOST_FILES = 500
_USUAL_BASES = (
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
)


class Changes:
    """Asks git as soon as it is made, so that git can work while the hook loads the rest."""

    __slots__ = ("_child", "_files", "_later_bases", "_root")

    def __init__(self, checkout: Checkout) -> None:
        self._root = checkout.root
        self._files: list[str] = []
        self._later_bases = [*_bases(checkout.common_dir), "HEAD"]
        self._child = self._ask()

    def files(self) -> list[str]:
        while child := self._child:
            self._child = None
            if (output := child.output(_PATIENCE)) is None:
                self._child = self._ask()
            else:
                self._files = os.fsdecode(output).split("\0")[:-1][:_MOST_FILES]
        return self._files

    def close(self) -> None:
        """Stop git, if its answer was not needed after all."""
        if self._child:
            self._child.output(0)
            self._child = None

    def _ask(self) -> Child | None:
        if not self._later_bases:
            return None
        # Unlike `git diff`, this never locks the index to refresh it.
        diff = ["diff-index", "--name-only", "-z", "--ignore-submodules", "--merge-base"]
        return Child(["git", "-C", self._root, *diff, self._later_bases.pop(0), "--"])


def _bases(common_dir: str) -> tuple[str, ...]:
    """Return the refs that may be the default branch. Reading the files spares a git process."""
    if os.path.isdir(os.path.join(common_dir, "reftable")):
        return ("refs/remotes/origin/HEAD", *_USUAL_BASES)
    if read_line(os.path.join(common_dir, "refs/remotes/origin/HEAD")):
        return ("refs/remotes/origin/HEAD",)
    packed = read_bytes(os.path.join(common_dir, "packed-refs")) or b""
    for ref in _USUAL_BASES:
        if os.path.exists(os.path.join(common_dir, ref)) or f" {ref}\n".encode() in packed:
            return (ref,)
    return ()

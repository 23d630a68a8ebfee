"""Tells this repository's pages from those of another that shares its memory.

A page or a note names its repository by a *mark*, such as `api root=3f9c2ab1d4e5 origin=81d07e4b`:
a name, the first commit, and a digest of the address. A shallow clone knows no first commit.
"""

import os

from kbgit.base import local_files
from kbgit.base.code_files import split_ref
from kbgit.base.files import read_line, short_name
from kbgit.base.paths import Checkout, Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# The property that lists the marks.
REPOSITORY = "code_repository"


class Mark:
    __slots__ = ("name", "origin", "root")

    def __init__(self, text: str) -> None:
        name, *pairs = text.split() or [""]
        fields = dict(pair.partition("=")[::2] for pair in pairs)
        self.name = name
        self.root = fields.get("root", "")
        self.origin = fields.get("origin", "")

    def is_same(self, other: "Mark") -> bool:
        """Return True if both name one repository, or a repository and its fork."""
        if self.origin and self.origin == other.origin:
            return True
        if self.root and other.root:
            return self.root == other.root
        return self.name.casefold() == other.name.casefold()


def differ(first: "Sequence[str]", second: "Sequence[str]") -> bool:
    """Return True if both lists have marks, and no repository is in both."""
    pairs = [(Mark(one), Mark(other)) for one in first for other in second]
    return bool(pairs) and not any(one.is_same(other) for one, other in pairs)


def names(marks: "Iterable[str]") -> str:
    return " and ".join(dict.fromkeys([Mark(text).name[:60] for text in marks]))


def own_marks_file(places: Places, checkout: Checkout) -> str:
    return places.in_state(local_files.REPOSITORIES, short_name(checkout.common_dir))


def own_marks(places: Places, checkout: Checkout) -> list[str]:
    """Return the marks that this clone is known by, the present one first."""
    return read_line(own_marks_file(places, checkout)).splitlines()[1:]


def own_refs(root: str, marks: "Sequence[str]", refs: "Sequence[str]") -> "Sequence[str]":
    """Return the refs that are this repository's, of a page that is not wholly another's.

    A merge can join two repositories' pages. What this one lacks is then the other's.
    """
    if len(marks) < 2 or not differ(marks[:1], marks[1:]):
        return refs
    return [ref for ref in refs if os.path.lexists(os.path.join(root, split_ref(ref)[0]))]

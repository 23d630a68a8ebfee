"""What compiling needs to know about the vault and the code, beyond a snapshot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kbgit.wiki.page import Page


@dataclass(frozen=True)
class Lookups:
    # The pages that cite some evidence, then those nearest to a text, best first.
    related: Callable[[str, int, Sequence[str]], Sequence[str]]
    citing: Callable[[str], Sequence[str]]  # the pages that link to a note
    hand_edited: Callable[[str], bool]  # whether a person ever changed the page
    has_code: Callable[[str], bool]  # whether the project or the session has that path
    is_elsewhere: Callable[[Page], bool]  # whether a page is another repository's than the note

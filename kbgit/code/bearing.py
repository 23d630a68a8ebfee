"""Tells whether a change to a ref's code bears on what the page says.

It is asked only of refs that kb chose, which are often far wider than the claim. Most changes to
such code leave the page true. In a long file, even the loss of a word that the page uses says
little: it has usually moved, and if it has left the project, the page is contradicted anyway.
"""

import re
from collections import Counter
from collections.abc import Iterator

from kbgit.code.diffs import lines_of
from kbgit.code.findings import Claim
from kbgit.code.names.definitions import COMMENT
from kbgit.code.syntax.languages import language_of
from kbgit.code.trees import Tree
from kbgit.wiki.refs import Ref

# Code as short as this does one thing, so a page that rests on it rests on each of its lines.
_SHORT_LINES = 20
# To this little code, a new line cannot be added without changing what it does.
_TINY_LINES = 5
# The share of a symbol's lines after whose loss it is other code.
_REWRITTEN = 0.75
_WORD = re.compile(r"\w+")
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]")
# A string with a space in it is a message, and one before a colon is a key.
_VALUE = re.compile(
    r"""( "[^\s"']*"(?!:) | '[^\s"']*'(?!:) | (?<=:\s)[a-z][\w./-]*$
        | \b(?:\d[\w.]*|(?i:true|false))\b )""",
    re.VERBOSE,
)


def bears_on_page(tree: Tree, claim: Claim, place: Ref) -> bool:
    """Return False if the claim's code, now at `place`, changed in a way that seldom matters."""
    if claim.keywords is None:
        return True
    if not tree.blob(place.path):
        return False  # A folder's files change all the time.
    new = _code_lines(place, tree.read(place.path))
    old_file = tree.repository.read(claim.comparable[-1].blob)
    if old_file is None:  # It was never committed, or only on a branch that this clone lacks.
        return len(new) <= _SHORT_LINES
    old = _code_lines(claim.ref, old_file)
    lost = list((Counter(old) - Counter(new)).elements())
    if len(old) <= _TINY_LINES or (lost and len(old) <= _SHORT_LINES):
        return True
    # A new parameter alters the line with the symbol's own name, and nothing that a page says.
    named = set(claim.keywords) - _words([claim.ref.symbol])
    lost_words = named & (_words(old) - _words(new))
    changed = _changed_values(lost, set(new) - set(old))
    if any(key in named or value in lost_words for key, value in changed):
        return True
    lost_names = filter(_IDENTIFIER.search, lost_words)
    return bool(claim.ref.symbol) and (any(lost_names) or len(lost) >= _REWRITTEN * len(old))


def _changed_values(lost: list[str], added: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the word before each value that changed in a line, and the value as it was."""
    successors: dict[tuple[str, ...], list[str]] = {}
    for line in added:
        successors.setdefault(tuple(_VALUE.split(line)[::2]), []).append(line)
    for line in lost:
        parts = _VALUE.split(line)  # Values and the text between them, in turns.
        alike = successors.get(tuple(parts[::2]), [])
        # Among many lines of one shape, as in a test, there is no telling which became which.
        if len(alike) == 1:
            for before, was, now in zip(
                parts[::2], parts[1::2], _VALUE.findall(alike[0]), strict=False
            ):
                if was != now:
                    yield "".join(_WORD.findall(before)[-1:]), was.strip("\"'")


def _code_lines(ref: Ref, data: bytes | None) -> list[str]:
    """Return the ref's lines without their indentation, less comments and lone brackets."""
    lines = [line.strip() for line in lines_of(ref, data) if line.strip(" \t()[]{},;")]
    if not language_of(ref.path):
        return lines
    return [line for line in lines if not COMMENT.match(line)]


def _words(lines: list[str]) -> set[str]:
    return set(_WORD.findall(" ".join(lines)))

"""Tells whether a change to a ref's code bears on what the page says.

It is asked only of refs that kb chose, which are often far wider than the claim. Whenever it
cannot tell, the change bears.
"""

import re
from collections import Counter
from collections.abc import Collection

from kbgit.code.diffs import lines_of
from kbgit.code.findings import Claim
from kbgit.code.syntax.symbols import parse, text_of
from kbgit.code.trees import Tree
from kbgit.wiki.keywords import Keywords
from kbgit.wiki.refs import Ref

# Code as short as this does one thing, so a page that rests on it rests on all of it.
_SHORT_LINES = 25
_WORD = re.compile(r"\w+")


def bears_on_page(tree: Tree, claim: Claim, place: Ref) -> bool:
    """Return False if the claim's code, now at `place`, changed only away from the page's words."""
    keywords = claim.keywords
    if keywords is None or not tree.blob(place.path):
        return True
    old_file, new_file = tree.repository.read(claim.comparable[-1].blob), tree.read(place.path)
    old, new = _code_lines(claim.ref, old_file), _code_lines(place, new_file)
    lost = list((Counter(old) - Counter(new)).elements())
    if len(old) <= _SHORT_LINES or 2 * len(lost) >= len(old):
        return True
    names = set(keywords.names)
    if claim.ref.symbol and not _words(old) & names - _words([claim.ref.symbol]):
        return True  # The page is about this symbol, and nothing says about which part.
    if not names.isdisjoint(_words(lost)):
        return True
    if _short_definitions(claim.ref.path, old_file, names) - _short_definitions(
        place.path, new_file, names
    ):
        return True
    return _touches_subject(keywords, old, new, lost)


def _touches_subject(keywords: Keywords, old: list[str], new: list[str], lost: list[str]) -> bool:
    """Return True if code that the title speaks of went, or code that the page denies came."""
    # Stemming opens SQLite, which most checks can do without.
    from kbgit.wiki.stems import stems

    subject, denied = set(stems(keywords.title)), set(stems(keywords.denied))
    before, after = set(stems(" ".join(old))), set(stems(" ".join(new)))
    if subject & (before - after) or denied & (after - before):
        return True
    return any(len(subject.intersection(stems(line))) > 1 for line in lost)


def _short_definitions(path: str, data: bytes | None, names: Collection[str]) -> set[str]:
    """Return the text of each short definition of these names, whose body may not repeat them."""
    source = parse(path, data or b"")
    return {
        " ".join(text_of(each.node).split())
        for each in (source.definitions if source else ())
        if each.name.rpartition(".")[2] in names and each.lines[1] - each.lines[0] < _SHORT_LINES
    }


def _code_lines(ref: Ref, data: bytes | None) -> list[str]:
    """Return the ref's lines without their indentation, less those that have only brackets."""
    return [line.strip() for line in lines_of(ref, data) if line.strip(" \t()[]{},;")]


def _words(lines: list[str]) -> set[str]:
    return set(_WORD.findall(" ".join(lines)))

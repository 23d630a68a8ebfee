"""Tells whether a change to a ref's code bears on what the page says.

It is asked only of refs that kb chose, which are often far wider than the claim. Most changes to
such code leave the page true, so this looks for one that takes away something that the page says.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from kbgit.code.diffs import lines_of
from kbgit.code.findings import Claim
from kbgit.code.names.definitions import COMMENT
from kbgit.code.syntax.languages import language_of
from kbgit.code.syntax.symbols import parse, text_of
from kbgit.code.trees import Tree
from kbgit.wiki.keywords import Keywords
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
_STRING_VALUE = re.compile(r"""(["'])[^\s"']*\1(?!:)|(?<=: )[a-z][\w./-]*$""")
_NUMBER_OR_TRUTH = re.compile(r"(?i)\b(?:\d[\w.]*|true|false)\b")


def bears_on_page(tree: Tree, claim: Claim, place: Ref) -> bool:
    """Return False if the claim's code, now at `place`, changed only away from the page's words."""
    keywords = claim.keywords
    if keywords is None or not tree.blob(place.path):
        return True
    old_file, new_file = tree.repository.read(claim.comparable[-1].blob), tree.read(place.path)
    old, new = _code_lines(claim.ref, old_file), _code_lines(place, new_file)
    lost = list((Counter(old) - Counter(new)).elements())
    if len(old) <= _TINY_LINES or (lost and len(old) <= _SHORT_LINES):
        return True
    # A new parameter alters the line with the symbol's own name, and nothing that a page says.
    parts = set(keywords.names) - _words([claim.ref.symbol])
    revalued = _revalued(lost, set(new) - set(old))
    had, has = parts & _words(old), parts & _words(new)
    if had - has or parts & _words(revalued):
        return True
    if _touches_subject(keywords, old, new, revalued):
        return True
    if any(map(_IDENTIFIER.search, has - had)):
        return False  # The code has gained what the page names, so this is the work that it tells.
    if claim.ref.symbol and len(lost) >= _REWRITTEN * len(old):
        return True
    defining = _short_definitions(claim.ref.path, old_file, parts)
    pointed_at = {*_only_lines_with(parts, old), *defining}
    return bool(pointed_at & (set(old) - set(new)))


def _revalued(lost: list[str], added: set[str]) -> list[str]:
    """Return the lost lines that are still there with another value, less their strings."""

    def shape(line: str) -> str:
        return _NUMBER_OR_TRUTH.sub("", _STRING_VALUE.sub("", line))

    shapes = set(map(shape, added))
    return [_STRING_VALUE.sub("", line) for line in lost if shape(line) in shapes]


def _only_lines_with(names: set[str], lines: list[str]) -> Iterator[str]:
    """Yield each line that alone has one of the identifiers. An edit by a common one is nothing."""
    counts = Counter(word for line in lines for word in _words([line]))
    rare = {name for name in names if counts[name] == 1 and _IDENTIFIER.search(name)}
    return (line for line in lines if rare & _words([line]))


def _touches_subject(
    keywords: Keywords, old: list[str], new: list[str], revalued: list[str]
) -> bool:
    """Return True if code that the title speaks of went, or code that the page denies came."""
    # Stemming opens SQLite, which most checks can do without.
    from kbgit.wiki.stems import stems

    subject, denied = set(stems(keywords.title)), set(stems(keywords.denied))
    before, after = set(stems(" ".join(old))), set(stems(" ".join(new)))
    # A title's words are in much code by chance, so they stand in only for names.
    names_no_part = _words(old).isdisjoint(keywords.names)
    if denied & (after - before) or (names_no_part and subject & (before - after)):
        return True
    return any(len(subject.intersection(stems(line))) > 1 for line in revalued)


def _short_definitions(path: str, data: bytes | None, names: Collection[str]) -> Iterator[str]:
    """Yield the lines of each short definition of these names, whose body may not repeat them."""
    source = parse(path, data or b"")
    for each in source.definitions if source else ():
        name = each.name.rpartition(".")[2]
        is_common_variable = each.kind == "variable" and not _IDENTIFIER.search(name)
        is_short = each.lines[1] - each.lines[0] < _SHORT_LINES
        if name in names and is_short and not is_common_variable:
            yield from map(str.strip, text_of(each.node).split("\n"))


def _code_lines(ref: Ref, data: bytes | None) -> list[str]:
    """Return the ref's lines without their indentation, less comments and lone brackets."""
    lines = [line.strip() for line in lines_of(ref, data) if line.strip(" \t()[]{},;")]
    if not language_of(ref.path):
        return lines
    return [line for line in lines if not COMMENT.match(line)]


def _words(lines: list[str]) -> set[str]:
    return set(_WORD.findall(" ".join(lines)))

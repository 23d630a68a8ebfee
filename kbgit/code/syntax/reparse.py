"""Parses another version of a parsed file, reading only what lies between the changes."""

from bisect import bisect_left
from collections.abc import Callable

from kbgit.code.syntax.languages import parser_for
from kbgit.code.syntax.symbols import Source, is_source, plain_text


def reparse(source: Source, data: bytes) -> Source | None:
    """Return `data` parsed as an edit of `source`, or None if it is not source code.

    The result is what `parse` gives, except that it may recover from a syntax error differently.
    """
    old, new = source.data, plain_text(data)
    if not is_source(new):
        return None
    shared = min(len(old), len(new))
    start = _longest(shared, lambda size: old[:size] == new[:size])
    tail = _longest(shared - start, lambda size: old.endswith(new[len(new) - size :]))
    # An edit must not cut a character in two.
    while start and old[start - 1] > 127:
        start -= 1
    while tail and old[-tail] > 127:
        tail -= 1
    old_end, new_end = len(old) - tail, len(new) - tail
    tree = source.tree.copy()
    tree.edit(
        start, old_end, new_end, _point(old, start), _point(old, old_end), _point(new, new_end)
    )
    return Source(source.language, new, parser_for(source.language).parse(new, tree))


def _longest(most: int, holds: Callable[[int], bool]) -> int:
    """Return the largest size, up to `most`, for which `holds` is true."""
    return bisect_left(range(1, most + 1), True, key=lambda size: not holds(size))


def _point(data: bytes, offset: int) -> tuple[int, int]:
    """Return the row and the column of a byte offset."""
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1

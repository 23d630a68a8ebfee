"""The properties that say when a page matters: in which files, for which commands and errors."""

import os
from collections.abc import Sequence

from dulwich.ignore import IgnoreFilter

TRIGGERS = ("applies_to", "commands", "errors")


def applies_to_path(patterns: Sequence[str], path: str) -> bool:
    """Whether these `.gitignore` patterns cover a file or folder, which need not exist."""
    lines = [os.fsencode(pattern.removeprefix("./")) for pattern in patterns]
    matcher = IgnoreFilter(lines)
    parts = os.fsencode(path).split(b"/")
    # The pattern that matches the longest part of the path decides, so `!` can make an exception.
    for depth in range(len(parts), 0, -1):
        name = b"/".join(parts[:depth])
        for spelling in (name, name + b"/"):
            if (is_covered := matcher.is_ignored(spelling)) is not None:
                return is_covered
    return False


def applies_within(patterns: Sequence[str], folder: str) -> bool:
    """Whether one of the patterns names a place inside `folder`."""
    return any(p.removeprefix("./").removeprefix("/").startswith(f"{folder}/") for p in patterns)


def same_scope(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two pages with these `applies_to` patterns speak of the same places.

    Two pages with none do. A page with some is an exception to a page with none, and so is a page
    for a subfolder to one for its parent. Lists of several places need only have one in common.
    """
    if not one or not other:
        return not one and not other
    return not _places(one).isdisjoint(_places(other))


def _places(patterns: Sequence[str]) -> set[str]:
    """Return the patterns in one spelling: `src/`, `/src`, `./src/**` and `src/**/*` are `src`."""
    places = set()
    for pattern in patterns:
        if not pattern.startswith("!"):
            place = pattern.removeprefix("./").removeprefix("**/").strip("/")
            places.add(place.removesuffix("/*").removesuffix("/**"))
    return places

"""The properties that say when a page matters: in which files, for which commands and errors."""

from collections.abc import Sequence

from kbgit.base.globs import covers
from kbgit.base.repositories import differ
from kbgit.wiki.page import Page

TRIGGERS = ("applies_to", "commands", "errors")


def applies_to_path(patterns: Sequence[str], path: str) -> bool:
    """Whether these `.gitignore` patterns cover a file or folder, which need not exist."""
    return covers(patterns, path)


def applies_within(patterns: Sequence[str], folder: str) -> bool:
    """Whether one of the patterns names a place inside `folder`."""
    return any(p.removeprefix("./").removeprefix("/").startswith(f"{folder}/") for p in patterns)


def share_scope(one: Page, other: Page) -> bool:
    """Whether two pages speak of the same places of the same repository."""
    is_one_repository = not differ(one.repositories, other.repositories)
    return is_one_repository and same_scope(one.applies_to, other.applies_to)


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

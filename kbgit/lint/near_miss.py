"""Finds the page that a dead link was meant for."""

import difflib
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from kbgit.wiki.links import fold
from kbgit.wiki.page import Page, page_name
from kbgit.wiki.snapshot import Snapshot

_SEPARATORS = re.compile(r"[\s_.:,?!'’-]+")
_NUMBERS = re.compile(r"\d+")
# In a shorter name, one letter more or less is as likely to make another word.
_SHORTEST_MISSPELLING = 7
_MOST_COMPARED = 100


class Guess(NamedTuple):
    path: str
    is_certain: bool
    is_other_name: bool = False  # the link used a title or an alias, which should stay on show


def _plain(name: str) -> str:
    return _SEPARATORS.sub(" ", fold(name)).strip()


def _buckets(name: str) -> list[tuple[str, ...]]:
    """Return the keys under which to look for names that are one typo from `name`.

    Such names share their start or their end, and their numbers: `v1` is no typo for `v2`.
    """
    numbers = _NUMBERS.findall(name)
    return [("start", name[:3], *numbers), ("end", name[-3:], *numbers)]


def _is_one_typo(first: str, second: str) -> bool:
    """Return True if a letter was added or dropped, or two were swapped.

    A changed letter does not count, because it turns "rest" into "rust".
    """
    short, long = sorted((first, second), key=len)
    at = 0  # where they first differ
    while at < len(short) and short[at] == long[at]:
        at += 1
    if len(short) != len(long):
        return short == long[:at] + long[at + 1 :]
    return short == long[:at] + long[at : at + 2][::-1] + long[at + 2 :]


class NearMisses:
    """Guesses at dead links. Its tables are built on first use, so a sound vault needs none."""

    def __init__(self, snapshot: Snapshot, pages: Iterable[Page]) -> None:
        self._snapshot = snapshot
        self._pages = pages
        self._guesses: dict[str, Guess | None] = {}

    def guess(self, target: str) -> Guess | None:
        """Return the page that a link to `target` probably meant, if there is one."""
        if target not in self._guesses:
            self._guesses[target] = self._guess(target)
        return self._guesses[target]

    def _guess(self, target: str) -> Guess | None:
        name = _plain(page_name(target))
        if not name:
            return None
        if paths := self._other_names.get(_plain(target)):
            return Guess(min(paths), len(paths) == 1, is_other_name=True)
        if paths := self._file_names.get(name):
            # `[[docs/README]]` may well mean another README than the one that is here.
            is_bare = "/" not in target
            return Guess(min(paths), len(paths) == 1 and is_bare, is_other_name=is_bare)
        return self._guess_misspelled(name, has_folder="/" in target)

    def _guess_misspelled(self, name: str, has_folder: bool) -> Guess | None:
        """Return a file whose name is one typo from `name`, or else one that is merely close."""
        near: set[str] = set()
        saw_all = True
        for key in _buckets(name):
            bucket = self._similar.get(key, [])
            near.update(bucket[:_MOST_COMPARED])
            saw_all = saw_all and len(bucket) <= _MOST_COMPARED
        paths: list[str] = []
        for other in sorted(near):
            if _is_one_typo(name, other):
                paths += sorted(self._file_names[other])
        if paths:
            is_only_match = len(paths) == 1 and saw_all
            is_long = len(name) >= _SHORTEST_MISSPELLING
            return Guess(paths[0], is_only_match and is_long and not has_folder)
        if close := difflib.get_close_matches(name, sorted(near), n=1, cutoff=0.8):
            return Guess(min(self._file_names[close[0]]), is_certain=False)
        return None

    @cached_property
    def _other_names(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for page in self._pages:
            for name in (page.title, *page.aliases):
                names.setdefault(_plain(name), set()).add(page.path)
        return names

    @cached_property
    def _file_names(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for path in self._snapshot.paths:
            if not path.startswith((".", "prompts/")):
                names.setdefault(_plain(page_name(path)), set()).add(path)
        return names

    @cached_property
    def _similar(self) -> dict[tuple[str, ...], list[str]]:
        similar: dict[tuple[str, ...], list[str]] = {}
        for name in sorted(self._file_names):
            for key in _buckets(name):
                similar.setdefault(key, []).append(name)
        return similar

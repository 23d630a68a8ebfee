"""Resolves links to files by Obsidian's rules."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable

from kbgit.wiki.page import Page

_PUNCTUATION = re.compile(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\\s]+""")


def fold(text: str) -> str:
    """Return the form in which names are compared: in lower case, with accents composed."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).lower()


class Resolver:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(fold(path.rpartition("/")[2]), []).append(path)

    def resolve(self, target: str, source: str) -> str | None:
        """Return the file that `target` names when it is written in `source`."""
        found = self.candidates(target, source)
        return found[0] if found else None

    def candidates(self, target: str, source: str) -> list[str]:
        """Return every file that `target` could name, best first. An exact path has no rivals."""
        if not target:
            return [source]
        wanted = fold(target)
        found = self._matches(wanted, source) or self._matches(wanted + ".md", source)
        return found or self._as_on_github(wanted, source)

    def shortest_target(self, path: str, source: str) -> str:
        """Return what to write in `source` to link to `path` and nothing else."""
        name = path.rpartition("/")[2].removesuffix(".md")
        return name if self.candidates(name, source) == [path] else path.removesuffix(".md")

    def _matches(self, wanted: str, source: str) -> list[str]:
        name = wanted.rpartition("/")[2]
        named = self._by_name.get(name, []) if "." in name else []
        if not named or (name == wanted and len(named) == 1):
            return list(named)
        return _by_path(named, wanted, source)

    def _as_on_github(self, wanted: str, source: str) -> list[str]:
        """Return the file at a relative path that has a query, a detour or no extension."""
        beside = _beside(wanted.partition("?")[0], source)
        named = self._by_name.get(beside.rpartition("/")[2], [])
        return [path for path in named if fold(path) == beside]


def _beside(wanted: str, source: str) -> str:
    """Return the path that `wanted` names from the folder of `source`. `..` stops at the root."""
    folder = fold(posixpath.dirname(source))
    return posixpath.normpath(posixpath.join("/", folder, wanted)).lstrip("/")


def _by_path(named: list[str], wanted: str, source: str) -> list[str]:
    """Choose among files of one name: by relative path, exact path, or else the path's ending."""
    folder = fold(posixpath.dirname(source))
    beside = _beside(wanted, source)
    if wanted.startswith(("./", "../")):
        return [path for path in named if fold(path) == beside]
    exact = [path for path in named if fold(path) == wanted.lstrip("/")]
    if exact or wanted.startswith("/"):
        return exact

    def distance(path: str) -> tuple[bool, bool, int, str]:
        is_beside, is_below = fold(path) == beside, fold(path).startswith(folder + "/")
        return not is_beside, not is_below, len(path), path

    return sorted((path for path in named if fold(path).endswith("/" + wanted)), key=distance)


def heading_key(heading: str) -> str:
    return _PUNCTUATION.sub(" ", fold(heading)).strip()


def find_section(page: Page, heading: str) -> int | None:
    """Return the index in `page.sections` that `heading` names; `A#B` is B below A."""
    wanted = [heading_key(part) for part in heading.split("#") if part.strip()]
    level = 0
    for index, section in enumerate(page.sections):
        if wanted and section.level > level and heading_key(section.heading) == wanted[0]:
            level = section.level
            wanted.pop(0)
            if not wanted:
                return index
    return None

"""Matches paths against `capture.exclude`."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from dulwich.ignore import IgnoreFilter

EXCLUDED = "`capture.exclude` keeps it out"

_PATH = re.compile(r"[\w.~/\\@+-]++")


class Exclusions:
    """Paths that match the user's patterns, which are read as in `.gitignore`."""

    def __init__(self, patterns: Sequence[str], roots: Sequence[str]) -> None:
        self._roots = sorted((root for root in roots if root), key=len, reverse=True)
        self._patterns = [os.path.expanduser(pattern) for pattern in patterns]
        self._inside = _filter(pattern.removeprefix("./") for pattern in self._patterns)
        # `/a/b` can be anchored at the project, as in git, or be a folder of this machine.
        self._anywhere = _filter(pattern for pattern in self._patterns if os.path.isabs(pattern))

    def also_in(self, root: str) -> "Exclusions":
        """Return the same patterns, anchored at another repository too."""
        return Exclusions(self._patterns, [*self._roots, root])

    def covers(self, path: str, cwd: str = "") -> bool:
        """Return whether `path`, which is absolute or relative to `cwd`, is excluded."""
        if not self._patterns:
            return False
        full = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
        root = next((r for r in self._roots if (full + os.sep).startswith(r + os.sep)), "")
        return _matches(self._inside, full[len(root) :]) or _matches(self._anywhere, full)

    def covers_file(self, file: Path) -> bool:
        """Return whether a file is excluded under this name, or under the one that it links to."""
        return self.covers(os.path.abspath(file)) or self.covers(os.path.realpath(file))

    def are_named_in(self, text: str, cwd: str) -> bool:
        if not self._patterns:
            return False
        words = {word.rstrip(".").lstrip("@") for word in _PATH.findall(text) if len(word) < 1000}
        folders = {cwd, *self._roots}
        # A word with no dot or slash is more likely a word than a path.
        paths = (word for word in words if "." in word or "/" in word)
        return any(self.covers(path, folder) for path in paths for folder in folders)


def _filter(patterns: Iterable[str]) -> IgnoreFilter:
    return IgnoreFilter([os.fsencode(pattern) for pattern in patterns])


def _matches(patterns: IgnoreFilter, path: str) -> bool:
    """Whether `path`, taken as a file or as a folder, or any folder above it is matched."""
    parts = [part for part in path.encode("utf-8", "replace").split(os.sep.encode()) if part][:64]
    names = [b"/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    return any(patterns.is_ignored(name) or patterns.is_ignored(name + b"/") for name in names)

"""What a hook can know of the names that a page quotes: without git and without a parser.

For each name, the full check leaves a file and a few bytes of it that show the name to exist, or
that did until it went, or that will once a branch is merged. A hook only looks whether they are
there.
"""

import marshal
import os

from kbgit.base import local_files
from kbgit.base.code_files import locate, read_code
from kbgit.base.files import read_cache
from kbgit.base.paths import Places

# The name, the file, the bytes, whether the full check missed them too, and the line to give in
# place of the page while the file lacks them. With no such line, the page is only labelled.
Row = tuple[str, str, bytes, bool, str]


class NameChecker:
    """Reads each of the project's files at most once."""

    def __init__(self, places: Places, root: str) -> None:
        self._places = places
        self._root = root
        self._rows: dict[str, bytes] | None = None
        self._contents: dict[str, bytes] = {}

    def check(self, page: str) -> tuple[list[str], list[str]]:
        """Return the lines that contradict the page, and the other states that its names give."""
        if self._rows is None:
            stored = read_cache(self._places.in_cache(local_files.NAME_VERDICTS))
            self._rows = stored if isinstance(stored, dict) else {}
        if page not in self._rows:
            return [], []
        lines, states = [], []
        rows: list[Row] = marshal.loads(self._rows[page])
        for name, path, text, was_missing, line in rows:
            if self.holds(path, text) or not self._is_quoted(name, page):
                continue
            if line:
                lines.append(line)
            if not was_missing:
                states.append("changed")
            elif not line:
                states.append("unmerged")
        return lines, states

    def holds(self, path: str, text: bytes) -> bool:
        """Return whether the file has this text or, given none, whether the path exists."""
        if not text:
            return os.path.lexists(locate(self._root, path))
        if path not in self._contents:
            self._contents[path] = read_code(self._root, path) or b""
        return text in self._contents[path]

    def _is_quoted(self, name: str, page: str) -> bool:
        """Return False if the name has been edited out of the page since the full check."""
        text = (read_code(self._places.vault, page) or b"").replace(b"\0", b"")
        last_word = name.rpartition(".")[2].rpartition(" ")[2]
        return b"`" in text and last_word.strip("\"'").encode() in text

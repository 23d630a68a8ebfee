"""Flat, portable file names for imported files. A name that can stay as it is does."""

import itertools
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator

from kbgit.features.importing.formats.entry import Entry
from kbgit.wiki.links import fold
from kbgit.wiki.names import is_reserved

_UNSAFE = re.compile(r'[\[\]#^|\\/:*?"<>`\x00-\x1f\x7f\u200b-\u200f\u202a-\u202e\ud800-\udfff]+')
_MOST_BYTES = 160


class Names:
    """Names are unique across the vault's folders, so that no link changes its meaning."""

    def __init__(self, paths: Iterable[str], root_name: str) -> None:
        self._taken = {fold(posixpath.basename(p)) for p in paths if not p.startswith(".")}
        self._root_name = root_name

    def claim(self, entry: Entry) -> str:
        choices = self._choices(entry)
        name = next(n for n in choices if not (fold(n) in self._taken or is_reserved(n)))
        self._taken.add(fold(name))
        return name

    def _choices(self, entry: Entry) -> Iterator[str]:
        folder, file = posixpath.split(entry.path)
        stem, extension = posixpath.splitext(file)
        extension = _UNSAFE.sub("", extension)[:20].rstrip(". ")
        if entry.is_note:
            extension = ".md"
        qualified = _portable(f"{posixpath.basename(folder) or self._root_name} {stem}")
        yield _portable(stem) + extension
        yield qualified + extension
        for number in itertools.count(2):
            yield f"{qualified.replace('.', ' ')} {number}{extension}"


def _portable(stem: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(_UNSAFE.sub(" ", stem).split()))
    return name.encode()[:_MOST_BYTES].decode(errors="ignore").strip(". ") or "untitled"

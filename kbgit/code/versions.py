"""What the code behind a ref is, in a tree or in one blob."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kbgit.base.code_files import unix_lines
from kbgit.code.syntax.fingerprints import digest, fingerprint
from kbgit.code.syntax.languages import language_of
from kbgit.code.syntax.reparse import reparse
from kbgit.code.syntax.symbols import Definition, Source, parse
from kbgit.code.trees import Tree
from kbgit.wiki.refs import ABSENT, Anchor, Ref, dotted

# A larger folder compares by content, since each of its files would have to be parsed.
_MAX_PARSED_FILES = 200
_SOURCES_KEPT = 32

# (blob, extension, symbol) -> (code, untyped, line), or None if the blob lacks the symbol.
Prints = dict[tuple[str, str, str], tuple[str, str, int] | None]


@dataclass(frozen=True)
class Version:
    blob: str
    code: str
    untyped: str
    line: int = 1


def code_of(version: Version | None) -> str:
    return version.code if version else ABSENT


class Versions:
    """Fingerprints each blob once. `prints` may come from a cache, and grows."""

    def __init__(self, prints: Prints | None = None) -> None:
        self.prints: Prints = {} if prints is None else prints
        self._sources: dict[tuple[str, str], Source | None] = {}
        self._names: dict[tuple[str, str], tuple[str, ...]] = {}
        # Apart from `_sources`: only a file that was parsed whole is ever fingerprinted.
        self._anchored: tuple[tuple[str, str], Source | None] = ("", ""), None

    def of(self, ref: Ref, tree: Tree) -> Version | None:
        return next(iter(self.views(ref, tree)), None)

    def views(self, ref: Ref, tree: Tree) -> list[Version]:
        """Usually one. A folder has a second without its untracked files, which may be litter."""
        if blob := tree.blob(ref.path):
            found = self.in_blob(ref, blob, lambda: tree.read(ref.path))
            return [found] if found else []
        files = tree.files_under(ref.path)
        meant = [path for path in files if path not in tree.untracked or language_of(path)]
        listings = [files] if meant == files else [meant, files]
        return [self._of_folder(ref.path, listing, tree) for listing in listings if listing]

    def in_blob(self, ref: Ref, blob: str, read: Callable[[], bytes | None]) -> Version | None:
        key = _key(ref, blob)
        if key not in self.prints:
            data = read()
            if data is None:
                return Version(blob, blob, blob)
            self.prints[key] = self._fingerprint(ref, blob, data)
        found = self.prints[key]
        return Version(blob, *found) if found else None

    def as_anchored(self, ref: Ref, anchor: Anchor, tree: Tree) -> Version | None:
        """The anchor's version, if the symbol has the very text that it had in the anchored blob.

        Most symbols in a changed file do, and to parse two files costs less than to hash them.
        """
        blob = tree.blob(ref.path)
        if not (ref.symbol and blob) or _key(ref, blob) in self.prints:
            return None
        now = self._parsed(ref.path, blob, lambda: tree.read(ref.path))
        if not now or now.root.has_error or not (found := now.find(ref.symbol)):
            return None
        if self._anchored[0] != (ref.path, anchor.blob):
            data = tree.repository.read(anchor.blob)
            self._anchored = (ref.path, anchor.blob), None if data is None else reparse(now, data)
        then = self._anchored[1]
        if not then or then.root.has_error or _texts(found) != _texts(then.find(ref.symbol)):
            return None
        return Version(blob, anchor.code, anchor.untyped, found[0].lines[0])

    def source(self, path: str, blob: str, data: bytes) -> Source | None:
        return self._parsed(path, blob, lambda: data)

    def names(self, path: str, blob: str, read: Callable[[], bytes | None]) -> tuple[str, ...]:
        """What the blob defines. Unlike its syntax tree, this is small enough to keep."""
        if (path, blob) not in self._names:
            source = self._parsed(path, blob, read)
            found = source.definitions if source else ()
            self._names[path, blob] = tuple(dict.fromkeys(each.name for each in found))
        return self._names[path, blob]

    def _parsed(self, path: str, blob: str, read: Callable[[], bytes | None]) -> Source | None:
        if (path, blob) not in self._sources:
            if (data := read()) is None:
                return None
            if len(self._sources) >= _SOURCES_KEPT:
                del self._sources[next(iter(self._sources))]
            self._sources[path, blob] = parse(path, data)
        return self._sources[path, blob]

    def _fingerprint(self, ref: Ref, blob: str, data: bytes) -> tuple[str, str, int] | None:
        source = self.source(ref.path, blob, data)
        if source and not ref.symbol:
            return *fingerprint(source.language, [source.root]), 1
        if source and (found := source.find(ref.symbol)):
            nodes = (node for definition in found for node in definition.extent)
            return *fingerprint(source.language, nodes), found[0].lines[0]
        # A syntax error can hide a symbol that is still there. The whole file stands in for it.
        name = dotted(ref.symbol).rpartition(".")[2].encode(errors="replace")
        if source and not (source.root.has_error and name in data):
            return None
        content = digest(unix_lines(data))
        return content, content, 1

    def _of_folder(self, folder: str, files: list[str], tree: Tree) -> Version:
        names = [path.removeprefix(f"{folder}/") for path in files]

        def listing(ids: Iterable[str]) -> str:
            return digest(os.fsencode("\0".join(map(" ".join, zip(ids, names, strict=True)))))

        blob = listing(map(tree.blob, files))
        if len(files) > _MAX_PARSED_FILES:
            return Version(blob, blob, blob)
        parts = [part for path in files if (part := self.of(Ref(path), tree))]
        return Version(blob, listing(p.code for p in parts), listing(p.untyped for p in parts))


def _key(ref: Ref, blob: str) -> tuple[str, str, str]:
    return blob, os.path.splitext(ref.path)[1], ref.symbol


def _texts(definitions: list[Definition]) -> list[tuple[int, bytes | None]]:
    """With its column, as indentation gives the later lines their meaning."""
    return [(node.start_point[1], node.text) for found in definitions for node in found.extent]

"""Fingerprints the code behind a ref, in a tree or in one blob."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from kbgit.base.code_files import unix_lines
from kbgit.code.syntax.documents import find_part, parts
from kbgit.code.syntax.fingerprints import digest, fingerprint
from kbgit.code.syntax.languages import is_later_language, language_of
from kbgit.code.syntax.reparse import reparse
from kbgit.code.syntax.symbols import Definition, Source, parse
from kbgit.code.trees import Tree
from kbgit.wiki.refs import ABSENT, Anchor, Ref, dotted

# A larger folder compares by content, since each of its files would have to be parsed.
_MAX_PARSED_FILES = 200
_SOURCES_KEPT = 32

# Plain tuples, so that they can be cached: the key that `_key` makes, and the fields of a `Version`
# after its blob. The value is None if the blob lacks the symbol.
Fingerprints = dict[tuple[str, str, str], tuple[str, str, int] | None]


@dataclass(frozen=True)
class Version:
    """What a ref's code is in one tree."""

    blob: str  # the id of the whole file, or a digest of a folder's files
    code: str  # the fingerprint, which ignores comments and layout
    untyped: str  # the fingerprint without type annotations
    line: int = 1  # where a symbol starts


def code_of(version: Version | None) -> str:
    """Return the version's fingerprint, or `ABSENT` for code that does not exist."""
    return version.code if version else ABSENT


class Versions:
    """Finds versions, and fingerprints each blob only once.

    `fingerprints` may come from a cache, and new ones are added to it.
    """

    def __init__(self, fingerprints: Fingerprints | None = None) -> None:
        self.fingerprints: Fingerprints = {} if fingerprints is None else fingerprints
        self._sources: dict[tuple[str, str], Source | None] = {}
        self._names: dict[tuple[str, str], tuple[str, ...]] = {}
        # Apart from `_sources`: only a file that was parsed whole is ever fingerprinted.
        self._last_anchored: dict[tuple[str, str], Source | None] = {}

    def of(self, ref: Ref, tree: Tree) -> Version | None:
        """Return the version of the ref's code in the tree, or None if it is not there."""
        found = self.all_of(ref, tree)
        return found[0] if found else None

    def all_of(self, ref: Ref, tree: Tree) -> list[Version]:
        """Return every version that the ref's code can be taken to have. Usually there is one.

        Untracked files that are not source code may be litter. A folder that holds some has a
        version without them, and then one with them.
        """
        if blob := tree.blob(ref.path):
            found = self.in_blob(ref, blob, lambda: tree.read(ref.path))
            return [found] if found else []
        files = tree.files_under(ref.path)
        without_litter = [path for path in files if path not in tree.untracked or language_of(path)]
        listings = [without_litter]
        if without_litter != files:
            listings.append(files)
        return [self._of_folder(ref.path, listing, tree) for listing in listings if listing]

    def in_blob(self, ref: Ref, blob: str, read: Callable[[], bytes | None]) -> Version | None:
        """Return the ref's version in one blob, or None if the blob lacks the symbol.

        `read` is called only for a new blob. One that cannot be read is its own fingerprint.
        """
        key = _key(ref, blob)
        if key not in self.fingerprints:
            data = read()
            if data is None:
                return Version(blob, blob, blob)
            self.fingerprints[key] = self._fingerprint(ref, blob, data)
        found = self.fingerprints[key]
        return Version(blob, *found) if found else None

    def as_anchored(self, ref: Ref, anchor: Anchor, tree: Tree) -> Version | None:
        """Return the anchor's version, if the symbol's text is just as in the anchored blob.

        This is a shortcut: it holds for most symbols in a changed file, and to parse two files
        costs less than to fingerprint them. None means that the caller must use `all_of`.
        """
        blob = tree.blob(ref.path)
        if not (ref.symbol and blob) or _key(ref, blob) in self.fingerprints:
            return None
        now = self._parsed(ref.path, blob, lambda: tree.read(ref.path))
        if not now or now.root.has_error:
            return None
        found = now.find(ref.symbol)
        if not found:
            return None
        then = self._parse_anchored(ref.path, anchor.blob, now, tree)
        if not then or then.root.has_error or _texts(found) != _texts(then.find(ref.symbol)):
            return None
        return Version(blob, anchor.code, anchor.untyped, found[0].lines[0])

    def _parse_anchored(self, path: str, blob: str, now: Source, tree: Tree) -> Source | None:
        """Parse an earlier blob of the file `now`. Claims come sorted, so one is enough to keep."""
        if (path, blob) not in self._last_anchored:
            data = tree.repository.read(blob)
            source = None if data is None else reparse(now, data)
            self._last_anchored = {(path, blob): source}
        return self._last_anchored[path, blob]

    def source(self, path: str, blob: str, data: bytes) -> Source | None:
        """Return the parsed file, or None if it is not source code that kb can parse."""
        return self._parsed(path, blob, lambda: data)

    def names(self, path: str, blob: str, read: Callable[[], bytes | None]) -> tuple[str, ...]:
        """Return the names that the blob defines, which are small enough to keep."""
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
        if ref.symbol and parts(ref.path, data) is not None:
            return _part_fingerprint(ref, data)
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
        found = [version for path in files if (version := self._in_folder(path, tree))]
        return Version(blob, listing(v.code for v in found), listing(v.untyped for v in found))

    def _in_folder(self, path: str, tree: Tree) -> Version | None:
        """Return a file's version as part of a folder, which a new grammar must not change."""
        if is_later_language(path) and (data := tree.read(path)) is not None:
            content = digest(unix_lines(data))
            return Version(tree.blob(path), content, content)
        return self.of(Ref(path), tree)


def _part_fingerprint(ref: Ref, data: bytes) -> tuple[str, str, int] | None:
    part = find_part(ref.path, data, ref.symbol)
    if part is None:
        return None
    content = digest(part.content.encode(errors="replace"))
    return content, content, part.lines[0]


def _key(ref: Ref, blob: str) -> tuple[str, str, str]:
    # A file with no extension, such as a Makefile, is known by its name.
    kind = os.path.splitext(ref.path)[1] or os.path.basename(ref.path)
    return blob, kind, ref.symbol


def _texts(definitions: list[Definition]) -> list[tuple[int, bytes | None]]:
    """Return each node's column and text. The column gives meaning to later lines' indentation."""
    return [(node.start_point[1], node.text) for found in definitions for node in found.extent]

"""Looks for a file, folder or symbol that is no longer where its ref says."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from kbgit.code.syntax.languages import family, language_of
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions, code_of
from kbgit.wiki.refs import Anchor, Ref, dotted

# Each candidate may have to be parsed.
_MAX_CANDIDATES = 200


class Moves:
    """Finds where code has moved to in one tree."""

    def __init__(self, tree: Tree, versions: Versions) -> None:
        self._tree = tree
        self._versions = versions
        self._changed_since = cache(tree.changed_since)
        self._renames_since = cache(tree.renames_since)
        self._read = cache(tree.read)

    def find(self, ref: Ref, anchors: Sequence[Anchor], commit: str) -> Ref | None:
        """Return where the ref's code is now, or None if it cannot be found.

        `commit` is one that still had the code in place, or "" if no such commit is known.
        """
        if found := self._renamed(ref, commit) or self._identical_file(ref, anchors, commit):
            return found
        candidates = self._candidates(ref, commit)
        accepted = {anchor.code for anchor in anchors}
        for candidate in candidates:
            # Without the commit, a twin that was always there cannot be told from a move.
            is_plausible = commit or _same_name(ref, candidate)
            if is_plausible and code_of(self._versions.of(candidate, self._tree)) in accepted:
                return candidate
        if not commit:
            return None
        # Code that was both moved and edited can be known only by its name.
        return _only_namesake(ref, candidates)

    def _identical_file(self, ref: Ref, anchors: Sequence[Anchor], commit: str) -> Ref | None:
        """Return the ref in a new file with the anchored content, if its own file is gone."""
        if self._tree.blob(ref.path):
            return None
        blobs = {anchor.blob for anchor in anchors}
        for path in self._added_since(commit):
            if self._tree.blob(path) in blobs:
                return replace(ref, path=path)
        return None

    def _candidates(self, ref: Ref, commit: str) -> list[Ref]:
        if ref.symbol:
            return list(self._new_definitions(ref, self._changed_since(commit)))
        return _similar_paths(ref, self._added_since(commit))

    def _added_since(self, commit: str) -> list[str]:
        return [path for path, old_blob in self._changed_since(commit).items() if not old_blob]

    def _renamed(self, ref: Ref, commit: str) -> Ref | None:
        """Return where git's rename detection puts the ref, if the code is there."""
        if not commit or self._tree.blob(ref.path):
            return None
        renames = self._renames_since(commit)
        renamed: Ref | None
        if ref.path in renames:
            renamed = replace(ref, path=renames[ref.path])
        else:
            renamed = _renamed_folder(ref, renames)
        if renamed and self._versions.of(renamed, self._tree):
            return renamed
        return None

    def _new_definitions(self, ref: Ref, changed: dict[str, str]) -> Iterator[Ref]:
        """Yield the definitions of the symbol's name that are new in the `changed` files."""
        name = dotted(ref.symbol).rpartition(".")[2]
        for path in self._files_mentioning(name, _family(ref.path), changed)[:_MAX_CANDIDATES]:
            defined = self._versions.names(path, self._tree.blob(path), partial(self._read, path))
            if name in defined:
                matches = [name]
            else:
                matches = [symbol for symbol in defined if symbol.endswith(f".{name}")]
            for symbol in matches:
                if symbol not in self._names_then(path, changed[path]):
                    yield Ref(path, symbol)

    def _files_mentioning(self, name: str, language: str, paths: Iterable[str]) -> list[str]:
        if not language:
            return []
        word = name.encode(errors="replace")
        same_language = [path for path in paths if _family(path) == language]
        return [path for path in same_language if word in (self._read(path) or b"")]

    def _names_then(self, path: str, blob: str) -> tuple[str, ...]:
        """Return the names that an earlier blob of the file defined; none if the file is new."""
        if not blob:
            return ()
        return self._versions.names(path, blob, partial(self._tree.repository.read, blob))


def _renamed_folder(folder: Ref, renames: dict[str, str]) -> Ref | None:
    """Return the folder to which most of this one's files went under their own names."""
    destinations = []
    for old, new in renames.items():
        within = old.removeprefix(folder.path)
        if folder.holds(old) and new.endswith(within):
            destinations.append(new.removesuffix(within))
    if not destinations:
        return None
    return Ref(max(sorted(set(destinations)), key=destinations.count))


def _only_namesake(ref: Ref, candidates: list[Ref]) -> Ref | None:
    """Return the one candidate with the ref's name. Among several, the file's name decides."""
    namesakes = [candidate for candidate in candidates if _same_name(ref, candidate)]
    if len(namesakes) > 1:
        file_name = posixpath.basename(ref.path)
        namesakes = [found for found in namesakes if posixpath.basename(found.path) == file_name]
    return namesakes[0] if len(namesakes) == 1 else None


def _family(path: str) -> str:
    language = language_of(path)
    return family(language.name) if language else ""


def _same_name(ref: Ref, candidate: Ref) -> bool:
    if ref.symbol:
        return f".{candidate.symbol}".endswith(f".{dotted(ref.symbol)}")
    return posixpath.basename(ref.path) == posixpath.basename(candidate.path)


def _similar_paths(ref: Ref, added: list[str]) -> list[Ref]:
    """Return the added files with the ref's extension, those with its name first.

    A ref with no extension may have been a folder, so the added files' folders count too.
    """
    extension = posixpath.splitext(ref.path)[1]
    paths = [path for path in added if posixpath.splitext(path)[1] == extension]
    if not extension:
        folders: set[str] = set()
        for path in added:
            parts = path.split("/")
            folders.update("/".join(parts[:end]) for end in range(1, len(parts)))
        paths += sorted(folders)
    candidates = sorted(map(Ref, paths), key=lambda found: not _same_name(ref, found))
    return candidates[:_MAX_CANDIDATES]

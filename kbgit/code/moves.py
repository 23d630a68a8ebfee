"""Looks for a file, folder or symbol that is no longer where its ref says."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from kbgit.code.syntax.languages import family, language_of
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions, code_of
from kbgit.wiki.refs import Anchor, Ref, dotted

# Each candidate may have to be parsed.
_MAX_CANDIDATES = 200


class Moves:
    def __init__(self, tree: Tree, versions: Versions) -> None:
        self._tree = tree
        self._versions = versions
        self._changed_since = cache(tree.changed_since)
        self._renames_since = cache(tree.renames_since)
        self._read = cache(tree.read)

    def find(self, ref: Ref, anchors: Sequence[Anchor], commit: str) -> Ref | None:
        """Where the code is now. `commit` still had it in place; "" if no such commit is known."""
        changed = self._changed_since(commit)
        renamed = self._renamed(ref, commit) if commit else None
        if renamed and self._versions.of(renamed, self._tree):
            return renamed
        blobs = {anchor.blob for anchor in anchors}
        if not self._tree.blob(ref.path):
            for path, old in changed.items():
                if not old and self._tree.blob(path) in blobs:
                    return replace(ref, path=path)
        if ref.symbol:
            candidates = list(self._namesakes(ref, changed))
        else:
            candidates = _similar_paths(ref, [path for path, old in changed.items() if not old])
        accepted = {anchor.code for anchor in anchors}
        for candidate in candidates:
            # Without the commit, a twin that was always there cannot be told from a move.
            is_plausible = commit or _same_name(ref, candidate)
            if is_plausible and code_of(self._versions.of(candidate, self._tree)) in accepted:
                return candidate
        edited = [candidate for candidate in candidates if _same_name(ref, candidate)]
        if len(edited) > 1:
            name = posixpath.basename(ref.path)
            edited = [found for found in edited if posixpath.basename(found.path) == name]
        return edited[0] if commit and len(edited) == 1 else None

    def _renamed(self, ref: Ref, commit: str) -> Ref | None:
        if self._tree.blob(ref.path):
            return None
        renames = self._renames_since(commit)
        if ref.path in renames:
            return replace(ref, path=renames[ref.path])
        folders = [
            new.removesuffix(inner)
            for old, new in renames.items()
            if ref.holds(old) and new.endswith(inner := old.removeprefix(ref.path))
        ]
        return Ref(max(sorted(set(folders)), key=folders.count)) if folders else None

    def _namesakes(self, ref: Ref, changed: dict[str, str]) -> Iterator[Ref]:
        """Definitions with the symbol's own name that are new where they stand."""
        name, family = dotted(ref.symbol).rpartition(".")[2], _family(ref.path)
        word = name.encode(errors="replace")
        paths = [path for path in changed if family and _family(path) == family]
        mentioning = [path for path in paths if word in (self._read(path) or b"")]
        for path in mentioning[:_MAX_CANDIDATES]:
            names = self._versions.names(path, self._tree.blob(path), partial(self._read, path))
            for found in [name] if name in names else [n for n in names if n.endswith(f".{name}")]:
                if found not in self._names_then(path, changed[path]):
                    yield Ref(path, found)

    def _names_then(self, path: str, blob: str) -> tuple[str, ...]:
        read = partial(self._tree.repository.read, blob)
        return self._versions.names(path, blob, read) if blob else ()


def _family(path: str) -> str:
    language = language_of(path)
    return family(language.name) if language else ""


def _same_name(ref: Ref, candidate: Ref) -> bool:
    if ref.symbol:
        return f".{candidate.symbol}".endswith(f".{dotted(ref.symbol)}")
    return posixpath.basename(ref.path) == posixpath.basename(candidate.path)


def _similar_paths(ref: Ref, added: list[str]) -> list[Ref]:
    """New files of the same kind or, for what may have been a folder, their folders."""
    extension = posixpath.splitext(ref.path)[1]
    paths = [path for path in added if posixpath.splitext(path)[1] == extension]
    if not extension:
        parts = [path.split("/") for path in added]
        paths += sorted({"/".join(names[:end]) for names in parts for end in range(1, len(names))})
    return sorted(map(Ref, paths), key=lambda found: not _same_name(ref, found))[:_MAX_CANDIDATES]

"""Finds the definitions and modules that a guide's text is about."""

import posixpath
import re
from collections import defaultdict

from kbgit.features.ingest.repository.mapping import RepoMap
from kbgit.features.ingest.repository.outline import Entry
from kbgit.features.ingest.repository.triage import role
from kbgit.wiki.stems import stems

_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*")
_LOOKS_LIKE_CODE = re.compile(r"_|[a-z][A-Z]")
_CONSTRUCTORS = ("__init__", "constructor", "new", "initialize")
_PACKAGE_FILES = ("__init__", "index", "mod")


class NamedCode:
    """The product's public definitions and its modules, by the names that a guide would use."""

    def __init__(self, repo: RepoMap) -> None:
        self.definitions: dict[str, Entry] = {}  # by ref
        self._refs: dict[str, list[str]] = defaultdict(list)
        self._modules: dict[frozenset[str], list[str]] = defaultdict(list)
        for path, outline in repo.outlines.items():
            if role(path) or not outline.language:
                continue
            if (name := _module_name(path)) != repo.name:
                self._modules[frozenset(stems(re.sub(r"[_-]", " ", name)))].append(path)
            for entry in outline.entries:
                self.definitions[f"{path}#{entry.name}"] = entry
                if entry.public:
                    for name in {entry.name, entry.name.rpartition(".")[2]}:
                        self._refs[name].append(f"{path}#{entry.name}")

    def refs_in(self, text: str) -> list[str]:
        """Return the definitions that the text names as code. An ambiguous name is left out."""
        found: list[str] = []
        for match in _NAME.finditer(text):
            before, after = text[match.start() - 1 : match.start()], text[match.end() :][:1]
            if before in ("`", "@") or after == "(" or _LOOKS_LIKE_CODE.search(match[0]):
                found += self._definition_of(match[0])
        return list(dict.fromkeys(found))

    def files_for(self, heading: str, text: str) -> list[str]:
        """Return the modules that the heading names, then those whose definitions the text does."""
        said = set(stems(heading))
        modules = [paths for name, paths in self._modules.items() if name and name <= said]
        named = [paths[0] for paths in modules if len(paths) == 1]
        return list(dict.fromkeys([*named, *(r.rpartition("#")[0] for r in self.refs_in(text))]))

    def with_settings(self, ref: str) -> list[str]:
        """Return the ref, its constructor, and the constants that their signatures use."""
        path = ref.rpartition("#")[0]
        refs = [ref, *(f"{ref}.{name}" for name in _CONSTRUCTORS)]
        refs = [each for each in refs if each in self.definitions]
        signatures = " ".join(self.definitions[each].signature for each in refs)
        constants = (f"{path}#{name}" for name in re.findall(r"= ?([A-Z_][A-Z\d_]+)\b", signatures))
        return [*refs, *(each for each in constants if each in self.definitions)]

    def _definition_of(self, name: str) -> list[str]:
        refs = self._refs.get(name) or self._refs.get(name.rpartition(".")[2], [])
        top_level = [ref for ref in refs if "." not in ref.rpartition("#")[2]]
        for candidates in (refs, top_level):
            if len(candidates) == 1:
                return candidates
        return []


def _module_name(path: str) -> str:
    folder, file = posixpath.split(path)
    name = file.partition(".")[0]
    return posixpath.basename(folder) if name in _PACKAGE_FILES else name

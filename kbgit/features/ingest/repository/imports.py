"""Reads import statements, and finds the files of the repository that they mean."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kbgit.code.syntax.languages import family
from kbgit.code.syntax.symbols import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

Import = tuple[str, tuple[str, ...]]

_STATEMENTS = frozenset(
    {"import_statement", "import_from_statement", "export_statement", "import_spec", "mod_item"}
    | {"import_declaration", "use_declaration", "preproc_include", "using_directive"}
)
_REQUIRE = re.compile(r"""(require_relative|require|import)[ (]+["']([^"'\n]+)["']""")
_PACKAGE_FILES = ("__init__", "index", "mod", "lib")


def imported(language: str, nodes: Iterable[Node]) -> Iterator[Import]:
    """Modules as slash-separated names, which start with a dot if they are relative."""
    for node in nodes:
        if node.type in _STATEMENTS:
            yield from _statement(language, node)
        elif node.type in ("call", "call_expression") and language != "python":
            start = (node.text or b"")[:200].decode(errors="replace")
            if match := _REQUIRE.match(start):
                function, module = match.groups()
                if function == "require_relative":
                    module = f"./{module}"
                yield module, ()


def _statement(language: str, node: Node) -> Iterator[Import]:
    if language == "python":
        yield from _python_statement(node)
    elif quoted := node.child_by_field_name("source") or node.child_by_field_name("path"):
        yield text_of(quoted).strip("\"'<>`"), ()
    elif node.type == "mod_item":
        if not node.child_by_field_name("body") and (name := node.child_by_field_name("name")):
            yield f"self/{text_of(name)}", ()
    elif argument := node.child_by_field_name("argument"):
        yield from _rust_use(argument)
    elif language in ("java", "csharp"):
        yield text_of(node).rstrip("; ").split()[-1].removesuffix(".*").replace(".", "/"), ()


def _python_statement(node: Node) -> Iterator[Import]:
    names = tuple(text_of(name).split()[0] for name in node.children_by_field_name("name"))
    module = node.child_by_field_name("module_name")
    if module is None:
        for name in names:
            yield name.replace(".", "/"), ()
        return
    dotted = text_of(module).lstrip(".")
    path = dotted.replace(".", "/")
    if dots := len(text_of(module)) - len(dotted):
        path = "./" + "../" * (dots - 1) + path
    yield path, names


def _rust_use(argument: Node) -> Iterator[Import]:
    prefix, _, group = text_of(argument).replace("::", "/").partition("{")
    for rest in re.findall(r"\w[\w/]*", group) or [""]:
        yield prefix.split(" ")[0] + rest, ()


class Modules:
    """Looks modules up by the end of their path, since source roots differ between projects."""

    def __init__(self, languages: dict[str, str]) -> None:
        self._languages = languages
        self._named: dict[str, list[str]] = defaultdict(list)
        for path, language in languages.items():
            stem = posixpath.splitext(path)[0]
            folder, _, name = stem.rpartition("/")
            names = {path, stem}
            if name in _PACKAGE_FILES or language in ("go", "csharp"):
                names.add(folder)
            for whole in names:
                parts = whole.split("/")
                self._named[f"/{whole}"].append(path)
                for start in range(len(parts)):
                    # A module inside a Python package cannot be imported by its bare name.
                    if "/".join([*parts[:start], "__init__.py"]) not in languages or not start:
                        self._named["/".join(parts[start:])].append(path)

    def named(self, module: str) -> str:
        return min(self._named.get(module, ()), key=len, default="")

    def resolve(self, importer: str, module: str, names: tuple[str, ...], root: str) -> list[str]:
        """Return the files that an import means. `root` is the repository's Go module path."""
        language, folder = self._languages[importer], posixpath.dirname(importer)
        if language == "go":
            return self._go(importer, module, root)
        if language == "rust":
            return self._rust(importer, module)
        if module.startswith("."):
            module = "/" + posixpath.normpath(posixpath.join(folder, module)).removeprefix(".")
            module = re.sub(r"\.[cm]?jsx?$", "", module)  # TypeScript names the compiled file.
        elif language in ("javascript", "typescript"):
            if not module.startswith(("@/", "~/", "src/")):
                return []
            module = module.lstrip("@~/")
        return self._module_or_names(importer, module, names)

    def _module_or_names(self, importer: str, module: str, names: tuple[str, ...]) -> list[str]:
        """Return the files of those `names` that are modules, and `module`'s for the others."""
        below = [self._lookup(f"{module.rstrip('/')}/{name}", importer) for name in names]
        found = [path for paths in below for path in paths]
        if not below or not all(below):
            is_namespace = self._languages[importer] == "csharp"
            found += self._lookup(module, importer, all_files=is_namespace)
        return found

    def _go(self, importer: str, module: str, root: str) -> list[str]:
        if not root or not f"{module}/".startswith(f"{root}/"):
            return []
        return self._lookup("/" + module[len(root) + 1 :], importer, all_files=True)

    def _rust(self, importer: str, module: str) -> list[str]:
        first, *rest = module.split("/")
        here = re.sub(r"(^|/)(mod|lib|main)$", "", importer.removesuffix(".rs"))
        bases = {"self": f"/{here}", "super": f"/{posixpath.dirname(here)}", "crate": ""}
        base = bases.get(first, first)
        for length in range(len(rest), 0, -1):  # The last parts may name items, not modules.
            name = posixpath.join(base, *rest[:length])
            if found := self._lookup(name, importer):
                return found
        return []

    def _lookup(self, name: str, importer: str, all_files: bool = False) -> list[str]:
        others = (path for path in self._named.get(name, ()) if path != importer)
        paths = [
            p for p in others if family(self._languages[p]) == family(self._languages[importer])
        ]
        if all_files or len(paths) < 2:
            return paths
        return [max(paths, key=lambda p: (len(posixpath.commonprefix([p, importer])), -len(p)))]

"""Phase 1: the map of files, symbols, imports and entry points. Its cost is linear."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import filterfalse, product
from pathlib import PurePosixPath

from kbgit.features.ingest.repository.imports import Modules
from kbgit.features.ingest.repository.manifests import (
    Manifest,
    is_manifest,
    read_manifest,
    run_with,
)
from kbgit.features.ingest.repository.outline import Entry, Outline
from kbgit.features.ingest.repository.tree import Tree
from kbgit.features.ingest.repository.triage import is_test, role
from kbgit.wiki.change import counted
from kbgit.wiki.writing import inert

# Files of one folder see each other without an import in these.
_PACKAGE_SCOPED = ("go", "java", "csharp")
_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
# What the top package of a workspace is often called, since it is never published.
_PLACEHOLDER_NAMES = ("", "root", "monorepo", "workspace", "workspaces", "workspace-root", "repo")


@dataclass(frozen=True)
class RepoMap:
    tree: Tree
    name: str
    outlines: Mapping[str, Outline]
    manifests: Mapping[str, Manifest]
    imports: Mapping[str, list[str]]
    users: Mapping[str, list[str]]  # the reverse of `imports`, without tests and examples
    tests: Mapping[str, list[str]]
    uses: Mapping[str, Counter[str]]  # path: how many of its users mention each name
    entry_points: Mapping[str, str]  # path: how it is started
    malformed: list[str]  # manifests that cannot be parsed

    def main_entries(self, path: str, limit: int) -> list[Entry]:
        """The file's definitions that matter most: the used, the large and the documented."""
        entries = self.outlines[path].entries
        holders = {entry.name for entry in entries if entry.kind != "module"}
        sizes: Counter[str] = Counter()
        for entry in entries:
            sizes[entry.name.rpartition(".")[0]] += entry.end - entry.start

        def weight(entry: Entry) -> float:
            size = max(entry.end - entry.start, sizes[entry.name]) + 1
            used = self.uses[path][entry.name.rpartition(".")[2]]
            score = math.sqrt(size * (1 + used))
            if entry.doc:
                score *= 2
            if entry.public:
                score *= 3
            return score

        top = [
            entry
            for entry in entries
            if entry.kind != "module"
            and entry.name.rpartition(".")[0] not in holders
            and not re.match(r"__|tests\.", entry.name)
        ]
        return sorted(top, key=weight, reverse=True)[:limit]

    def describe(self, path: str, limit: int = 2500) -> str:
        """The file's outline as a model sees it. An edit inside a body leaves it the same."""
        outline = self.outlines[path]
        if not outline.entries:
            return f"File: {path}\n{self.tree.text(path)[: limit // 2]}"
        shown = [entry for entry in outline.entries if entry.public] or outline.entries
        shown = sorted(shown, key=lambda entry: entry.name.count("."))
        rows = (f"{entry.name} | {entry.signature} | {entry.doc[:120]}" for entry in shown)
        text = "\n".join([f"File: {path}", outline.doc, *rows, ""])
        return text[:limit].rpartition("\n")[0]


def build_map(tree: Tree, outlines: Mapping[str, Outline]) -> RepoMap:
    """Return the map of a repository, given the outline of each of its files."""
    manifests, malformed = _read_manifests(tree)
    modules = Modules({path: o.language for path, o in outlines.items() if o.language})
    go_root = manifests["go.mod"].name if "go.mod" in manifests else ""
    imports = _imports(outlines, modules, go_root)
    users, tests = _importers(imports)
    return RepoMap(
        tree=tree,
        name=_project_name(tree, manifests),
        outlines=outlines,
        manifests=manifests,
        imports=imports,
        users=users,
        tests=tests,
        uses=_uses(outlines, users),
        entry_points=_entry_points(outlines, manifests, modules),
        malformed=malformed,
    )


def _read_manifests(tree: Tree) -> tuple[dict[str, Manifest], list[str]]:
    """Return the project's manifests, topmost first, and the paths of those that are malformed."""
    manifests, malformed = {}, []
    for path in sorted(filter(is_manifest, tree.files), key=lambda p: (p.count("/"), p)):
        # Judged by its folder: setup.py is a supporting file, and still a manifest.
        if role(posixpath.dirname(path) + "/"):
            continue
        if manifest := read_manifest(path, tree.text(path)):
            manifests[path] = manifest
        else:
            malformed.append(path)
    for path, manifest in manifests.items():
        if manifest.kind == "Node.js":
            manifests[path] = run_with(manifest, _package_manager(tree, manifests, path))
    return manifests, malformed


def _package_manager(tree: Tree, manifests: Mapping[str, Manifest], path: str) -> str:
    """Return the one that the nearest package.json names, or whose lock file is nearest."""
    for folder in PurePosixPath(path).parents:
        manifest = manifests.get(str(folder / "package.json"))
        if manifest and manifest.package_manager:
            return manifest.package_manager
        for name, manager in _LOCK_FILES.items():
            if str(folder / name) in tree.files or str(folder / name) in tree.unread:
                return manager
    return "npm"


def _project_name(tree: Tree, manifests: Mapping[str, Manifest]) -> str:
    """Return the name in a top manifest, or its scope if it is a placeholder, or the folder's."""
    for path, manifest in manifests.items():
        scope, _, name = re.sub(r"/v\d+$", "", manifest.name).rpartition("/")
        if "/" in path:
            continue
        if name.lower() not in _PLACEHOLDER_NAMES:
            return name
        if scope.startswith("@"):
            return scope[1:]
    return tree.name


def _imports(
    outlines: Mapping[str, Outline], modules: Modules, go_root: str
) -> dict[str, list[str]]:
    """Return, for each source file, the repository's files that it imports, other than tests."""
    neighbours = _neighbours(outlines)
    imports: dict[str, list[str]] = defaultdict(list)
    for path, outline in outlines.items():
        if not outline.language:
            continue
        found = set()
        for module, names in outline.imports:
            found.update(modules.resolve(path, module, names, go_root))
        if outline.language in _PACKAGE_SCOPED:
            # An import there names a whole package, so keep the files whose names are used.
            folders = {posixpath.dirname(target) for target in (*found, path)}
            keys = product(folders, outline.mentions)
            found = {target for key in keys for target in neighbours.get(key, ())}
        imports[path] = sorted(filterfalse(is_test, found - {path}))
    return imports


def _importers(
    imports: Mapping[str, list[str]],
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return, for each file, the product's files that import it, and the tests that do."""
    users: dict[str, list[str]] = defaultdict(list)
    tests: dict[str, list[str]] = defaultdict(list)
    for path, targets in imports.items():
        for target in targets:
            if is_test(path):
                tests[target].append(path)
            elif not role(path):
                users[target].append(path)
    return users, tests


def _uses(
    outlines: Mapping[str, Outline], users: Mapping[str, list[str]]
) -> dict[str, Counter[str]]:
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for path, importers in users.items():
        defined = {entry.name.rpartition(".")[2] for entry in outlines[path].entries}
        for importer in importers:
            uses[path].update(defined.intersection(outlines[importer].mentions))
    return uses


def _neighbours(outlines: Mapping[str, Outline]) -> dict[tuple[str, str], list[str]]:
    """The files that define each top-level name, by folder."""
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path, outline in outlines.items():
        if outline.language not in _PACKAGE_SCOPED:
            continue
        for entry in outline.entries:
            if entry.kind in ("class", "type") or ("." not in entry.name and entry.name != "init"):
                found[posixpath.dirname(path), entry.name.rpartition(".")[2]].append(path)
    return found


def _entry_points(
    outlines: Mapping[str, Outline], manifests: Mapping[str, Manifest], modules: Modules
) -> dict[str, str]:
    found = {
        path: "can be run as a program"
        for path, outline in outlines.items()
        if (outline.runs or path.endswith("__main__.py")) and not role(path)
    }
    for path, manifest in manifests.items():
        for command, target in reversed(manifest.commands.items()):
            file = posixpath.normpath(posixpath.join(posixpath.dirname(path), str(target)))
            if file not in outlines:
                file = modules.named(str(target).partition(":")[0].replace(".", "/"))
            if file and " " not in command:
                found[file] = f"starts the command `{command}`"
    return dict(sorted(found.items(), key=lambda item: "command" not in item[1]))


def _sub_item(label: str, names: list[str]) -> str:
    return f"  - {label} " + ", ".join(f"`{name}`" for name in names)


def render_map(repo: RepoMap, purposes: Mapping[str, str], verdicts: Mapping[str, str]) -> str:
    """Return the map as markdown: every file, with what became of it."""
    rows = ["## Entry points", ""]
    rows += [f"- `{path}` {how}" for path, how in repo.entry_points.items()] or ["None found."]
    rows += ["", "## Files", ""]
    for path, outline in repo.outlines.items():
        purpose = inert(purposes.get(path) or outline.doc.partition("\n")[0])
        size = counted(outline.lines, "line")
        rows.append(f"- `{path}`, {size}, {verdicts[path]}. {purpose}".rstrip())
        if names := [entry.name for entry in outline.entries if "." not in entry.name]:
            rows.append(_sub_item("Defines", names))
        if imported := repo.imports.get(path):
            rows.append(_sub_item("Imports", imported))
    rows += [f"- `{path}`, not read: {why}." for path, why in repo.tree.unread.items()]
    return "\n".join(rows)

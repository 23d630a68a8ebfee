"""A code project: its instructions, decision records and journals, and none of its code."""

from collections.abc import Iterator

from kbgit.features.importing.formats import decisions, instructions, memsearch
from kbgit.features.importing.formats.entry import Entry, is_markdown
from kbgit.features.importing.formats.tree import Tree

_MARKS = (
    *(".kb", "pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml"),
    *("build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "CMakeLists.txt", "src"),
)
_OTHERS_CODE = ("vendor/", "third_party/")


def _instructions(tree: Tree) -> list[str]:
    own = [path for path in tree.notes if not path.startswith(_OTHERS_CODE)]
    named = filter(instructions.is_instructions, [*own, *tree.files_in(".claude")])
    rules = filter(is_markdown, tree.files_in(".claude/rules"))
    return [*(path for path in named if not path.startswith(".claude/worktrees/")), *rules]


def _records(tree: Tree) -> list[str]:
    return [
        path
        for path in tree.paths
        if any(map(decisions.FOLDER.fullmatch, path.split("/")[:-1]))
        and path.lower().endswith((".md", ".png", ".svg", ".jpg", ".jpeg", ".gif", ".pdf"))
        and not (path.startswith(_OTHERS_CODE) or instructions.is_instructions(path))
    ]


def detect(tree: Tree) -> bool:
    if tree.has(".obsidian"):
        return False
    has_both = tree.has(".memsearch/memory") and bool(_instructions(tree))
    return has_both or (any(map(tree.has, _MARKS)) and not _has_only_journals(tree))


def _has_only_journals(tree: Tree) -> bool:
    return tree.has(".memsearch/memory") and not _records(tree)


def read(tree: Tree) -> Iterator[Entry]:
    yield from instructions.read_files(tree, _instructions(tree))
    yield from decisions.read_files(tree, _records(tree))
    if tree.has(".memsearch/memory"):
        yield from memsearch.read(tree)

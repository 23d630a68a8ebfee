"""claude-memory-compiler: articles in `knowledge/`, compiled from the logs in `daily/`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry, Role
from kbgit.features.importing.formats.journal import cleaned_journals
from kbgit.features.importing.formats.tree import Tree

_TYPES = {"concepts": "concept", "connections": "connection", "qa": "qa"}
# A failed flush may be followed by more lines of its error.
_STATUS = re.compile(
    r"^[ \t*_>-]*FLUSH_(?:OK\b.*|ERROR\b.*"
    r"(?:\n(?:[ \t]+\S|Error output:|Traceback |\w+Error\b).*)*)\n?",
    re.MULTILINE,
)


def _knowledge(tree: Tree) -> str | None:
    """The articles' folder within the tree, which may be that folder itself."""
    if any(tree.has(f"knowledge/{folder}") for folder in _TYPES):
        return "knowledge/"
    if tree.root.name == "knowledge" and any(map(tree.has, _TYPES)):
        return ""
    return None


def detect(tree: Tree) -> bool:
    if (base := _knowledge(tree)) is None:
        heads = map(tree.head, tree.files_in("daily"))  # logs that were never compiled
        return not tree.has(".obsidian") and any(map(_STATUS.search, heads))
    folders = {path.removeprefix(base).partition("/")[0] for path in tree.files_in(base.strip("/"))}
    return tree.has("daily") or folders <= {*_TYPES, "index.md", "log.md"}


def read(tree: Tree) -> Iterator[Entry]:
    base = _knowledge(tree)
    if base is None:
        base = "knowledge/"
    generated = [base + "index.md", base + "log.md"]
    tree.skip(filter(tree.has, generated), "kb has its own")
    articles = [path for path in tree.files_in(base.strip("/")) if path not in generated]
    for entry in tree.read(articles):
        kind = _TYPES.get(entry.path.removeprefix(base).partition("/")[0], "")
        yield replace(entry, type=kind, properties={"stated_by": "assistant"})
    if base:
        yield from cleaned_journals(tree, tree.read(tree.files_in("daily"), Role.SOURCE), _STATUS)

"""JustinBeaudry/kb: `wiki/` holds pages, and `raw/` and `sessions/` hold their sources."""

from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry, Role
from kbgit.features.importing.formats.tree import Tree
from kbgit.wiki.writing import set_meta

_ITS_OWN = ("index.md", "log.md", "KB.md", "kb.yaml")
_SOURCES = ("raw/", "sessions/")


def detect(tree: Tree) -> bool:
    return tree.has("wiki") and sum(map(tree.has, ("raw", "sessions", "context.md", "KB.md"))) >= 2


def read(tree: Tree) -> Iterator[Entry]:
    tree.skip(filter(tree.has, _ITS_OWN), "kb has its own")
    paths = [path for path in tree.paths if path not in _ITS_OWN]
    for entry in tree.read((path for path in paths if path.startswith(_SOURCES)), Role.SOURCE):
        # A session's manifest names a file in its author's home folder.
        if entry.page.value("transcript_path"):
            yield replace(entry, data=set_meta(entry.data, {"transcript_path": None}))
        else:
            yield entry
    for entry in tree.read(path for path in paths if not path.startswith(_SOURCES)):
        if entry.path == "context.md":
            yield replace(entry, role=Role.WORKING_SET, type="overview")
        else:
            yield replace(entry, properties={"stated_by": "assistant"})
    tree.report_unwalked()

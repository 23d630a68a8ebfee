"""basic-memory: any tree of notes with a `permalink`.

Its links name a note by title or permalink, which Obsidian would not resolve. Facts
(`- [category] text`) and relations (`- label [[Target]]`) are plain markdown, and stay as they are.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.obsidian_settings import paths_in_use
from kbgit.features.importing.formats.tree import Tree


def detect(tree: Tree) -> bool:
    heads = [tree.head(path) for path in tree.notes[:50]]
    marked = sum(bool(re.search(r"^permalink:", head, re.MULTILINE)) for head in heads)
    return marked * 2 >= len(heads) > 0


def read(tree: Tree) -> Iterator[Entry]:
    for entry in tree.read(paths_in_use(tree)):
        permalink = entry.page.value("permalink")
        names = (entry.page.title, permalink, f"memory://{permalink}", permalink.split("/")[-1])
        yield replace(entry, other_names=names, properties={"stated_by": "assistant"})
    tree.report_unwalked()

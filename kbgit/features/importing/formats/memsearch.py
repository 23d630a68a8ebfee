"""memsearch: daily journals in `.memsearch/memory/`. They are sources, for `kb compile` to read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry, Role, is_markdown
from kbgit.features.importing.formats.journal import cleaned_journals
from kbgit.features.importing.formats.tree import Tree

_FOLDER = ".memsearch/memory"
# These point at transcripts in their author's home folder.
_ANCHOR = re.compile(r"<!--(?=[^>]*\b(?:session|transcript|rollout|db):)[^>]*-->\n?")
_JOURNAL = re.compile(r"(?:memory/)?\d{4}-\d\d-\d\d[^/]*\.md")


def detect(tree: Tree) -> bool:
    if tree.has(_FOLDER):
        return not tree.has(".obsidian")
    if not tree.notes or not all(map(_JOURNAL.fullmatch, tree.notes)):
        return False
    return ".memsearch" in tree.root.parts[-2:] or any(
        _ANCHOR.search(tree.head(path)) for path in tree.notes
    )


def read(tree: Tree) -> Iterator[Entry]:
    paths = filter(is_markdown, tree.files_in(_FOLDER)) if tree.has(_FOLDER) else tree.notes
    for entry in cleaned_journals(tree, tree.read(paths, Role.SOURCE), _ANCHOR):
        text = entry.data.lstrip()
        # With no title of its own, it would be named after its first session's hour.
        if text.startswith(b"##"):
            yield replace(entry, data=f"# Journal {entry.page.name}\n\n".encode() + text)
        else:
            yield entry

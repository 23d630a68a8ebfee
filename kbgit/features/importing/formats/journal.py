"""Daily journals that a tool wrote, with its own bookkeeping taken out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.tree import Tree

_EMPTY_SECTION = re.compile(r"^(#{2,6}) .*\n\s*(?=^(?!\1#)#+ |\Z)", re.MULTILINE)
_ANY_TEXT = re.compile(r"^[ \t]*[^#\s]", re.MULTILINE)


def cleaned_journals(
    tree: Tree, entries: Iterable[Entry], noise: re.Pattern[str]
) -> Iterator[Entry]:
    """Without `noise`, and without the headings and files that held nothing else."""
    for entry in entries:
        if not entry.is_note:
            yield entry
            continue
        text, removed = noise.subn("", entry.data.decode())
        while (shorter := _EMPTY_SECTION.sub("", text)) != text:
            text = shorter
        if _ANY_TEXT.search(text):
            if removed:
                tree.skip([f"{entry.path}#bookkeeping"], "the tool's own markers were left out")
            yield replace(entry, data=text.rstrip().encode() + b"\n")
        else:
            tree.skip([entry.path], "it holds no memory")

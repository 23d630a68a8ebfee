"""An Obsidian vault, or any other folder of markdown: every note becomes a page."""

from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.importing.formats.agent_files import is_model_note
from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.obsidian_settings import paths_in_use
from kbgit.features.importing.formats.tree import Tree

# Other people's words are kept in these folders, and must not pass for the user's own.
_SPEAKERS = {"clippings": "web", "raw": "document"}


def detect(tree: Tree) -> bool:
    return bool(tree.notes)


def read(tree: Tree) -> Iterator[Entry]:
    for entry in tree.read(paths_in_use(tree)):
        speaker = _SPEAKERS.get(entry.path.partition("/")[0].lower())
        if is_model_note(tree.location(entry.path)):
            speaker = "assistant"
        yield replace(entry, properties={"stated_by": speaker}) if speaker else entry
    tree.report_unwalked()

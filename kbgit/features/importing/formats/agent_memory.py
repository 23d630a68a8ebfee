"""Notes that an agent keeps for itself in a project: Serena's memories, Cline's memory bank."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbgit.features.importing.formats.agent_files import is_model_note
from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.prose import opening
from kbgit.features.importing.formats.section_types import section_type
from kbgit.features.importing.formats.tree import Tree

_TYPES = {"tenet": "learning", "process": "process", "concept": "concept"}


def paths_in(tree: Tree) -> list[str]:
    return [path for path in tree.agent_paths if is_model_note(tree.location(path))]


def detect(tree: Tree) -> bool:
    notes = paths_in(tree)
    return bool(notes) and {*tree.notes} <= {*notes}


def read(tree: Tree) -> Iterator[Entry]:
    return read_files(tree, paths_in(tree) or tree.notes)


def read_files(tree: Tree, paths: Iterable[str]) -> Iterator[Entry]:
    for entry in (entry for path in paths for entry in tree.read_text(path)):
        heading = re.sub(r"[_-]", " ", entry.page.name)
        kind = _TYPES[section_type(heading, entry.page.body)]
        properties = {"stated_by": "assistant", "summary": opening(entry.page.body)}
        yield replace(entry, type=kind, properties=properties)

"""Claude Code's auto-memory: one memory in each file, and `MEMORY.md` as their index."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kbgit.features.importing.formats.entry import Entry
from kbgit.features.importing.formats.personal import INDEX
from kbgit.features.importing.formats.prose import TABLE_HEAD
from kbgit.features.importing.formats.tree import Tree
from kbgit.wiki.links import Resolver

_TYPES = {"user": "entity", "feedback": "learning", "project": "learning", "reference": "entity"}
# A line or a table's row of the index opens with a link or a file's name, and may go on to say
# what is behind it.
_INDEX_LINE = re.compile(
    r"(?:[-*+|] |\d+\. )?[ *]*"
    r"(?:\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\)|`?(?P<file>[\w./-]+\.md)`?)[ *]*(?:$|[-–—:|])"
)


def _files(tree: Tree) -> list[str]:
    """The folder of a project under `~/.claude/projects` also holds its transcripts."""
    is_project = tree.has(f"memory/{INDEX}") or tree.root.parent.name == "projects"
    if is_project and (memories := tree.files_in("memory")):
        return memories
    return tree.paths


def detect(tree: Tree) -> bool:
    notes = [path for path in _files(tree) if path.endswith(".md")]
    if len(notes) < len(tree.notes) or tree.has(".obsidian"):
        return False
    if INDEX in notes or f"memory/{INDEX}" in notes:
        return True
    kinds = rf"(?=.*^name:)(?=.*^description:).*\btype: *[\"']?(?:{'|'.join(_TYPES)})\b"
    marked = sum(bool(re.match(kinds, tree.head(path), re.S | re.M)) for path in notes[:50])
    return marked * 2 >= len(notes[:50]) > 0 or ".claude" in tree.root.parts[-4:-1]


def read(tree: Tree) -> Iterator[Entry]:
    paths = [path for path in _files(tree) if path.endswith(".md")]
    tree.skip({*_files(tree)} - {*paths}, "it is not a memory")
    for entry in tree.read(paths):
        if entry.path.rpartition("/")[2] != INDEX:
            yield _memory(entry)
        elif rest := _beyond_the_index(tree, entry, Resolver(paths)):
            properties = {"title": "Notes from MEMORY.md", "stated_by": "assistant"}
            yield replace(entry, data=rest.encode(), type="learning", properties=properties)
        else:
            tree.skip([entry.path], "it is an index, and kb has its own")


def _memory(entry: Entry) -> Entry:
    page = entry.page
    details = page.meta.get("metadata")
    kind = page.type
    if not kind and isinstance(details, dict):
        kind = str(details.get("type", ""))
    name = page.value("name")
    is_slug = re.fullmatch(r"[a-z0-9]+(?:[_-][a-z0-9]+)+", name)
    properties = {
        "title": re.sub("[_-]", " ", name).capitalize() if is_slug else name,
        "summary": page.value("description"),
        "stated_by": "assistant",
    }
    kind = _TYPES.get(kind.lower(), "learning")
    return replace(entry, type=kind, properties=properties, other_names=(name,))


def _beyond_the_index(tree: Tree, entry: Entry, memories: Resolver) -> str:
    """Return the memories that are written in the index itself, or "". Report the other lines."""
    page = entry.page
    pointing = {link.line for link in page.links if memories.resolve(link.target, entry.path)}
    kept, left_out = [], []
    for number, row in enumerate(page.body.split("\n"), start=page.body_line):
        line = _INDEX_LINE.match(row.strip())
        names_a_memory = line and line["file"] and memories.resolve(line["file"], entry.path)
        if names_a_memory or (line and number in pointing):
            left_out.append(str(number))
        else:
            kept.append(row)
    rows = TABLE_HEAD.sub("", "\n".join(kept)).split("\n")
    if not any(row.strip() and not row.startswith("#") for row in rows):
        return ""
    if left_out:
        reason = f"these lines only point to other memories: {', '.join(left_out)}"
        tree.skip([f"{entry.path}#index"], reason)
    return "\n".join(kept)

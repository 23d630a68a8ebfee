"""Leaves out the files that an Obsidian vault's own settings say are not notes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kbgit.features.importing.formats.tree import Tree

# The settings that name a template, or a folder of them, by the file that holds them.
_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "zk-prefixer.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
    "plugins/periodic-notes/data.json": "template",
    "plugins/quickadd/data.json": "templateFolderPath",
}


def paths_in_use(tree: Tree) -> list[str]:
    """Return the tree's files, without templates and excluded files. Those are reported."""
    folders = (tree.root, *tree.root.parents)
    vault = next((folder for folder in folders if (folder / ".obsidian").is_dir()), None)
    if vault is None or tree.only:
        return tree.paths
    prefix = "".join(f"{name}/" for name in tree.root.relative_to(vault).parts)
    for pattern, reason in _left_out(vault / ".obsidian"):
        # Someone who names such a folder means to import it.
        if not (prefix and pattern.search(prefix)):
            tree.skip((path for path in tree.paths if pattern.search(prefix + path)), reason)
    return [path for path in tree.paths if path not in tree.skipped]


def _left_out(settings: Path) -> Iterator[tuple[re.Pattern[str], str]]:
    for text in _values(_read(settings / "app.json"), "userIgnoreFilters"):
        is_pattern = len(text) > 2 and text[0] == text[-1] == "/"
        with suppress(re.error):  # Obsidian passes over such a filter too.
            pattern = text[1:-1] if is_pattern else "^" + re.escape(text)
            yield re.compile(pattern, re.IGNORECASE), "the vault's settings exclude it"
    for file, key in _TEMPLATE_SETTINGS.items():
        for text in _values(_read(settings / file), key):
            if name := text.removeprefix("./").strip("/ ").removesuffix(".md"):
                pattern = rf"^{re.escape(name)}(?:/.*)?\.md$"
                yield re.compile(pattern, re.IGNORECASE), "the vault's settings make it a template"


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes()) if file.is_file() else None
    except (OSError, ValueError, RecursionError):
        return None


def _values(settings: Any, key: str) -> list[str]:
    """Return the texts under `key`, at the top of the settings or in one of their groups."""
    if not isinstance(settings, dict):
        return []
    found: list[object] = []
    for group in (settings, *settings.values()):
        value = group.get(key) if isinstance(group, dict) else None
        found += value if isinstance(value, list) else [value]
    return [text for text in found if isinstance(text, str) and text]

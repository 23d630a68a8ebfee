"""Every format. A new one is a module with `detect` and `read`, and a line here."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from kbgit.base.errors import KbError, UsageError
from kbgit.features.importing.formats import (
    agent_memory,
    basic_memory,
    beaudry_kb,
    claude_memory,
    decisions,
    instructions,
    memory_compiler,
    memsearch,
    obsidian,
    project,
)
from kbgit.features.importing.formats.agent_files import is_rule_file
from kbgit.features.importing.formats.entry import Bundle, Entry, is_markdown
from kbgit.features.importing.formats.tree import Tree
from kbgit.privacy.exclusions import Exclusions


class NothingToImport(KbError):
    """The file or folder holds no note that can be read."""


class Format(Protocol):
    def detect(self, tree: Tree) -> bool: ...

    def read(self, tree: Tree) -> Iterable[Entry]: ...


# The first that fits is taken, so the most particular come first.
FORMATS: dict[str, Format] = {
    "claude-memory-compiler": memory_compiler,
    "beaudry-kb": beaudry_kb,
    "project": project,
    "memsearch": memsearch,
    "agent-memory": agent_memory,
    "instructions": instructions,
    "claude-memory": claude_memory,
    "decisions": decisions,
    "basic-memory": basic_memory,
    "obsidian": obsidian,
}
_AGENTS_FORMATS = ("instructions", "agent-memory")


def read_bundle(
    path: Path,
    excluded: Exclusions,
    format: str = "",
    vault: Path | None = None,
    code_root: Path | None = None,
) -> Bundle:
    """Return what there is to import at `path`, in `format` or else in the first that fits."""
    if format and format not in FORMATS:
        raise UsageError(f"there is no format {format!r}", f"use one of {', '.join(FORMATS)}")
    tree = _open_tree(path, excluded, format, vault, code_root)
    format = format or _detect(tree)
    # This tool has git ignore the very files that are its memory.
    tree.reads_ignored |= FORMATS.get(format) is memory_compiler
    entries = tuple(FORMATS[format].read(tree)) if format else ()
    _skip_unread_notes(tree, entries, format)
    if not entries:
        why = "".join(f"; {name}: {reason}" for name, reason in list(tree.skipped.items())[:3])
        hint = "name a folder of markdown notes, or use `kb ingest` for documents and code"
        raise NothingToImport(f"{path} holds nothing to import{why}", hint)
    return Bundle(format, tree.root, entries, dict(sorted(tree.skipped.items())), tree.only)


def _open_tree(
    path: Path, excluded: Exclusions, format: str, vault: Path | None, code_root: Path | None
) -> Tree:
    if path.is_dir():
        return Tree(path.resolve(), excluded, avoid=vault, within=_within(path, code_root))
    if not path.is_file():
        raise KbError(f"{path} does not exist", "name a folder or a markdown file")
    folder = path.parent.resolve()
    is_rules = is_rule_file("/".join([*folder.parts[1:], path.name]))
    if not (is_markdown(path.name) or is_rules):
        raise UsageError(f"{path} is not markdown", f"`kb ingest {path}` reads other documents")
    within = _within(folder, code_root)
    if code_root and within and is_rules and format in ("", "instructions"):
        # A rule file may include any other file of its project.
        return Tree(code_root.resolve(), excluded, within + path.name, vault)
    return Tree(folder, excluded, path.name, vault, within)


def _within(folder: Path, code_root: Path | None) -> str:
    """Return the folder's path in the project with a slash at its end, or "" if it has none."""
    if code_root is None or not folder.resolve().is_relative_to(code_root.resolve()):
        return ""
    return "".join(f"{name}/" for name in folder.resolve().relative_to(code_root.resolve()).parts)


def _detect(tree: Tree) -> str:
    return next((name for name, format in FORMATS.items() if format.detect(tree)), "")


def _skip_unread_notes(tree: Tree, entries: Iterable[Entry], format: str) -> None:
    seen = {*tree.skipped, *(entry.file for entry in entries)}
    reason = f"it is no part of the {format} format; `--format obsidian` takes every note"
    notes = filter(is_markdown, tree.agent_paths) if format in _AGENTS_FORMATS else tree.notes
    tree.skip([note for note in notes if note not in seen], reason)

"""Reads what a person asked `kb forget` for: a file's name, a text, or every secret."""

from contextlib import suppress
from itertools import chain

from kbgit.base.errors import NotFound, UsageError
from kbgit.features.sync.erasing.targets import (
    forget_files,
    forget_texts,
    private_lines,
    searchable_text,
    with_dependants,
)
from kbgit.privacy.forgetting import SHORTEST, Forgetting
from kbgit.privacy.redact import find_secrets
from kbgit.store import worktree
from kbgit.store.create import FOLDERS, template_files
from kbgit.store.history import FileChange, walk
from kbgit.store.rewrite import added_names, contents
from kbgit.vault.filed_answers import answers_drawn_from
from kbgit.vault.local_notes import local_paths
from kbgit.vault.lookup import find_page
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.page import page_name
from kbgit.wiki.snapshot import Snapshot

_STRUCTURE = " ".join(
    [*FOLDERS, ledger.LEDGER, "notes title: type: Kb-Op: Kb-Source: Kb-Model: Kb-Cost: Kb-Item:"]
)
_LONGEST_NAME = 300


def what_to_forget(
    ws: Workspace, what: str, *, as_text: bool, secrets: bool
) -> tuple[Forgetting, set[str]]:
    """Return everything that must be erased, and the ids of the evidence that goes with it."""
    if secrets:
        return forget_texts(_secrets(ws), contents(ws.store, "--all")), set()
    if not as_text and (paths := _files_to_remove(ws, what)):
        return forget_files(ws.head(), paths, contents(ws.store, "--all"), _subjects(ws, paths))
    _check_can_be_masked(what)
    return forget_texts([what], contents(ws.store, "--all")), set()


def unsaved_files(ws: Workspace) -> list[tuple[str, bytes]]:
    """Return the path and content of each edited file that is not committed."""
    paths = worktree.dirty_paths(ws.store, refresh=False)
    plain = (path for path in paths if worktree.is_writable(ws.vault, path))
    return [(path, worktree.read_file(ws.vault, path) or b"") for path in plain]


def _files_to_remove(ws: Workspace, name: str) -> set[str]:
    """Return the files that `name` means and those made from them, under all their names."""
    head = ws.head()
    changes = [file for revision in walk(ws.store, "--all") for file in revision.files]
    ever_committed = {change.path for change in changes}
    named = _named_files(ws, name, ever_committed)
    if not named:
        return set()
    if own := named & template_files().keys():
        raise UsageError(f"{min(own)} is part of the vault itself", "forget text in it with --text")
    paths = {path for first in named for path in with_dependants(head, first)}
    paths = _with_other_names(head, paths, changes)
    paths |= answers_drawn_from(contents(ws.store, "--all"), paths)
    return paths | _generated_copies(paths, ever_committed)


def _named_files(ws: Workspace, name: str, ever_committed: set[str]) -> set[str]:
    if name in ever_committed:
        return {name}
    if "\n" not in name and len(name) < _LONGEST_NAME:
        with suppress(NotFound):
            return {find_page(ws, name)}
    known = ever_committed.union(local_paths(ws.places))
    return {path for path in known if name in (path, page_name(path))}


def _with_other_names(head: Snapshot, paths: set[str], changes: list[FileChange]) -> set[str]:
    """Return `paths` with the names that those files had, unless another file now has one."""
    found = set(paths)
    for change in changes:  # Newest first, so a chain of renames is followed to its start.
        if change.path in found and change.old_path not in head:
            found.add(change.old_path)
        elif change.old_path in found and change.path not in head:
            found.add(change.path)
    return found


def _generated_copies(paths: set[str], ever_committed: set[str]) -> set[str]:
    """Return the ledger's copies of these pages as kb generated them."""
    endings = tuple(f"-{page_name(path)}" for path in paths)
    copies = (path for path in ever_committed if path.startswith(ledger.GENERATED))
    return {path for path in copies if page_name(path).endswith(endings)}


def _subjects(ws: Workspace, paths: set[str]) -> set[str]:
    """Return the subjects of the commits that changed one of the files, or were made from one."""
    return {
        revision.subject
        for revision in walk(ws.store, "--all")
        if paths.intersection((*revision.sources, *(file.path for file in revision.files)))
    }


def _check_can_be_masked(text: str) -> None:
    if max(len(line.strip()) for line in text.splitlines()) < SHORTEST:
        raise UsageError(f"text under {SHORTEST} characters is everywhere", "give more of it")
    forgetting = Forgetting(frozenset([text.strip()]))
    for data in (_STRUCTURE.encode(), *template_files().values()):
        if forgetting.scrub("", data) != data:
            raise UsageError("that text is part of every vault's structure", "give more of it")


def _secrets(ws: Workspace) -> list[str]:
    """Return the secrets and private lines in the history, in file names and in unsaved edits."""
    versions = chain(contents(ws.store, "--all"), unsaved_files(ws))
    texts = chain((searchable_text(data) for _, data in versions), added_names(ws.store, "--all"))
    secrets = {text[found.start : found.end] for text in texts for found in find_secrets(text)}
    files = (data for path, data in contents(ws.store, "--all") if path)
    return sorted(secrets.union(*map(private_lines, files)))

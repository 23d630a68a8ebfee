"""Edits made with an editor. Those that pass are committed; the rest wait on disk."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from kbgit.lint.finding import Finding
from kbgit.store import worktree
from kbgit.store.repository import Store
from kbgit.store.withheld import withheld
from kbgit.vault.filed_answers import deleted_along
from kbgit.vault.lint_gate import gate_errors
from kbgit.vault.steps import Moment, steps_at
from kbgit.wiki import limits
from kbgit.wiki.names import is_safe_path
from kbgit.wiki.snapshot import Edits, Snapshot, hash_blob

HELD = "refs/kb/held"


@dataclass(frozen=True)
class HandEdits:
    passing: Edits
    held: Edits
    errors: tuple[Finding, ...]  # why the held ones fail
    seen: Mapping[str, str]  # the blob id that each had on disk
    any_dirty: bool  # whether any file differs from its commit, if only by private passages


def find_hand_edits(
    store: Store,
    head: Snapshot,
    *,
    repair: bool = False,
    meanwhile: Callable[[], object] | None = None,
) -> HandEdits:
    """Return the files on disk that differ from `head`, divided into passing and held ones.

    `repair`, which needs the lock, also corrects git's index where it lags behind `head`.
    """
    bases = worktree.diverged(store)
    dirty = worktree.dirty_paths(store, refresh=repair, meanwhile=meanwhile)
    files = _read_dirty_files(store, head, dirty)
    edits = dict(files.edited)
    for path in edits.keys() & bases.keys():
        edits[path] = _merged(store, head, path, bases[path], edits[path])
    if repair:
        # Whoever put the branch's version there has seen it.
        worktree.release(store, files.unchanged)
        worktree.reset_index(store, head, files.unchanged)
        if not bases.keys() <= edits.keys():
            worktree.set_diverged(store, {p: blob for p, blob in bases.items() if p in edits})
    passing, errors = _passing_with_derived_pages(head, edits)
    held = {path: data for path, data in edits.items() if path not in passing}
    held |= dict.fromkeys(files.refused)
    return HandEdits(passing, held, (*errors, *files.refused.values()), files.blobs, bool(dirty))


@dataclass
class _DirtyFiles:
    """The files that git reports as changed, sorted by what is to become of them."""

    edited: dict[str, bytes | None] = field(default_factory=dict)
    blobs: dict[str, str] = field(default_factory=dict)  # the blob id of each edited file
    unchanged: list[str] = field(default_factory=list)
    refused: dict[str, Finding] = field(default_factory=dict)


def _read_dirty_files(store: Store, head: Snapshot, paths: Iterable[str]) -> _DirtyFiles:
    files = _DirtyFiles()
    off_disk = withheld(store)
    for path in paths:
        if finding := _refused_name(store, head, path):
            files.refused[path] = finding
            continue
        if not worktree.is_writable(store.vault, path):
            continue
        data = worktree.read_file(store.vault, path)
        blob = "" if data is None else hash_blob(data)
        if blob == head.blob_id(path):
            files.unchanged.append(path)
        elif path in off_disk:
            files.refused[path] = _hides_withheld_file(path)
        elif finding := _refused_by_a_step(store, path, data):
            files.refused[path] = finding
        else:
            files.edited[path] = data
            files.blobs[path] = blob
    return files


def _passing_with_derived_pages(head: Snapshot, edits: Edits) -> tuple[Edits, list[Finding]]:
    """Return `passing_edits`, also deleting what was made from a deleted file if that helps."""
    passing, errors = passing_edits(head, edits)
    if errors and (derived := deleted_along(head, edits)):
        more_passing, fewer_errors = passing_edits(head, {**edits, **derived})
        if derived.keys() <= more_passing.keys():
            return more_passing, fewer_errors
    return passing, errors


def _refused_by_a_step(store: Store, path: str, data: bytes | None) -> Finding | None:
    for step in steps_at(Moment.HAND_EDIT_FOUND).values():
        finding: Finding | None = step(store, path, data)
        if finding:
            return finding
    return None


def _hides_withheld_file(path: str) -> Finding:
    problem = "would replace the team's version, which is kept off this disk"
    hint = "accept that in `kb review`, and the two are merged; or rename yours"
    return Finding(path, 1, problem, hint, rule="file", severity="error")


def _refused_name(store: Store, head: Snapshot, path: str) -> Finding | None:
    """Return why a file cannot be committed under its name, or None if it can."""
    from kbgit.privacy.redact import redact

    if path in head or not os.path.lexists(store.vault / path):
        return None
    if (shown := redact(path)) != path:
        reason = "has a secret in its name", "rename it"
    elif not path.endswith(".md") or worktree.is_writable(store.vault, path):
        return None
    elif is_safe_path(path):
        reason = "is a symbolic link", "put a copy of the file in its place"
    else:
        reason = "is not a path that a vault can hold", "rename it"
    return Finding(shown, 1, *reason, rule="file", severity="error")


def save_held(store: Store, held: Edits) -> bool:
    """Keep a copy of failing edits under a private ref. Returns whether the ref changed."""
    old = store.ref(HELD)
    if not held:
        return bool(old) and store.swap_ref(HELD, old, "")
    copies = {
        path: _without_secrets(data)
        for path, data in held.items()
        if data is not None and len(data) <= limits.FILE_BYTES
    }
    saved = store.snapshot(old)
    if all(saved.blob_id(path) == hash_blob(data) for path, data in copies.items()):
        return False
    message = "Hand edits that lint refused\n"
    return store.swap_ref(HELD, old, store.build_commit([old] if old else [], copies, message))


def _without_secrets(data: bytes) -> bytes:
    from kbgit.privacy.redact import redact

    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def _merged(store: Store, head: Snapshot, path: str, base: str, data: bytes | None) -> bytes | None:
    """Return the edit merged with kb's later commit, which the editor never saw and would undo."""
    from kbgit.wiki.merge.files import merge_file
    from kbgit.wiki.page import parse_page

    if data is not None and path.endswith(".md") and parse_page(path, data).problem:
        return data
    try:
        started_from = store.read_blob(base) if base else None
    except KeyError:  # `kb forget` rewrote the history
        started_from = None
    return merge_file(path, started_from, data, head.read(path)).data


def passing_edits(head: Snapshot, edits: Edits) -> tuple[Edits, list[Finding]]:
    """Return the edits that are left once those to blame are set aside, and the errors."""
    rest = dict(edits)
    found: list[Finding] = []
    while rest and (errors := gate_errors(head, rest)):
        found += errors
        # A dead link is the fault of the file that has it, or of the edit that deletes its target.
        targets = (head.resolver.resolve(e.target, e.path) for e in errors if e.target)
        blamed = {error.path for error in errors}.union(targets)
        if blamed.isdisjoint(rest):
            return {}, found
        rest = {path: data for path, data in rest.items() if path not in blamed}
    return rest, found

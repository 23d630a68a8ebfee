"""Counts a source's failed runs, so that the worker stops paying for one that always fails."""

from kbgit.base import local_files
from kbgit.base.files import append_line, read_bytes, remove
from kbgit.vault.workspace import Workspace
from kbgit.wiki.snapshot import Snapshot

MOST_UNATTENDED_RUNS = 3


def note_failure(ws: Workspace, snapshot: Snapshot, path: str, model: str) -> None:
    append_line(_record(ws, snapshot, path), model)


def forget_failures(ws: Workspace, snapshot: Snapshot, path: str) -> None:
    remove(_record(ws, snapshot, path))


def has_failed(ws: Workspace, snapshot: Snapshot, path: str) -> bool:
    return bool(read_bytes(_record(ws, snapshot, path)))


def is_given_up(ws: Workspace, snapshot: Snapshot, path: str, model: str) -> bool:
    """Another model, or a change to the source, earns it new tries."""
    runs = (read_bytes(_record(ws, snapshot, path)) or b"").decode(errors="replace").splitlines()
    return runs.count(model) >= MOST_UNATTENDED_RUNS


def _record(ws: Workspace, snapshot: Snapshot, path: str) -> str:
    return ws.places.in_state(local_files.COMPILE_ATTEMPTS, snapshot.blob_id(path))

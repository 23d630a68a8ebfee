"""Sets aside what a remote must not bring in unasked."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from kbgit.lint.finding import ERROR
from kbgit.lint.run import run_rules
from kbgit.lint.scope import Scope
from kbgit.store.repository import Store
from kbgit.vault.merging.incoming import as_dispute, unsafe_path
from kbgit.wiki import limits
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot

_KINDS = {"120000": "it is a symbolic link", "160000": "it is a submodule"}


@dataclass(frozen=True)
class Screened:
    refused: dict[str, str]  # what no vault can hold, with the reason
    too_large: tuple[str, ...]
    is_plain: bool  # whether the commit is fit to take as it is


class _Entry(NamedTuple):
    mode: str
    blob: str


def screen(store: Store, since: str, tip: str) -> Screened:
    """Check the kind, name and size of each file that changed from `since` to `tip`."""
    entries = _changed_entries(store, since, tip)
    refused = {}
    for path, entry in entries.items():
        if reason := _KINDS.get(entry.mode) or unsafe_path(path):
            refused[path] = reason
    is_plain = not refused and all(entry.mode == "100644" for entry in entries.values())
    return Screened(refused, _too_large(store, entries), is_plain)


def _changed_entries(store: Store, since: str, tip: str) -> dict[str, _Entry]:
    """Return the tree entries that `tip` adds or changes, by path."""
    fields = store.git("diff-tree", "-r", "-z", "--no-renames", since, tip).stdout.split(b"\0")
    entries = {}
    for row, path in zip(fields[::2], fields[1::2], strict=False):
        _old_mode, mode, _old_blob, blob, status = row.decode().split()
        if status != "D":
            entries[os.fsdecode(path)] = _Entry(mode, blob)
    return entries


def _too_large(store: Store, entries: dict[str, _Entry]) -> tuple[str, ...]:
    blobs = {path: entry.blob for path, entry in entries.items() if entry.mode not in _KINDS}
    listing = "".join(f"{blob}\n" for blob in blobs.values()).encode()
    sizes = store.git("cat-file", "--batch-check=%(objectsize)", stdin=listing).stdout.split()
    return tuple(p for p, size in zip(blobs, sizes, strict=True) if int(size) > limits.FILE_BYTES)


def without_markers(ours: Snapshot, merged: Snapshot) -> dict[str, bytes]:
    """Return the edits that turn the conflict markers in incoming pages into disputes."""
    incoming = {path for path in ours.changed_paths(merged) if is_page(path)}
    found = run_rules(Scope(merged, only=incoming), [("conflict-marker", ERROR)])
    return {path: as_dispute(path, merged.read(path) or b"") for path in {f.path for f in found}}

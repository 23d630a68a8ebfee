"""Sets aside what a remote must not bring in unasked."""

import os
from dataclasses import dataclass

from kbgit.lint.finding import ERROR
from kbgit.lint.run import run_rules
from kbgit.lint.scope import Scope
from kbgit.store.repository import Store
from kbgit.vault.incoming import as_dispute, unsafe_path
from kbgit.wiki import limits
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Snapshot

_KINDS = {"120000": "it is a symbolic link", "160000": "it is a submodule"}


@dataclass(frozen=True)
class Screened:
    refused: dict[str, str]  # what no vault can hold, with the reason
    too_large: tuple[str, ...]
    is_plain: bool  # whether the commit is fit to take as it is


def screen(store: Store, since: str, tip: str) -> Screened:
    """Look at the kind, name and size of each file that changed from `since` to `tip`."""
    fields = store.git("diff-tree", "-r", "-z", "--no-renames", since, tip).stdout.split(b"\0")
    entries = {
        os.fsdecode(path): (row.split()[1].decode(), row.split()[3])
        for row, path in zip(fields[::2], fields[1::2], strict=False)
        if not row.endswith(b" D")
    }
    files = {path: blob for path, (mode, blob) in entries.items() if mode not in _KINDS}
    listing = b"".join(blob + b"\n" for blob in files.values())
    sizes = store.git("cat-file", "--batch-check=%(objectsize)", stdin=listing).stdout.split()
    too_large = [p for p, size in zip(files, sizes, strict=True) if int(size) > limits.FILE_BYTES]
    refused = {}
    for path, (mode, _) in entries.items():
        if reason := _KINDS.get(mode) or unsafe_path(path):
            refused[path] = reason
    is_plain = not refused and all(mode == "100644" for mode, _ in entries.values())
    return Screened(refused, tuple(too_large), is_plain)


def without_markers(ours: Snapshot, merged: Snapshot) -> dict[str, bytes]:
    """Edits that turn the conflict markers in incoming pages into disputes."""
    incoming = {path for path in ours.changed_paths(merged) if is_page(path)}
    found = run_rules(Scope(merged, only=incoming), [("conflict-marker", ERROR)])
    return {path: as_dispute(path, merged.read(path) or b"") for path in {f.path for f in found}}

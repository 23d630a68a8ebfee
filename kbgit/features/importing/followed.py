"""Records which of the project's own files were imported, so that their pages can follow them.

Each file has a record on the memory branch, so any teammate's worker can bring it up to date.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, write_atomic
from kbgit.code.trees import Tree
from kbgit.vault.workspace import Workspace
from kbgit.wiki.ledger import LEDGER
from kbgit.wiki.snapshot import Snapshot

_FOLDER = f"{LEDGER}followed/"


@dataclass(frozen=True)
class Followed:
    """An imported file. Paths are relative to the project's root."""

    file: str
    source: str  # the file or folder that was given to `kb import`
    format: str
    blob: str = ""  # the file on the default branch when it was last read; "" if it was not there
    time: int = 0  # of the commit that gave it that content

    @property
    def path(self) -> str:
        return f"{_FOLDER}{hashlib.sha256(os.fsencode(self.file)).hexdigest()[:16]}.json"

    def render(self) -> bytes:
        return f"{json.dumps(asdict(self))}\n".encode()


def followed_files(snapshot: Snapshot) -> dict[str, Followed]:
    """Return the records by file. One that is damaged is passed over."""
    found = {}
    for path in snapshot.paths:
        if not path.startswith(_FOLDER):
            continue
        try:
            row = json.loads(snapshot.read(path) or b"")
            texts = (str(row[key]) for key in ("file", "source", "format", "blob"))
            file, source, format, blob = texts
            found[file] = Followed(file, source, format, blob, int(row["time"]))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            continue
    return found


def as_on_default_branch(main: Tree, file: str, source: str, format: str) -> Followed:
    """Return the record for a file as it is in `main`, the default branch's tree."""
    blob = main.blob(file) if main.commit else ""
    if not blob:
        return Followed(file, source, format)
    selection = ("-1", "--first-parent", "--timestamp", main.commit, "--", file)
    time, _, _ = main.repository.git("rev-list", *selection).partition(" ")
    return Followed(file, source, format, blob, int(time or 0))


def project_path(ws: Workspace, path: Path) -> str | None:
    """Return a path relative to the project's root, or None if it lies outside the project."""
    if ws.code_root is None or not path.resolve().is_relative_to(ws.code_root.resolve()):
        return None
    return path.resolve().relative_to(ws.code_root.resolve()).as_posix()


def imported_here(ws: Workspace) -> set[str]:
    """Return the uncommitted files that this user imported. No pulled record can add to them."""
    data = read_bytes(ws.places.in_state(local_files.IMPORTED_FILES)) or b""
    return {os.fsdecode(name) for name in data.split(b"\0") if name}


def add_imported_here(ws: Workspace, files: Iterable[str]) -> None:
    known = imported_here(ws)
    if not known.issuperset(files := set(files)):
        data = b"\0".join(map(os.fsencode, sorted(known | files)))
        write_atomic(ws.places.in_state(local_files.IMPORTED_FILES), data, durable=True)

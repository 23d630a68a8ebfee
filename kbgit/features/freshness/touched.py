"""Keeps, on this machine, the files that a session edited, as they were when it was captured.

The work is usually uncommitted, and may be gone by the time its note is compiled.
"""

import hashlib
import os
import time
from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.git import run_git
from kbgit.base.paths import Places
from kbgit.privacy.redact import find_secrets
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import page_name

_LARGEST_FILE = 1 << 20
_STATES_KEPT = 4
_DAYS_KEPT = 90

# For each path, the digests of its kept contents, oldest first.
_Index = dict[str, list[str]]


def touched_files(ws: Workspace, note_path: str) -> dict[str, list[bytes]]:
    """Return the contents that the note's session gave each file that it edited, oldest first."""
    files: dict[str, list[bytes]] = {}
    for path, digests in _read_index(ws.places, page_name(note_path)).items():
        for digest in digests:
            if content := read_bytes(_content_file(ws.places, digest)):
                files.setdefault(path, []).append(content)
    return files


def keep_touched(places: Places, name: str, root: str, paths: Sequence[str]) -> None:
    """Add the present state of `paths` to what is kept under `name`."""
    if not paths:
        return
    index = _read_index(places, name)
    for path in _not_ignored(root, paths):
        if digest := _keep_copy(places, Path(root, path)):
            earlier = [state for state in index.get(path, []) if state != digest]
            index[path] = [*earlier, digest][-_STATES_KEPT:]
    rows = (f"{digest} {path}\0" for path, digests in index.items() for digest in digests)
    write_atomic(_index_file(places, name), os.fsencode("".join(rows)))


def _keep_copy(places: Places, file: Path) -> str:
    """Store the file's content and return its digest, or "" if it is not one to keep."""
    if file.resolve() != file or not file.is_file() or file.stat().st_size > _LARGEST_FILE:
        return ""
    data = file.read_bytes()
    digest = hashlib.sha256(data).hexdigest()[:24]
    copy = _content_file(places, digest)
    if os.path.exists(copy):
        os.utime(copy)  # It expires by its age.
        return digest
    if find_secrets(data.decode("utf-8", "replace")):
        return ""  # Masking would change the code's fingerprint, so it is not kept at all.
    write_atomic(copy, data)
    return digest


def assign_touched(places: Places, name: str, note_path: str) -> None:
    """Hand what was kept under `name` to the note that it has become."""
    if data := read_bytes(_index_file(places, name)):
        write_atomic(_index_file(places, page_name(note_path)), data)
    remove(_index_file(places, name))


def copy_touched(places: Places, old_path: str, new_path: str) -> None:
    """Keep what is known of a note's files under its new path too."""
    for folder in ("notes", "uncommitted"):
        data = read_bytes(places.in_state(local_files.TOUCHED, folder, page_name(old_path)))
        if data is not None:
            write_atomic(places.in_state(local_files.TOUCHED, folder, page_name(new_path)), data)


def remove_touched(places: Places, note_path: str) -> None:
    for folder in ("notes", "uncommitted"):
        remove(places.in_state(local_files.TOUCHED, folder, page_name(note_path)))


def copies_of(places: Places, note_names: Collection[str]) -> list[Path]:
    """Return the kept copies of files that only these notes' sessions edited."""
    if not note_names:
        return []
    theirs: set[str] = set()
    others: set[str] = set()
    for index in Path(places.in_state(local_files.TOUCHED, "notes")).glob("*"):
        digests = chain.from_iterable(_read_index(places, index.name).values())
        if index.name in note_names:
            theirs.update(digests)
        else:
            others.update(digests)
    return [Path(_content_file(places, digest)) for digest in sorted(theirs - others)]


def drop_old_copies(ws: Workspace) -> None:
    """Drop old copies. A note that is compiled later still is anchored to the checkout."""
    for file in Path(ws.places.in_state(local_files.TOUCHED)).glob("*/*"):
        if time.time() - file.stat().st_mtime > _DAYS_KEPT * 86400:
            remove(str(file))


def _not_ignored(root: str, paths: Sequence[str]) -> list[str]:
    # Unlike check-ignore, this does not give up at a path inside a submodule.
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths[:500])
    listed = set(os.fsdecode(run_git(root, *listing, check=False).stdout).split("\0"))
    return [path for path in paths if path in listed]


def _read_index(places: Places, name: str) -> _Index:
    index: _Index = {}
    for row in os.fsdecode(read_bytes(_index_file(places, name)) or b"").split("\0"):
        digest, _, path = row.partition(" ")
        if path and digest.isalnum():
            index.setdefault(path, []).append(digest)
    return index


def _index_file(places: Places, name: str) -> str:
    return places.in_state(local_files.TOUCHED, "notes", name)


def _content_file(places: Places, digest: str) -> str:
    return places.in_state(local_files.TOUCHED, "contents", digest)

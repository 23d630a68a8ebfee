"""Remembers what an import wrote, so that importing again updates pages and adds no copies."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from kbgit.features.importing.formats.entry import Entry
from kbgit.wiki.ledger import LEDGER
from kbgit.wiki.snapshot import Snapshot, hash_blob

_FOLDER = f"{LEDGER}imports/"


class Written(NamedTuple):
    place: str
    original: str  # the blob id of the entry
    result: str  # the blob id of what was written for it


def record_path(root: Path) -> str:
    """Return the path of a folder's record. It is a hash, since the folder's path is private.

    A folder of the project is given relative to it, so that every clone finds the same record.
    """
    return f"{_FOLDER}{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}.json"


def read_record(snapshot: Snapshot, path: str) -> dict[str, Written]:
    try:
        rows = json.loads(snapshot.read(path) or b"{}")
        return {name: Written(*map(str, row)) for name, row in rows.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def render_record(record: Mapping[str, Written]) -> bytes:
    rows = (f"{json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(record.items()))
    return ("{\n" + ",\n".join(rows) + "\n}\n").encode()


def earlier_imports(
    snapshot: Snapshot, own: Mapping[str, Written], entries: tuple[Entry, ...]
) -> dict[str, Written]:
    """What became of these entries before: by the folder's `own` record, or that of a copy."""
    copies = {
        (name, written.original): written
        for path in snapshot.paths
        if path.startswith(_FOLDER)
        for name, written in read_record(snapshot, path).items()
    }
    found = {e.path: own.get(e.path) or copies.get((e.path, hash_blob(e.data))) for e in entries}
    # A record can arrive with a pull, so it may only point where an import could have written.
    return {
        entry.path: written
        for entry in entries
        if (written := found[entry.path]) and written.place in snapshot
        if written.place.startswith(("wiki/", "raw/", "attachments/", entry.role.value))
    }

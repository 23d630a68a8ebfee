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
    original: str  # the entry's fingerprint
    result: str  # the blob id of what was written for it

    @property
    def text_id(self) -> str:
        """The blob id of the entry's text."""
        return self.original.partition(" ")[0]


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


def all_records(snapshot: Snapshot) -> dict[str, dict[str, Written]]:
    """Return the record of every import, by its path."""
    paths = (path for path in snapshot.paths if path.startswith(_FOLDER))
    return {path: read_record(snapshot, path) for path in paths}


def fingerprint(entry: Entry) -> str:
    """Return the blob id of the entry's text, and then a digest of how kb has read it.

    A page is written again when either changes, as when its file gains a scope.
    """
    reading = {k: v for k, v in entry.properties.items() if v and k not in ("title", "refs")}
    if not (reading or entry.type):
        return hash_blob(entry.data)
    digest = hashlib.sha256(json.dumps([entry.type, reading], sort_keys=True).encode())
    return f"{hash_blob(entry.data)} {digest.hexdigest()[:8]}"

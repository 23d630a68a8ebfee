"""What must not be done again: sources consumed, evidence removed, proposals rejected.

Each record is a tracked file of its own, named by its key. So records never conflict in a
merge, survive a shallow clone, and are looked up without reading a file.
"""

import hashlib
from collections.abc import Iterable

from kbgit.wiki.decoding import decode
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.page import is_page
from kbgit.wiki.snapshot import Edits, Snapshot

LEDGER = ".ledger/"
CONSUMED = f"{LEDGER}consumed/"
GENERATED = f"{LEDGER}generated/"  # Ingested pages as last generated, named after them.
PULL_REQUESTS = f"{LEDGER}pull-requests/"  # A marker for each, which survives a squash.
SKIPPED = "skipped"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def _source_prefix(path: str) -> str:
    return f"{CONSUMED}{_digest(path)}-"


def record_of(path: str, blob: str) -> str:
    """Return the path of the record which says that this version of a source was consumed."""
    return _source_prefix(path) + blob[:12]


def _source_record(snapshot: Snapshot, path: str) -> str:
    return record_of(path, snapshot.blob_id(path))


def is_consumed(snapshot: Snapshot, path: str) -> bool:
    """Return True if the source, as it now reads, was compiled or skipped."""
    return _source_record(snapshot, path) in snapshot


def pending_sources(snapshot: Snapshot) -> list[str]:
    """Return the notes that are new or have changed since they were compiled."""
    return [path for path in snapshot.page_paths(NOTE_FOLDERS) if not is_consumed(snapshot, path)]


def consumed_by(snapshot: Snapshot, path: str) -> str:
    """Return the model that compiled the source, "offline", "skipped", or "" if it is pending."""
    return decode(snapshot.read(_source_record(snapshot, path)) or b"").partition("\n")[0]


def source_records(snapshot: Snapshot, path: str) -> list[str]:
    """Return the paths of the records for any version of the source."""
    prefix = _source_prefix(path)
    return [record for record in snapshot.paths if record.startswith(prefix)]


def consume(snapshot: Snapshot, path: str, by: str) -> dict[str, bytes | None]:
    """Return the edits that record who compiled this version of the source."""
    return {**requeue(snapshot, path), _source_record(snapshot, path): f"{by}\n{path}\n".encode()}


def skip(snapshot: Snapshot, path: str) -> dict[str, bytes | None]:
    return consume(snapshot, path, SKIPPED)


def requeue(snapshot: Snapshot, path: str) -> dict[str, bytes | None]:
    """Return the edits that make the source wait to be compiled again."""
    return dict.fromkeys(source_records(snapshot, path))


def remove_evidence(ids: Iterable[str]) -> dict[str, bytes | None]:
    """Return the edits that keep later compiles from citing these quotes."""
    return {f"{LEDGER}removed/{found}": b"" for found in ids}


def restore_evidence(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, bytes | None]:
    return {record: None for record in remove_evidence(ids) if record in snapshot}


def track_evidence(snapshot: Snapshot, edits: Edits) -> dict[str, bytes | None]:
    """Return further edits, which record the citations that `edits` take out or put back."""
    pages = [path for path in edits if is_page(path)]
    before = {found for path in pages for found in cited_ids(decode(snapshot.read(path) or b""))}
    after = {found for path in pages for found in cited_ids(decode(edits[path] or b""))}
    return {**remove_evidence(before - after), **restore_evidence(snapshot, after - before)}


def is_removed(snapshot: Snapshot, evidence_id: str) -> bool:
    return f"{LEDGER}removed/{evidence_id}" in snapshot


def reject(key: str) -> dict[str, bytes | None]:
    """Return the edit that keeps the item with this key from being proposed again."""
    return {f"{LEDGER}rejected/{_digest(key)}": b""}


def is_rejected(snapshot: Snapshot, key: str) -> bool:
    return f"{LEDGER}rejected/{_digest(key)}" in snapshot

"""Keeps out of git a document in raw/ that hides something in a form that the gate cannot read.

A Word file, a PDF or an encoded mail cannot be committed in part. It stays on disk, and ingestion
commits its screened text.
"""

from pathlib import PurePosixPath

from kbgit.base.files import append_line, read_bytes
from kbgit.lint.finding import Finding
from kbgit.store.repository import Store
from kbgit.wiki.snapshot import hash_blob

_ENCODED = (".docx", ".pdf", ".zip", ".eml", ".mbox", ".html", ".htm")
# The blob ids of the files that were refused, which spares each later write from parsing them.
_REFUSED = "kb-refused-originals"


def hidden_in_document(store: Store, path: str, data: bytes | None) -> Finding | None:
    """Return why the file must not be committed, if its text has a secret or a private passage."""
    if not (data and path.startswith("raw/") and path.lower().endswith(_ENCODED)):
        return None
    record, blob = str(store.git_dir / _REFUSED), hash_blob(data)
    if blob.encode() not in (read_bytes(record) or b""):
        if not _hides_something(path, data):
            return None
        append_line(record, blob)
    hint = "`kb compile` keeps the rest of its text; then move the file out of the vault"
    problem = "holds a secret or a private passage"
    return Finding(path, 1, problem, hint, rule="file", severity="error")


def _hides_something(path: str, data: bytes) -> bool:
    from kbgit.features.ingest.readers.document import AllPrivate, Blob, Failure
    from kbgit.features.ingest.readers.reading import read_blob

    for item in read_blob(Blob(PurePosixPath(path).name, path, data)):
        if isinstance(item, Failure):
            if isinstance(item.error, AllPrivate):
                return True
        elif item.was_screened:
            return True
    return False

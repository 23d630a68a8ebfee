"""Records the files that are on the branch but are kept off this disk.

The record is a commit under a private ref, so that the backup and `kb forget` cover it. Its
message lists the paths, and its tree has the earlier versions that stay on disk in their place.
"""

import json

from kbgit.store.repository import Store
from kbgit.wiki.snapshot import Edits

WITHHELD = "refs/kb/withheld"


def withheld(store: Store) -> dict[str, str]:
    """Return each withheld path, with the blob that is on disk instead, or "" if none is."""
    record = store.ref(WITHHELD)
    if not record:
        return {}
    paths = json.loads(store.read_commit(record).message)
    return {path: store.snapshot(record).blob_id(path) for path in paths}


def on_disk_instead(store: Store) -> dict[str, bytes | None]:
    """Return each withheld path, with the content that is on disk instead."""
    return {path: store.read_blob(blob) if blob else None for path, blob in withheld(store).items()}


def set_withheld(store: Store, on_disk: Edits) -> None:
    """Replace the record. Needs the lock."""
    message = json.dumps(sorted(on_disk), ensure_ascii=False)
    record = store.build_commit([], on_disk, message) if on_disk else ""
    if record != store.ref(WITHHELD):
        store.swap_ref(WITHHELD, store.ref(WITHHELD), record)

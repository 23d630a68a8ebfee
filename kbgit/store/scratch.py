"""A throwaway repository that reads a vault's objects, and keeps whatever it adds to itself."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dulwich.repo import Repo

from kbgit.base import local_files
from kbgit.base.paths import Places
from kbgit.store.repository import Store


@contextmanager
def scratch_store(store: Store, places: Places) -> Iterator[Store]:
    """Yield an empty one. The folder above it is deleted with it, and is free for other files."""
    # In the cache, so that `kb forget` deletes what a killed command left.
    parent = Path(places.in_cache(local_files.SCRATCH))
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
        vault = Path(folder).resolve() / "vault"
        Repo.init(vault, mkdir=True, default_branch=b"kb/memory").close()
        alternates = vault / ".git" / "objects" / "info" / "alternates"
        alternates.write_bytes(os.fsencode(store.git_dir / "objects") + b"\n")
        yield Store(vault, project=store.project)

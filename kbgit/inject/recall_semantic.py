"""Embeddings for the prompt hook, if the user opted in. They run in a child, with a time limit."""

import marshal
import os
import sys

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.base.paths import Places
from kbgit.inject.inject_settings import settings_files

_SECONDS = 4


def nearest(places: Places, prompt: str) -> dict[str, tuple[float, int]]:
    """For the pages nearest in meaning: the similarity, and the number of the nearest passage."""
    files, declined = (
        settings_files(places),
        places.in_cache(local_files.SEARCH, "no-semantic-hook"),
    )
    if not any(b"semantic_hook" in data for data in files) or read_cache(declined) == files:
        return {}
    import subprocess

    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "kbgit.features.query.search_semantic"],
            input=marshal.dumps((places.vault, prompt.encode("utf-8", "replace").decode())),
            capture_output=True,
            env={**os.environ, "HF_HUB_OFFLINE": "1"},  # The worker or a search fetches the model.
            timeout=_SECONDS,
        )
        if (pages := marshal.loads(done.stdout)) is None:
            write_cache(declined, files)
    except (OSError, EOFError, ValueError, subprocess.TimeoutExpired):
        return {}
    return {path: (similarity, passage) for path, similarity, passage in pages or ()}

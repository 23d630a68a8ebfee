"""What a hook can tell about the index without opening it or scanning the vault.

Three small files lie beside the index. The time of `.seen` is when the index last read the vault,
and that of `.tried` is when a hook last asked it to. `.anchored` lists the code that has pages.
"""

import os
import sys
import time

from kbgit.base import local_files
from kbgit.base.files import modified, read_bytes, write_atomic
from kbgit.base.paths import Places

_SECONDS = 1


def index_file(places: Places) -> str:
    """Return the path of the index of pages, without loading SQLite as `rank.store` does."""
    return places.in_cache(local_files.SEARCH, "pages.sqlite")


def is_ready(places: Places) -> bool:
    """Return True if there is an index to read. If not, the next command or worker builds it."""
    return os.path.exists(index_file(places))


def mark_seen(file: str, since: int) -> None:
    """Record that the index `file` holds everything saved before `since`, in nanoseconds."""
    _mark(file + ".seen", since)


def seen_at(places: Places) -> int:
    """Return the time that `mark_seen` last recorded."""
    return modified(index_file(places) + ".seen")


def is_saved_after(places: Places, path: str, when: int) -> bool:
    """Return True if the page was saved, or the folder changed, after a time in nanoseconds."""
    return when < modified(os.path.join(places.vault, path)) <= time.time_ns()


def lists_every_page(places: Places) -> bool:
    """Return True if there is an index, and no page was added or deleted by hand since."""
    return is_ready(places) and not is_saved_after(places, "wiki", seen_at(places))


def catch_up(places: Places, paths: list[str]) -> bool:
    """Have the index read any of the paths that was edited by hand, and return True if it did.

    Each edit is tried once, so that an index which cannot be written slows only one hook.
    """
    seen_or_tried = max(seen_at(places), modified(index_file(places) + ".tried"))
    if not any(is_saved_after(places, path, seen_or_tried) for path in paths):
        return False
    if not _mark(index_file(places) + ".tried", time.time_ns()):
        return False
    from kbgit.inject.child import run_briefly

    command = [sys.executable, "-P", "-m", "kbgit.index.index", places.vault, index_file(places)]
    return run_briefly(command, _SECONDS, stop=False) is not None


def _mark(path: str, when: int) -> bool:
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(path, ns=(when, when))
    except OSError:
        return False
    return True


def save_anchored_paths(file: str, code_paths: list[str]) -> None:
    """List the code paths that the pages of the index `file` refer to, for `may_have_pages`."""
    listing = b"\0".join([b"", *map(_encoded, code_paths), b""])
    if read_bytes(anchored_paths_file(file)) != listing:
        write_atomic(anchored_paths_file(file), listing)


def anchored_paths_file(file: str) -> str:
    return file + ".anchored"


def may_have_pages(places: Places, code_path: str) -> bool:
    """Return False if it is certain that no page refers to the file or to a folder above it."""
    listing = read_bytes(anchored_paths_file(index_file(places)))
    if not listing or not listing.endswith(b"\0"):
        return True
    if not lists_every_page(places):
        return True
    while code_path:
        if b"\0" + _encoded(code_path) + b"\0" in listing:
            return True
        code_path = code_path.rpartition("/")[0]
    return False


def _encoded(code_path: str) -> bytes:
    return code_path.encode("utf-8", "replace")

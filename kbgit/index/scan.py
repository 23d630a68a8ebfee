"""Lists a vault's markdown files with a stamp that changes whenever a file does."""

import os
import stat
import zlib
from itertools import compress
from operator import attrgetter

from kbgit.base.forked import fork

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

PAGE_FOLDERS = ("wiki", "packs")

Stamps = dict[str, int]

_WORTH_A_FORK = 20_000  # entries
_FOLDER, _OTHER = _NOT_STAMPS = 1, 2

# What changes whenever a file does. Unlike a string's, its hash is the same in every process.
_MARKS = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")


def stamp(status: os.stat_result) -> int:
    return hash(_MARKS(status))


def fingerprint(stamps: Stamps) -> str:
    return f"{zlib.crc32('/'.join(stamps).encode())} {hash(tuple(stamps.values()))}"


def scan(vault: str, folders: "Iterable[str]", *, may_fork: bool = False) -> Stamps:
    """Hidden files are left out, and symbolic links are never followed."""
    stamps: Stamps = {}
    waiting = [folder for folder in folders if not os.path.islink(os.path.join(vault, folder))]
    while paths := [path for folder in waiting for path in _listed(vault, folder)]:
        is_long = may_fork and len(paths) >= _WORTH_A_FORK
        found = (_look_on_two_cores if is_long else _look)(vault, paths)
        stamps.update(zip(paths, found, strict=True))
        waiting = []
        # Nearly every entry is a page, so it is quicker to take the others out afterwards.
        for path in compress(paths, map(_NOT_STAMPS.__contains__, found)):
            if stamps.pop(path, _OTHER) == _FOLDER:
                waiting.append(path)
    return stamps


def _listed(vault: str, folder: str) -> list[str]:
    try:
        names = os.listdir(os.path.join(vault, folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    prefix = folder + "/"
    return [prefix + n for n in names if n[0] != "." and (n.isascii() or _is_text(n))]


def _look(vault: str, paths: list[str]) -> list[int]:
    """For each path, its stamp if it is a page, or else what it is."""
    found = []
    # With a descriptor, each stat looks up a name or two rather than the whole path.
    handle = os.open(vault, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    lead = os.path.join(vault, "") if handle is None else ""
    try:
        for path in paths:
            try:
                status = os.lstat(lead + path, dir_fd=handle)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                found.append(_OTHER)
                continue
            if stat.S_ISREG(status.st_mode) and path.endswith(".md"):
                found.append(hash(_MARKS(status)))
            else:
                found.append(_FOLDER if stat.S_ISDIR(status.st_mode) else _OTHER)
    finally:
        if handle is not None:
            os.close(handle)
    return found


def _look_on_two_cores(vault: str, paths: list[str]) -> list[int]:
    half = len(paths) // 2
    if (child := fork(lambda: _look(vault, paths[half:]))) is None:
        return _look(vault, paths)
    try:
        return _look(vault, paths[:half]) + (child.result() or _look(vault, paths[half:]))
    finally:
        child.close()


def _is_text(name: str) -> bool:
    return not any("\ud800" <= char <= "\udfff" for char in name)


def file_status(vault: str, path: str) -> os.stat_result | None:
    """The status of a plain, visible file that is really inside the vault."""
    parts = path.split("/")
    if any(not part or part[0] == "." or "\\" in part for part in parts) or not _is_text(path):
        return None
    try:
        for depth in range(1, len(parts)):
            if os.path.islink(os.path.join(vault, *parts[:depth])):
                return None
        status = os.lstat(os.path.join(vault, *parts))
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) and not os.path.splitdrive(path)[0] else None

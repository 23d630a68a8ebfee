"""Lists a vault's markdown files with a stamp that changes whenever a file does."""

import os
import zlib
from array import array
from operator import attrgetter
from stat import S_ISDIR, S_ISREG

from kbgit.base.forked import fork

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

PAGE_FOLDERS = ("wiki", "packs")

Stamps = dict[str, int]

_WORTH_A_FORK = 20_000  # entries
_FOLDER, _OTHER = 1, 2  # in place of a stamp

# What changes whenever a file does. Unlike a string's, its hash is the same in every process.
_MARKS = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")


def stamp(status: os.stat_result) -> int:
    return hash(_MARKS(status))


class Listing:
    """Every entry under some folders, kept packed, since usually only its fingerprint is needed."""

    def __init__(self, paths: bytes, stamps: bytes) -> None:
        self.paths = paths  # with a NUL between them
        self.stamps = stamps  # 64 bits for each path: a plain file's stamp, or else what it is

    def fingerprint(self) -> str:
        return f"{zlib.crc32(self.paths)} {zlib.crc32(self.stamps)}"

    def pages(self) -> Stamps:
        """Return the stamp of each markdown file."""
        entries = zip(self.paths.decode().split("\0"), array("q", self.stamps), strict=False)
        return {
            path: found
            for path, found in entries
            if path.endswith(".md") and found not in (_FOLDER, _OTHER)
        }


def scan(vault: str, folders: "Iterable[str]") -> Stamps:
    """Return the stamp of each markdown file under the folders."""
    return list_entries(vault, folders).pages()


def list_entries(vault: str, folders: "Iterable[str]", *, may_fork: bool = False) -> Listing:
    """List the folders level by level. Hidden files are left out, and no link is followed."""
    paths: list[str] = []
    stamps = b""
    waiting = [folder for folder in folders if not os.path.islink(os.path.join(vault, folder))]
    while waiting:
        level = []
        for folder in waiting:
            level += _visible_paths(vault, folder)
        if may_fork and len(level) >= _WORTH_A_FORK:
            found = _stamps_on_two_cores(vault, level)
        else:
            found = _stamps(vault, level)
        paths += level
        stamps += found
        waiting = [level[at] for at, kind in enumerate(array("q", found)) if kind == _FOLDER]
    return Listing("\0".join(paths).encode(), stamps)


def _visible_paths(vault: str, folder: str) -> list[str]:
    try:
        names = os.listdir(os.path.join(vault, folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
    prefix = folder + "/"
    return [prefix + n for n in names if n[0] != "." and (n.isascii() or _is_text(n))]


def _stamps(vault: str, paths: list[str]) -> bytes:
    """Return, for each path, its stamp if it is a plain file, or else what it is."""
    found = array("q")
    # With a descriptor, each stat looks up a name or two rather than the whole path.
    handle = os.open(vault, os.O_RDONLY) if paths and os.stat in os.supports_dir_fd else None
    lead = os.path.join(vault, "") if handle is None else ""
    try:
        for path in paths:
            try:
                status = os.lstat(lead + path, dir_fd=handle)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                found.append(_OTHER)
                continue
            if S_ISREG(status.st_mode):
                found.append(hash(_MARKS(status)))
            else:
                found.append(_FOLDER if S_ISDIR(status.st_mode) else _OTHER)
    finally:
        if handle is not None:
            os.close(handle)
    return found.tobytes()


def _stamps_on_two_cores(vault: str, paths: list[str]) -> bytes:
    half = len(paths) // 2
    if (child := fork(lambda: _stamps(vault, paths[half:]))) is None:
        return _stamps(vault, paths)
    try:
        return _stamps(vault, paths[:half]) + (child.result() or _stamps(vault, paths[half:]))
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
    return status if S_ISREG(status.st_mode) and not os.path.splitdrive(path)[0] else None

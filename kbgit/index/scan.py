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
_Group = tuple[str, list[str]]  # a folder, and some of the names in it
# Some entries of one folder: its path, their names with a NUL between them, 64 bits for each name,
# and the paths of those that are folders. Only such plain values can be sent by another process.
Batch = tuple[str, bytes, bytes, list[str]]

_WORTH_A_FORK = 20_000  # entries
_BATCH_SIZE = 1000
_NO_PLAIN_FILE = 1  # in place of a stamp
_UNREACHABLE = (FileNotFoundError, NotADirectoryError, PermissionError)

# What changes whenever a file does. Unlike a string's, its hash is the same in every process.
_MARKS = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")


def stamp(status: os.stat_result) -> int:
    return hash(_MARKS(status))


class Listing:
    """Every entry under some folders, kept packed, since usually only its fingerprint is needed."""

    def __init__(self, batches: list[Batch]) -> None:
        self.batches = batches

    def fingerprint(self) -> str:
        of_paths = of_stamps = 0
        for folder, names, stamps, _ in self.batches:
            of_paths = zlib.crc32(names, zlib.crc32(f"\0{folder}/\0".encode(), of_paths))
            of_stamps = zlib.crc32(stamps, of_stamps)
        return f"{of_paths} {of_stamps}"

    def pages(self) -> Stamps:
        """Return the stamp of each markdown file."""
        return {
            f"{folder}/{name}": found
            for folder, names, stamps, _ in self.batches
            for name, found in zip(names.decode().split("\0"), array("q", stamps), strict=True)
            if name.endswith(".md") and found != _NO_PLAIN_FILE
        }


def scan(vault: str, folders: "Iterable[str]") -> Stamps:
    """Return the stamp of each markdown file under the folders."""
    return list_entries(vault, folders).pages()


def list_entries(vault: str, folders: "Iterable[str]", *, may_fork: bool = False) -> Listing:
    """List the folders level by level. Hidden files are left out, and no link is followed."""
    batches: list[Batch] = []
    waiting = [folder for folder in folders if not os.path.islink(os.path.join(vault, folder))]
    while waiting:
        groups = [group for folder in waiting for group in _grouped_names(vault, folder)]
        if may_fork and sum(len(names) for _, names in groups) >= _WORTH_A_FORK:
            level = _stamped_on_two_cores(vault, groups)
        else:
            level = _stamped(vault, groups)
        batches += level
        waiting = [folder for *_, inner in level for folder in inner]
    return Listing(batches)


def _grouped_names(vault: str, folder: str) -> list[_Group]:
    """Return the folder's visible names, in groups that can be shared out."""
    try:
        listed = os.listdir(os.path.join(vault, folder))
    except _UNREACHABLE:
        return []
    names = [name for name in listed if name[0] != "." and (name.isascii() or _is_text(name))]
    return [(folder, names[at : at + _BATCH_SIZE]) for at in range(0, len(names), _BATCH_SIZE)]


def _stamped(vault: str, groups: list[_Group]) -> list[Batch]:
    batches = []
    for folder, names in groups:
        try:
            batches.append(_batch(vault, folder, names))
        except _UNREACHABLE:  # The folder has gone since it was listed.
            continue
    return batches


def _batch(vault: str, folder: str, names: list[str]) -> Batch:
    """Look at each of these entries of a folder."""
    lead, handle = os.path.join(vault, folder, ""), None
    if os.stat in os.supports_dir_fd:
        # With a descriptor, each stat looks up one name rather than the whole path.
        lead, handle = "", os.open(lead, os.O_RDONLY)
    stamps, inner = [], []
    try:
        for name in names:
            try:
                status = os.lstat(lead + name, dir_fd=handle)
            except _UNREACHABLE:
                stamps.append(_NO_PLAIN_FILE)
                continue
            if S_ISREG(status.st_mode):
                stamps.append(hash(_MARKS(status)))
                continue
            stamps.append(_NO_PLAIN_FILE)
            if S_ISDIR(status.st_mode):
                inner.append(f"{folder}/{name}")
    finally:
        if handle is not None:
            os.close(handle)
    return folder, "\0".join(names).encode(), array("q", stamps).tobytes(), inner


def _stamped_on_two_cores(vault: str, groups: list[_Group]) -> list[Batch]:
    half = len(groups) // 2
    if (child := fork(lambda: _stamped(vault, groups[half:]))) is None:
        return _stamped(vault, groups)
    try:
        return _stamped(vault, groups[:half]) + (child.result() or _stamped(vault, groups[half:]))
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

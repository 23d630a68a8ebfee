"""The files of a folder or a zip archive, each read only when it is needed."""

import io
import os
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kbgit.features.ingest.readers.document import MAX_FILE_BYTES, Unreadable, too_large

Members = dict[str, Callable[[], bytes]]

_MAX_UNPACKED_BYTES = 500_000_000
_CLUTTER = frozenset({"node_modules", "__pycache__", "__MACOSX", "venv", "site-packages"})


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable((error.strerror or str(error)).lower(), "check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    return data


def folder_members(root: Path) -> Members:
    """Hidden files are left out, and so are links, which may lead out of the folder."""
    members: Members = {}
    for folder, folders, names in os.walk(root):
        folders[:] = filter(_is_wanted, folders)
        for path in (Path(folder, name) for name in names if _is_wanted(name)):
            if path.is_file() and not path.is_symlink():
                members[path.relative_to(root).as_posix()] = partial(read_file, path)
    return dict(sorted(members.items()))


def zip_members(data: bytes) -> Members:
    archive = open_zip(data)
    return {
        info.filename: partial(_unpack, archive, info)
        for info in sorted(archive.infolist(), key=lambda info: info.filename)
        if not info.is_dir() and all(map(_is_wanted, info.filename.split("/")))
    }


def open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise Unreadable("it is damaged or cut short", "export or download it again") from None
    if sum(info.file_size for info in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise Unreadable(
            f"it unpacks to more than {_MAX_UNPACKED_BYTES / 1e6:g} MB",
            "unpack it, and ingest the part that matters",
        )
    return archive


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise Unreadable("the archive is encrypted", "unpack it with its password first")
    if info.file_size > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    return archive.read(info)


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _CLUTTER

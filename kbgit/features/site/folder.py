"""Writes a site into a folder, replacing or removing only the files that kb put there."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.paths import is_vault

MANIFEST = ".kb-site"
_HEADER = "# The files that `kb view` wrote here, and may replace."
# The manifest may come with a clone, so it can name nothing but a site's own files.
_SITE_FILE = re.compile(r"index\.html|(?:assets|data|files)/\w[\w-]*\.(?:js|css|png|jpg|gif|webp)")
_FOLDERS = ("assets", "data", "files")
_HINT = "name a new or empty folder with --out"


def check_folder(folder: Path) -> None:
    """Raise unless `folder` is missing, empty or a site of kb's."""
    if vault := next((p for p in (folder, *folder.parents) if is_vault(str(p))), None):
        raise UsageError(f"{folder} is in the vault {vault}, which would commit the site", _HINT)
    if blocking := next((p for p in (folder, *folder.parents) if p.is_file()), None):
        raise UsageError(f"{blocking} is a file, not a folder", _HINT)
    if folder.is_dir() and _read_manifest(folder) is None:
        names = (name for name in os.listdir(folder) if not name.endswith(".kbtmp"))
        if any(name != ".DS_Store" for name in names):
            raise UsageError(f"{folder} holds files that are not a site of kb's", _HINT)


def write_site(folder: Path, files: Mapping[str, bytes], mode: int) -> None:
    """Write `files` into `folder`, and remove those of an earlier site that are no longer in it."""
    old = _read_manifest(folder) or set()
    taken = [name for name in _FOLDERS if (folder / name).is_symlink()]
    taken += [name for name in files if name not in old and os.path.lexists(folder / name)]
    if taken:
        raise UsageError(f"kb did not write {folder / taken[0]}", f"move it away, or {_HINT}")
    try:
        # Listed first, so that the next run can clear up after a killed one.
        _write_manifest(folder, old | files.keys(), mode)
        for name, data in files.items():
            write_atomic(str(folder / name), data, mode=mode)
        for name in old - files.keys():
            remove(str(folder / name))
        _write_manifest(folder, set(files), mode)
    except OSError as error:
        raise KbError(f"cannot write the site to {folder}: {error.strerror}", _HINT) from error


def _read_manifest(folder: Path) -> set[str] | None:
    """Return the files that kb wrote to `folder`, or None if it holds no site of kb's."""
    lines = (read_bytes(str(folder / MANIFEST)) or b"").decode(errors="replace").splitlines()
    if lines[:1] != [_HEADER]:
        return None
    return set(filter(_SITE_FILE.fullmatch, lines))


def _write_manifest(folder: Path, names: set[str], mode: int) -> None:
    text = "\n".join([_HEADER, *sorted(names), ""])
    write_atomic(str(folder / MANIFEST), text.encode(), mode=mode)

"""Writes a pack out: as a folder to share, or as a block that kb keeps current in a file."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kbgit.base import local_files
from kbgit.base.errors import KbError, NotFound, UsageError
from kbgit.base.files import read_bytes, write_atomic
from kbgit.features.packs import locating
from kbgit.features.packs.building import build
from kbgit.features.packs.entries import MOST_ENTRIES, Entry
from kbgit.features.packs.markers import with_block
from kbgit.features.packs.portable import MANIFEST, PAGES, export_files
from kbgit.features.packs.reading import doubts_about, pack_contents, pages_now, show_pack
from kbgit.features.packs.versions import latest_versions
from kbgit.privacy.snapshots import screened_snapshot
from kbgit.store.change_hooks import watch_plain_git
from kbgit.vault.workspace import Workspace
from kbgit.wiki.names import file_name
from kbgit.wiki.snapshot import Snapshot, memory_snapshot
from kbgit.wiki.writing import new_page


@dataclass(frozen=True)
class Exported:
    name: str
    version: str
    files: tuple[str, ...]
    left_out: tuple[str, ...] = ()  # pages that are stale or disputed


class _KeptBlock(NamedTuple):
    pack: str
    file: str  # an absolute path


def export_folder(ws: Workspace, name: str, folder: Path, *, dry_run: bool = False) -> Exported:
    """Build the pack if it has changed, and write it where `kb pack install` can read it."""
    if name == locating.DIGEST:
        raise UsageError("the digest cannot be installed elsewhere", "leave out --out to print it")
    _check_can_overwrite(folder)
    home = locating.vault_holding(ws, name)
    last = latest_versions(home.head()).get(name)
    if last and last.scope.kind == "installed":
        number = last.number
    else:
        number = build(ws, name, dry_run=dry_run).version
    entries = pack_contents(home, name).entries[:MOST_ENTRIES]
    paths = [entry.path for entry in entries if not entry.project]
    doubts = doubts_about(home, dict.fromkeys(paths, ""))
    doubtful = [path for path in paths if doubts[path]]
    gathered = _as_pages([entry for entry in entries if entry.project])
    shown = screened_snapshot(pages_now(home))
    pages = [shown.page(path) for path in paths if path not in doubtful]
    pages += screened_snapshot(gathered).pages()
    files = export_files(name, number, show_pack(ws, name, full=True).text, pages)
    if not dry_run:
        _replace_export(folder, files)
    return Exported(name, number, tuple(files), tuple(doubtful))


def _as_pages(entries: list[Entry]) -> Snapshot:
    """Return a page for each preference that the person pack gathered from a project."""
    files: dict[str, bytes] = {}
    for entry in entries:
        meta = {"title": entry.title, "type": entry.type, "summary": entry.summary}
        files[file_name(entry.title, files)] = new_page(meta, entry.text)
    return memory_snapshot(files)


def _check_can_overwrite(folder: Path) -> None:
    is_new = not folder.is_file() and all(entry.name == ".git" for entry in folder.glob("*"))
    if not is_new and not (folder / MANIFEST).exists():
        raise UsageError(f"{folder} holds other files", "name a new folder, or an earlier export")


def _replace_export(folder: Path, files: dict[str, bytes]) -> None:
    for old in folder.glob(f"{PAGES}*.md"):
        old.unlink()
    for path, data in files.items():
        write_atomic(str(folder / path), data, mode=0o666)


def keep_block(
    ws: Workspace, name: str, file: Path, *, stop: bool = False, dry_run: bool = False
) -> Exported:
    """Keep the pack's block between markers in `file` from now on, or with `stop` take it out."""
    if name == locating.DIGEST or "@" in name or locating.vault_holding(ws, name) is not ws:
        raise UsageError(
            f"{name} cannot be kept in a project's file", "only the project's own current packs can"
        )
    block = _KeptBlock(name, os.path.realpath(file))
    kept = [other for other in _kept_blocks(ws) if other != block]
    text, version = None, ""
    if not stop:
        pack = show_pack(ws, name)
        text, version = pack.text, pack.version
        kept.append(block)
    if not dry_run:
        _write_block(name, block.file, text)
        _save_kept_blocks(ws, kept)
        watch_plain_git(ws.store)
    return Exported(name, version, (block.file,))


def update_blocks(ws: Workspace) -> None:
    """Bring every block that `keep_block` was asked to keep up to date."""
    for name, file in _kept_blocks(ws):
        # A person who deletes the markers, or checks out a branch without them, gets no new ones.
        if f"kb:{name} ".encode() in (read_bytes(file) or b""):
            watch_plain_git(ws.store)
            _write_block(name, file, _current_block(ws, name))


def _current_block(ws: Workspace, name: str) -> str:
    try:
        return show_pack(ws, name).text
    except NotFound:  # The markers stay, since a rollback may bring the pack back.
        return f"The pack {name} no longer exists."


def _write_block(name: str, file: str, text: str | None) -> None:
    before = read_bytes(file)
    try:
        after = with_block(before or b"", name, text)
    except ValueError as error:
        raise KbError(f"{file} {error}", "correct or remove kb's markers there") from None
    if after != (before or b""):
        write_atomic(file, after, mode=0o666 if before is None else os.stat(file).st_mode)


def _kept_blocks(ws: Workspace) -> list[_KeptBlock]:
    """Return the blocks that kb keeps current for this vault."""
    try:
        stored = json.loads(read_bytes(ws.places.in_state(local_files.PACK_BLOCKS)) or b"[]")
    except ValueError:
        return []
    return [_KeptBlock(name, str(ws.vault.parent / file)) for name, file in stored]


def _save_kept_blocks(ws: Workspace, kept: list[_KeptBlock]) -> None:
    """Store the list. A file beside the vault gets a relative path, to move with the project."""
    stored = [[name, file.removeprefix(f"{ws.vault.parent}{os.sep}")] for name, file in kept]
    write_atomic(
        ws.places.in_state(local_files.PACK_BLOCKS), json.dumps(stored).encode(), durable=True
    )

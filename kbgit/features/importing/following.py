"""The worker's task that keeps imported pages in step with their files in the project."""

from dataclasses import replace
from pathlib import Path

from kbgit.code.repository import Repository
from kbgit.code.trees import Tree, checked_out
from kbgit.features.importing.followed import (
    Followed,
    as_on_default_branch,
    followed_files,
    imported_here,
    project_path,
)
from kbgit.features.importing.formats.formats import NothingToImport, read_bundle
from kbgit.features.importing.record import read_record, record_path
from kbgit.features.importing.run import import_bundle
from kbgit.vault.workspace import Workspace
from kbgit.wiki.snapshot import Snapshot


def follow_imported_files(ws: Workspace) -> None:
    """Import again each file that has changed on the default branch. It takes no model.

    Work in progress is left alone, since the pages are shared with people who do not have it.
    """
    root = ws.code_root
    if root is None:
        return
    head = ws.head()
    records = _without_records(head, root) | followed_files(head)
    if not records:
        return
    uncommitted = imported_here(ws)
    due: dict[tuple[str, str], set[str]] = {}
    with Repository(root) as repository:
        main, disk = Tree(repository, repository.default_branch), checked_out(repository)
        for record in records.values():
            if _is_due(record, main, disk, uncommitted):
                due.setdefault((record.source, record.format), set()).add(record.file)
    for (source, format), files in due.items():
        _follow(ws, root / source, format, files)


def _without_records(head: Snapshot, root: Path) -> dict[str, Followed]:
    """Return the files imported from the project's top folder by a kb that did not follow them."""
    places = (written.place for written in read_record(head, record_path(root.resolve())).values())
    files = {head.page(place).value("imported_from") for place in places if place in head}
    return {file: Followed(file, ".", "project") for file in files if file}


def _is_due(record: Followed, main: Tree, disk: Tree, uncommitted: set[str]) -> bool:
    on_disk = disk.blob(record.file)
    blob = main.blob(record.file) if main.commit else ""
    if not blob:
        return bool(on_disk) and record.file in uncommitted and record.file not in disk.tracked
    if blob == record.blob or blob != on_disk:
        return False
    # A clone that is behind must not undo what a teammate's worker has followed.
    return as_on_default_branch(main, record.file, record.source, record.format).time >= record.time


def _follow(ws: Workspace, source: Path, format: str, files: set[str]) -> None:
    if project_path(ws, source) is None or not source.exists():
        return
    try:
        bundle = read_bundle(source, ws.exclusions, format, ws.vault, ws.code_root)
    except NothingToImport:
        return  # The pages stay, and their refs show that the file has changed.
    shared = tuple(entry for entry in bundle.entries if not entry.personal)
    changed = {
        entry.file for entry in shared if project_path(ws, bundle.root / entry.file) in files
    }
    import_bundle(ws, replace(bundle, entries=shared), following=changed)

"""The worker's task that rebuilds the project's generated pages when their code has changed."""

from contextlib import suppress
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.code.anchors import Anchorer
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.features.freshness.refresh import find_cases
from kbgit.features.ingest.regenerate import GeneratedPages
from kbgit.features.ingest.repository.run import learn_repository
from kbgit.features.ingest.run import Run
from kbgit.features.ingest.stored import NOTES
from kbgit.vault.workspace import Workspace, open_workspace
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.source import Source

_ORIGIN_PREFIX = "repository:"


def rebuild_generated_pages(ws: Workspace) -> None:
    """Map the default branch again, with no model, if that has outdated a generated page.

    Pages that a model wrote stay as they are.
    """
    if ws.checkout is None or ws.settings.text("compile.when") == "manual":
        return
    head, root = ws.head(), Path(ws.checkout.root).resolve()
    folders = _ingested_folders(head, root)
    if not folders:
        return
    last_seen = ws.places.in_cache(local_files.REBUILT)
    with Repository(root) as repository:
        tip = repository.default_branch
        if not tip or read_cache(last_seen) == tip:
            return
        anchorer = Anchorer(Tree(repository, tip))
        due = [folder for note, folder in folders.items() if _is_due(ws, head, anchorer, note)]
    # A map takes its name from its folder, which must not be a linked worktree's.
    main_root = Path(ws.checkout.main_root)
    if due and root != main_root and (main_root / ".git").is_dir():
        ws, root = open_workspace(ws.vault, main_root), main_root
    for folder in due:
        learn_repository(Run(ws, None), Source.repo(root / folder, branch=tip))
    with suppress(OSError):
        write_cache(last_seen, tip)


def _ingested_folders(head: Snapshot, root: Path) -> dict[str, str]:
    """Return the project's folders that were ingested as repositories, by their source's note."""
    folders = {}
    for note in head.pages(NOTES):
        origin = note.value("origin")
        if origin.startswith(_ORIGIN_PREFIX) and origin.isprintable():
            folder = origin.removeprefix(_ORIGIN_PREFIX)
            place = (root / folder).resolve()
            if place.is_relative_to(root) and place.is_dir():
                folders[note.path] = folder
    return folders


def _is_due(ws: Workspace, head: Snapshot, anchorer: Anchorer, note: str) -> bool:
    pages = map(head.page, GeneratedPages(head, note).paths)
    paths = [page.path for page in pages if page.refs and page.value("made_by") == "offline"]
    cases = find_cases(ws, head, anchorer, paths) if paths else []
    # Pages made from a branch that is still unmerged must not be put back to the default branch's.
    return any(case.is_outdated for case in cases) and not any(case.is_unmerged for case in cases)

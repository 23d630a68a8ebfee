"""Files that a person or a tool, such as Obsidian's Web Clipper, has put in raw/."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from kbgit.base.failures import clear_failure
from kbgit.features.compile import attempts
from kbgit.features.ingest.readers.document import Blob, Document, Failure
from kbgit.features.ingest.readers.formats import SUFFIXES
from kbgit.store import worktree
from kbgit.vault.failures import record_failure
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.snapshot import Snapshot

if TYPE_CHECKING:
    from kbgit.features.ingest.run import Ingested, Progress, Run

_TASK = "ingest"


def dropped(ws: Workspace) -> list[str]:
    """Those that are new or have changed since they were read."""
    snapshot = _with_disk(ws)
    return sorted(
        p for p in snapshot.paths if _is_source(p) and not ledger.is_consumed(snapshot, p)
    )


def take_dropped(
    ws: Workspace,
    dry_run: bool = False,
    unattended: bool = False,
    progress: "Progress | None" = None,
    redo: bool = False,
) -> "Ingested":
    """Putting a file in raw/ is the request to ingest it, so nothing is asked.

    With `redo`, the model also reads the documents that were ingested offline.
    """
    from kbgit.features.ingest.run import Ingested, Run
    from kbgit.vault.models import model_for
    from kbgit.vault.spend import pause_reason

    snapshot = _with_disk(ws)
    read_by = {p: ledger.consumed_by(snapshot, p) for p in snapshot.paths if _is_source(p)}
    if not dry_run and ledger.SKIPPED not in read_by.values():
        clear_failure(ws.places, _TASK)
    again = [p for p, by in read_by.items() if redo and by == "offline" and p.endswith(".md")]
    if not (paths := sorted(p for p, by in read_by.items() if not by or p in again)):
        return Ingested()
    run = Run(ws, model_for(ws, unattended), dry_run)
    run.detail = progress or run.detail
    for path in paths:
        if unattended and run.model and pause_reason(ws):
            break
        if unattended and attempts.is_given_up(ws, snapshot, path, run.made_by):
            record_failure(ws.places, _TASK, f"{path} keeps failing; `kb compile` tries again")
        elif not _take(run, path, redo=path in again and run.model is not None) and not dry_run:
            attempts.note_failure(ws, snapshot, path, run.made_by)
    if (failed := run.ingested().failed) and not dry_run:
        record_failure(ws.places, _TASK, f"{failed[0].origin}: {failed[0].message}")
    return run.ingested()


def chore(ws: Workspace) -> None:
    if ws.settings.text("compile.when") != "manual":
        take_dropped(ws, unattended=True)


def _take(run: "Run", path: str, redo: bool) -> bool:
    """Whether the file is done with. One that cannot be read is reported once, and is."""
    from kbgit.features.ingest.documents.run import learn

    committed, disk = run.snapshot(), _with_disk(run.ws)
    documents = []
    for item in _read(disk, path):
        if isinstance(item, Failure):
            run.report(item, path)
        elif item.format != "repo":  # A repository's map is rebuilt from its code, not read.
            documents.append(item)
    # The gate holds back a file with a secret in it, so that one gets a redacted copy.
    is_in_place = path.endswith(".md") and committed.blob_id(path) == disk.blob_id(path)
    failures = len(run.ingested().failed)
    learn(run, documents, path if is_in_place else "", redo)
    if len(run.ingested().failed) > failures:
        return False
    base = run.snapshot()
    seen = base.with_edits({path: disk.read(path)})
    if not ledger.is_consumed(seen, path):
        by = run.made_by if documents else ledger.SKIPPED
        run.publish(base, f"Mark {path} as read", ledger.consume(seen, path, by), path)
    return True


def _read(snapshot: Snapshot, path: str) -> Iterator[Document | Failure]:
    from kbgit.features.ingest.documents.stored import read_raw
    from kbgit.features.ingest.readers.reading import finished, read_blob

    if path.endswith(".md") and (own := read_raw(snapshot.page(path))):
        yield finished(own)
        return
    for item in read_blob(Blob(PurePosixPath(path).name, path, snapshot.read(path) or b"")):
        # A saved page, like a clipping, is the web's word and not its saver's.
        if isinstance(item, Document) and item.format == "html":
            item = replace(item, from_web=True)
        yield item


def _is_source(path: str) -> bool:
    is_document = PurePosixPath(path).suffix.lower() in SUFFIXES or path.endswith(".zip")
    return path.startswith("raw/") and not path.startswith(NOTE_FOLDERS) and is_document


def _with_disk(ws: Workspace) -> Snapshot:
    """What is committed, with raw/ as it is on disk."""
    changed = (path for path in worktree.dirty_paths(ws.store, refresh=False) if _is_source(path))
    return ws.head().with_edits(
        {p: worktree.read_file(ws.vault, p) for p in changed if worktree.is_writable(ws.vault, p)}
    )

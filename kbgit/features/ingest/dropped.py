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
    """Return the documents in raw/ that are new or have changed since they were read."""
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
    """Ingest the files in raw/ that have not been read, and return what was done.

    Putting a file there is the request to ingest it, so nothing is asked. With `redo`, the model
    also reads the documents that were ingested offline.
    """
    from kbgit.features.ingest.run import Ingested, Run
    from kbgit.vault.models import model_for

    snapshot = _with_disk(ws)
    read_by = {p: ledger.consumed_by(snapshot, p) for p in snapshot.paths if _is_source(p)}
    if not dry_run and ledger.SKIPPED not in read_by.values():
        clear_failure(ws.places, _TASK)
    paths = _paths_to_read(read_by, redo)
    if not paths:
        return Ingested()
    run = Run(ws, model_for(ws, unattended), dry_run)
    if progress:
        run.detail = progress
    _take_each(run, snapshot, paths, unattended)
    done = run.ingested()
    if done.failed and not dry_run:
        record_failure(ws.places, _TASK, f"{done.failed[0].origin}: {done.failed[0].message}")
    return done


def _paths_to_read(read_by: dict[str, str], redo: bool) -> list[str]:
    """`read_by` says what has read each file: a model, "offline", or "" for nothing yet."""
    paths = []
    for path, reader in sorted(read_by.items()):
        needs_upgrade = redo and reader == "offline" and path.endswith(".md")
        if not reader or needs_upgrade:
            paths.append(path)
    return paths


def _take_each(run: "Run", snapshot: Snapshot, paths: list[str], unattended: bool) -> None:
    """Unattended, it stops at the spending cap and passes over files that keep failing."""
    from kbgit.vault.spend import pause_reason

    ws = run.ws
    for path in paths:
        if unattended and run.model and pause_reason(ws):
            return
        if unattended and attempts.is_given_up(ws, snapshot, path, run.made_by):
            record_failure(ws.places, _TASK, f"{path} keeps failing; `kb compile` tries again")
            continue
        redo = run.model is not None and bool(ledger.consumed_by(snapshot, path))
        is_done = _take(run, path, redo)
        if not is_done and not run.dry_run:
            attempts.note_failure(ws, snapshot, path, run.made_by)


def ingest_unattended(ws: Workspace) -> None:
    """Ingest the files that were put in raw/, unless the user compiles by hand."""
    if ws.settings.text("compile.when") != "manual":
        take_dropped(ws, unattended=True)


def _take(run: "Run", path: str, redo: bool) -> bool:
    """Ingest one file. Return False if it should be tried again; an unreadable one is not."""
    from kbgit.features.ingest.documents.run import learn

    committed, disk = run.snapshot(), _with_disk(run.ws)
    documents = []
    for item in _read(disk, path):
        if isinstance(item, Failure):
            run.report(item, path)
        elif item.format != "repo":  # A repository's map is rebuilt from its code, not read.
            documents.append(item)
    # A file with a secret in it is never committed, so that one gets a redacted copy.
    is_in_place = path.endswith(".md") and committed.blob_id(path) == disk.blob_id(path)
    failures = run.failure_count
    learn(run, documents, path if is_in_place else "", redo)
    if run.failure_count > failures:
        return False
    base = run.snapshot()
    seen = base.with_edits({path: disk.read(path)})
    if not ledger.is_consumed(seen, path):
        by = run.made_by if documents else ledger.SKIPPED
        run.publish(base, f"Mark {path} as read", ledger.consume(seen, path, by), path)
    return True


def _read(snapshot: Snapshot, path: str) -> Iterator[Document | Failure]:
    from kbgit.features.ingest.readers.reading import finished, read_blob
    from kbgit.features.ingest.stored import read_raw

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

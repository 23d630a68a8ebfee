"""The background process that hooks wake. It stays only while a session is going on."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kbgit.base import inbox, paths, wake
from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure
from kbgit.base.log import log_debug, write_log
from kbgit.base.paths import Places
from kbgit.base.relocation import project_places
from kbgit.features.capture import schedule
from kbgit.features.capture.backfill import backfill_if_requested
from kbgit.features.capture.killed import queue_unreported
from kbgit.features.capture.pause import is_paused
from kbgit.features.capture.positions import open_positions
from kbgit.features.capture.run import Run
from kbgit.features.capture.transcripts.records import ends_mid_record
from kbgit.features.compile import expiry
from kbgit.features.compile.run import compile_sources
from kbgit.features.disputes import noticing
from kbgit.features.freshness import states as freshness
from kbgit.features.freshness import touched, unattended
from kbgit.features.freshness.scope_offer import offer_conversion
from kbgit.features.importing.following import follow_imported_files
from kbgit.features.ingest import dropped
from kbgit.features.ingest.repository.rebuilding import rebuild_generated_pages
from kbgit.features.packs import exporting
from kbgit.features.query import search_semantic
from kbgit.features.setup.status import vault_fault
from kbgit.features.sync import automatic as sync
from kbgit.features.upkeep import dream
from kbgit.store.authorship import in_background
from kbgit.vault.caches import refresh as caches
from kbgit.vault.error_handler import screened_traceback
from kbgit.vault.failures import record_failure
from kbgit.vault.safekeeping import keep_what_is_seen
from kbgit.vault.workspace import Workspace, open_workspace

# Run after capture and compile, in this order, for each worktree that woke the worker.
TASKS: dict[str, Callable[[Workspace], object]] = {
    "ingest": dropped.ingest_unattended,
    "expired-bugs": expiry.retire_expired_bugs,
    "imported-files": follow_imported_files,
    "generated-pages": rebuild_generated_pages,
    "scope": offer_conversion,
    "freshness": freshness.recheck_all_pages,
    "refresh": unattended.refresh_unattended,
    "dream": dream.dream_if_due,
    "sync": sync.sync_unattended,
    "disputes": noticing.ask_unattended,
    "hand-edits": keep_what_is_seen,
    "caches": caches.refresh_if_outdated,
    "pack-blocks": exporting.update_blocks,
    "touched": touched.drop_old_copies,
    "embeddings": search_semantic.embed_unattended,
}
_POLL_SECONDS = 0.2
_LOCK_TRIES = 5


def run_worker(vault_path: str | None, cwd: Path) -> None:
    """Work until nothing is left. Does nothing if the vault has a worker already."""
    places = _places(vault_path, cwd)
    while os.path.isdir(places.state) and (lock := _lock(places)) is not None:
        try:
            with _reporting(places, "worker"), in_background():
                _serve(places, cwd)
        finally:
            os.close(lock)
        # A hook that came just before the lock was released has started nobody.
        if _is_gone(places) or not wake.waiting_calls(places):
            return


def _lock(places: Places) -> int | None:
    """Take the worker's lock and return its descriptor, or None if another worker has it."""
    # `kb status` and the hooks hold the lock for an instant, to see whether a worker does.
    for _ in range(_LOCK_TRIES):
        if (lock := wake.lock_worker(places)) is not None:
            return lock
        time.sleep(_POLL_SECONDS / _LOCK_TRIES)
    return None


def _serve(places: Places, cwd: Path) -> None:
    """Capture, compile and run the other tasks, again and again while a session is going on."""
    while True:
        folders = wake.take_calls(places) or [str(cwd)]
        workspaces = _workspaces(places, folders)
        ws = workspaces[0]
        if fault := vault_fault(ws):
            record_failure(places, "worker", fault)
            return  # The inbox keeps its sessions until the vault is repaired.
        clear_failure(places, "worker")
        wait = None
        with _reporting(places, "capture"):
            backfill_if_requested(ws)
        with _reporting(places, "capture"):
            wait = _capture(ws)
        with _reporting(places, "compile"):
            _compile(ws)
        for each in workspaces:
            _run_tasks(places, each)
        if wait is None or not _sleep(places, wait):
            return


def _run_tasks(places: Places, ws: Workspace) -> None:
    for name, task in TASKS.items():
        if _is_gone(places):
            return
        # The suffix keeps this record apart from one that the task keeps of its own failures.
        with _reporting(places, f"{name}-chore"):
            task(ws)
            clear_failure(places, f"{name}-chore")


def _capture(ws: Workspace) -> float | None:
    """Capture what is in the inbox. Return the seconds until a session falls idle, or None."""
    if is_paused(ws.places):
        _shrink_inbox(ws.places)
        return None
    queue_unreported(ws)
    entries = inbox.queued(ws.places)
    waits = []
    with open_positions(ws.places) as positions:
        run = Run(ws, positions, unattended=True)
        for entry in entries:
            wait = schedule.seconds_until_idle(ws, entry)
            is_over = entry.closing or not wait
            if is_over:
                schedule.request_compile(ws)
            if not run.queued(entry, patient=not is_over):
                continue  # The next hook tries it again.
            if is_over and not (wait and ends_mid_record(Path(entry.transcript))):
                inbox.dequeue(entry)
            else:
                waits.append(wait)
        run.finish()
    return min(waits, default=None)


def _shrink_inbox(places: Places) -> None:
    """Drop all but the last event of each transcript, which is enough to remember it by."""
    for entry in inbox.queued(places):
        entry.events.pop()
        inbox.dequeue(entry)


def _compile(ws: Workspace) -> None:
    if schedule.compile_is_due(ws):
        compiled = compile_sources(ws, unattended=True)
        if not compiled.paused:
            schedule.record_compile(ws, did_work=bool(compiled.sources or compiled.failed))


def _sleep(places: Places, seconds: float) -> bool:
    """Wait until a hook calls or the time is up. Return False if the vault has gone."""
    deadline = time.time() + seconds
    while not _is_gone(places):
        if wake.waiting_calls(places) or time.time() >= deadline:
            return True
        time.sleep(_POLL_SECONDS)
    return False


def _is_gone(places: Places) -> bool:
    """Return True if the vault was deleted, or kb was turned off for it."""
    # A task that was under way may have made the folder again, to write a file in it.
    return not (paths.is_vault(places.vault) and places.enabled)


def _workspaces(places: Places, folders: list[str]) -> list[Workspace]:
    """Open the vault once for each worktree that these folders are in."""
    opened = (open_workspace(places.vault, folder) for folder in folders)
    return list({ws.code_root: ws for ws in opened}.values())


def _places(vault_path: str | None, cwd: Path) -> Places:
    try:
        return open_workspace(vault_path, cwd).places
    except KbError as error:
        # Nobody reads this process's output, so `kb status` has to show why it did nothing.
        checkout = paths.find_checkout(os.path.dirname(vault_path) if vault_path else str(cwd))
        if checkout and (places := project_places(checkout)):
            record_failure(places, "worker", error.message)
        raise


@contextmanager
def _reporting(places: Places, task: str) -> Iterator[None]:
    """Record a task's failure, even by a bug, so that it keeps no other task from running."""
    log_debug("worker", f"starting {task} for {places.vault}")
    try:
        yield
    except Exception as error:
        if not _is_gone(places):
            write_log(f"worker, {task}", screened_traceback(error))
            expected = isinstance(error, KbError | OSError)
            message = str(error) if expected else f"unexpected {type(error).__name__}: {error}"
            record_failure(places, task, message)

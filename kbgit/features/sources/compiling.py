"""`kb compile`: first take in whatever is waiting to become a note, then compile."""

from collections.abc import Sequence
from dataclasses import replace

from kbgit.base.errors import NotFound
from kbgit.features.capture.redo import recapture, uncommitted_offline_notes
from kbgit.features.capture.run import capture
from kbgit.features.compile.run import Compiled, Progress, Redo, compile_sources
from kbgit.features.disputes.noticing import ask_about_new_pages
from kbgit.features.ingest.dropped import take_dropped
from kbgit.vault.local_notes import local_paths
from kbgit.vault.models import model_for
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.workspace import Workspace
from kbgit.wiki.contradictions import describe_disputes
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.page import page_name


def compile_everything(
    ws: Workspace,
    names: Sequence[str] = (),
    *,
    redo: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    on_step: OnStep = ignore_steps,
) -> Compiled:
    """Queued transcripts and files dropped into `raw/` included, unless `names` picks notes."""
    only = [_find_note(ws, name) for name in names] or None
    taken = Compiled() if only or dry_run else _take_in(ws, redo, progress)
    redo_steps = Redo(uncommitted_offline_notes, recapture) if redo else None
    done = compile_sources(ws, only, redo=redo_steps, dry_run=dry_run, on_step=on_step)
    if not (dry_run or done.paused):
        done = _checked_for_contradictions(ws, done, progress)
    return replace(
        done,
        outcomes=taken.outcomes + done.outcomes,
        sources=taken.sources + done.sources,
        failed=taken.failed + done.failed,
        paused=taken.paused or done.paused,
        dropped=taken.dropped + done.dropped,
        cost=taken.cost + done.cost,
    )


def _checked_for_contradictions(
    ws: Workspace, done: Compiled, progress: Progress | None
) -> Compiled:
    model = model_for(ws)
    noticed = ask_about_new_pages(ws, model, progress)
    pages = [*done.pages, *(path for path, _ in noticed.pairs)]
    warnings = filter(None, [*describe_disputes(ws.head(), pages), noticed.problem])
    return replace(done, warnings=tuple(warnings), cost=done.cost + (model.cost if model else 0.0))


def _take_in(ws: Workspace, redo: bool, progress: Progress | None) -> Compiled:
    captured = capture(ws, progress=progress)
    ingested = take_dropped(ws, progress=progress, redo=redo)
    return Compiled(
        outcomes=(*captured.outcomes, *ingested.outcomes),
        sources=tuple(each.raw for each in ingested.results if each.status in ("added", "updated")),
        failed=(*captured.failed, *((bad.origin, bad.message) for bad in ingested.failed)),
        paused=captured.paused,
        dropped=ingested.dropped,
        cost=captured.cost + ingested.cost,
    )


def _find_note(ws: Workspace, name: str) -> str:
    notes = [*ws.head().page_paths(NOTE_FOLDERS), *local_paths(ws.places)]
    for path in notes:
        if name == path or page_name(name) == page_name(path):
            return path
    raise NotFound(f"there is no source named {name}", "`kb sources` lists them")

"""What `kb capture` and `kb init` show as they learn from sessions."""

from collections.abc import Iterator

from kbgit.cli.invocation import Invocation, exit_code, price
from kbgit.cli.progress import progress_bars
from kbgit.features.capture.backfill import Backlog, backfill, compile_backfill, find_backlog
from kbgit.features.capture.run import Captured
from kbgit.features.compile.run import Compiled
from kbgit.wiki.change import counted


def look_at_past_sessions(ctx: Invocation) -> Backlog:
    """Find the sessions that have not been captured, and say what they would cost."""
    with progress_bars(ctx) as on_step:
        backlog = find_backlog(ctx.workspace, on_step)
    if backlog.sessions:
        size = f"{backlog.characters:,} new characters"
        ctx.note(f"Found {_sessions(backlog)} with {size}, at {_estimate(ctx, backlog)}")
    return backlog


def backfill_question(ctx: Invocation, backlog: Backlog) -> str:
    return f"Learn from {_sessions(backlog)}, at {_estimate(ctx, backlog)}?"


def learn_from(
    ctx: Invocation, backlog: Backlog, dry_run: bool = False
) -> tuple[Captured, Compiled]:
    """Capture and compile the backlog, with progress bars."""
    try:
        with progress_bars(ctx) as on_step:
            done = backfill(ctx.workspace, backlog, dry_run, on_step)
            if dry_run:
                return done, Compiled()
            return done, compile_backfill(ctx.workspace, done, on_step)
    except KeyboardInterrupt:
        ctx.note("Stopped. Nothing was lost, and `kb capture --all` goes on from here.")
        raise


def report_capture(
    ctx: Invocation,
    done: Captured,
    dry_run: bool,
    compiled: Compiled | None = None,
    **fields: object,
) -> int:
    """Emit what was captured, and what was `compiled` after it. Returns the exit code."""
    compiled = compiled or Compiled()
    failed = [*done.failed, *compiled.failed]
    errors = [f"{path}: {message}" for path, message in failed]
    if paused := done.paused or compiled.paused:
        errors.append(f"{paused}; run it again later")
    for notice in done.notices:
        ctx.note(notice)
    for error in errors:
        ctx.note(f"error: {error}")

    commit = _last_commit(done)
    data = {**vars(done), "commit": commit, **fields}
    data["failed"] = [{"source": path, "message": message} for path, message in failed]
    lines = [*_committed_lines(done, dry_run), *_local_lines(done, dry_run)]
    if not lines and not errors:
        lines.append("Nothing new to capture")
    if compiled.sources:
        data |= {"compiled": compiled.sources, "pages": compiled.pages}
        data["cost"] = done.cost + compiled.cost
        lines += _compiled_lines(compiled)
    elif commit:
        lines.append(
            "Make pages with `kb compile`, or leave a note out with `kb sources skip NOTE`"
        )
    if errors:
        data["error"] = errors[0]
    ctx.emit(data, "\n".join(lines))
    return exit_code(failed=bool(errors))


def _last_commit(done: Captured) -> str | None:
    for outcome in reversed(done.outcomes):
        if outcome.commit:
            return outcome.commit
    return None


def _committed_lines(done: Captured, dry_run: bool) -> Iterator[str]:
    if not done.notes:
        return
    verb = "Would capture" if dry_run else "Captured"
    what = f"{counted(len(done.notes), 'note')} with {counted(done.items, 'item')}"
    yield f"{verb} {what}{price(done.cost)}"
    for note, outcome in zip(done.notes, done.outcomes, strict=True):
        if outcome.commit:
            yield f"  {note} ({outcome.commit[:7]})"
        else:
            yield f"  {note}"


def _local_lines(done: Captured, dry_run: bool) -> Iterator[str]:
    if not done.local_notes:
        return
    verb = "Would keep" if dry_run else "Kept"
    what = f"{counted(len(done.local_notes), 'note')} with nothing to compile"
    heading = f"{verb} {what} on this machine only"
    if not done.notes:  # Otherwise the cost has been given with them.
        heading += price(done.cost)
    yield heading
    for note in done.local_notes:
        yield f"  {note}"


def _compiled_lines(compiled: Compiled) -> Iterator[str]:
    what = f"{counted(len(compiled.sources), 'source')}: {counted(len(compiled.pages), 'page')}"
    yield f"Compiled {what}{price(compiled.cost)}; `kb context` shows the brief"
    proposals = [outcome for outcome in compiled.outcomes if outcome.proposal]
    if proposals:
        yield f"Left {counted(len(proposals), 'proposal')} for `kb review`"


def _sessions(backlog: Backlog) -> str:
    return counted(len(backlog.sessions), "past session")


def _estimate(ctx: Invocation, backlog: Backlog) -> str:
    backend = ctx.workspace.settings.text("backend")
    return f"an estimated cost of ${backlog.estimated_cost:.2f} ({backend})"

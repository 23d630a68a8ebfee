"""What `kb capture` and `kb init` show as they learn from sessions."""

from kbgit.base.errors import KbError
from kbgit.cli.invocation import Invocation, price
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
            return done, Compiled() if dry_run else compile_backfill(ctx.workspace, done, on_step)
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
    failed = [*done.failed, *(compiled.failed if compiled else ())]
    paused = done.paused or (compiled.paused if compiled else "")
    errors = [f"{path}: {message}" for path, message in failed]
    errors += [f"{paused}; run it again later"] if paused else []
    for line in [*done.notices, *(f"error: {error}" for error in errors)]:
        ctx.note(line)
    commits = [outcome.commit for outcome in done.outcomes if outcome.commit]
    data = {**vars(done), "commit": commits[-1] if commits else None, **fields}
    data["failed"] = [{"source": path, "message": message} for path, message in failed]
    lines = [] if errors or done.notes or done.local_notes else ["Nothing new to capture"]
    if done.notes:
        cost = price(done.cost)
        what = f"{counted(len(done.notes), 'note')} with {counted(done.items, 'item')}"
        lines = [f"{'Would capture' if dry_run else 'Captured'} {what}{cost}"]
        for note, outcome in zip(done.notes, done.outcomes, strict=True):
            lines.append(f"  {note}" + (f" ({outcome.commit[:7]})" if outcome.commit else ""))
    if done.local_notes:
        what = f"{counted(len(done.local_notes), 'note')} with nothing to compile"
        cost = "" if done.notes else price(done.cost)
        lines.append(f"{'Would keep' if dry_run else 'Kept'} {what} on this machine only{cost}")
        lines += [f"  {note}" for note in done.local_notes]
    if compiled and compiled.sources:
        data |= {"compiled": compiled.sources, "pages": compiled.pages}
        data["cost"] = done.cost + compiled.cost
        what = f"{counted(len(compiled.sources), 'source')}: {counted(len(compiled.pages), 'page')}"
        lines.append(f"Compiled {what}{price(compiled.cost)}; `kb context` shows the brief")
        if proposals := sum(bool(outcome.proposal) for outcome in compiled.outcomes):
            lines.append(f"Left {counted(proposals, 'proposal')} for `kb review`")
    elif commits:
        lines.append(
            "Make pages with `kb compile`, or leave a note out with `kb sources skip NOTE`"
        )
    ctx.emit({**data, "error": errors[0]} if errors else data, "\n".join(lines))
    return KbError.exit_code if errors else 0


def _sessions(backlog: Backlog) -> str:
    return counted(len(backlog.sessions), "past session")


def _estimate(ctx: Invocation, backlog: Backlog) -> str:
    backend = ctx.workspace.settings.text("backend")
    return f"an estimated cost of ${backlog.estimated_cost:.2f} ({backend})"

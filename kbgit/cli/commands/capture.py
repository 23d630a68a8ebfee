from pathlib import Path
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation, price
from kbgit.cli.options import DryRun
from kbgit.local.errors import KbError, UsageError
from kbgit.ops.backfill import backfill, find_backlog
from kbgit.ops.capture import Captured, capture
from kbgit.ops.capture_pause import set_paused
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    transcripts: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[TRANSCRIPT]...", help="By default, what hooks have queued."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="The past sessions of all the project's worktrees.")
    ] = False,
    pause: Annotated[bool, typer.Option("--pause", help="Keep nothing said from now on.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="End the pause.")] = False,
    dry_run: DryRun = False,
) -> int:
    """Save what is new in transcripts as session notes.

    It reads Claude Code, Codex and Gemini CLI transcripts, and does not compile. Only what a
    session taught is committed; the rest of its note stays on this machine.

    Example:
      kb capture --all
    """
    if sum(map(bool, (transcripts, everything, pause, resume))) > 1:
        raise UsageError("transcripts, --all, --pause and --resume do not combine", "give one")
    if pause or resume:
        return _pause(ctx, pause, dry_run)
    if everything:
        return _backfill(ctx, dry_run)
    progress = ctx.note if ctx.interactive else None
    return _report(ctx, capture(ctx.workspace, transcripts or (), dry_run, progress), dry_run)


def _pause(ctx: Invocation, paused: bool, dry_run: bool) -> int:
    if dry_run:
        text = f"Would {'pause' if paused else 'resume'} capture"
    else:
        set_paused(ctx.workspace.places, paused)
        text = "Capture is paused\nUndo with `kb capture --resume`" if paused else "Capture is on"
    ctx.emit({"paused": paused}, text)
    return 0


def _backfill(ctx: Invocation, dry_run: bool) -> int:
    ws = ctx.workspace
    backlog, backend = find_backlog(ws), ws.settings.text("backend")
    sessions = counted(len(backlog.transcripts), "past session")
    estimate = f"an estimated cost of ${backlog.estimated_cost:.2f} ({backend})"
    if backlog.transcripts:
        ctx.note(f"Found {sessions} with {backlog.characters:,} new characters, at {estimate}")
        if backend != "offline" and not dry_run:
            ctx.require(f"Capture {sessions}, at {estimate}?")
    done = backfill(ws, backlog, dry_run, ctx.note if ctx.interactive else None)
    return _report(ctx, done, dry_run, estimated_cost=backlog.estimated_cost)


def _report(ctx: Invocation, done: Captured, dry_run: bool, **fields: object) -> int:
    errors = [f"{path}: {message}" for path, message in done.failed]
    errors += [f"{done.paused}; run it again later"] if done.paused else []
    for line in [*done.notices, *(f"error: {error}" for error in errors)]:
        ctx.note(line)
    commits = [outcome.commit for outcome in done.outcomes if outcome.commit]
    data = {**vars(done), "commit": commits[-1] if commits else None, **fields}
    data["failed"] = [{"source": path, "message": message} for path, message in done.failed]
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
    if commits:
        lines.append(
            "Make pages with `kb compile`, or leave a note out with `kb sources skip NOTE`"
        )
    ctx.emit({**data, "error": errors[0]} if errors else data, "\n".join(lines))
    return KbError.exit_code if errors else 0

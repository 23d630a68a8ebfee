from pathlib import Path
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.capturing import backfill_question, learn_from, look_at_past_sessions, report_capture
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.capture.pause import set_paused
from kbgit.features.capture.run import capture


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

    It reads Claude Code, Codex and Gemini CLI transcripts. Only what a session taught is
    committed; the rest of its note stays on this machine. Only --all also compiles. It shows the
    likely cost first, and if it is interrupted, running it again goes on from there.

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
    done = capture(ctx.workspace, transcripts or (), dry_run, progress)
    return report_capture(ctx, done, dry_run)


def _pause(ctx: Invocation, paused: bool, dry_run: bool) -> int:
    if dry_run:
        text = f"Would {'pause' if paused else 'resume'} capture"
    else:
        set_paused(ctx.workspace.places, paused)
        text = "Capture is paused\nUndo with `kb capture --resume`" if paused else "Capture is on"
    ctx.emit({"paused": paused}, text)
    return 0


def _backfill(ctx: Invocation, dry_run: bool) -> int:
    backlog = look_at_past_sessions(ctx)
    is_paid = ctx.workspace.settings.text("backend") != "offline"
    if backlog.sessions and is_paid and not dry_run:
        ctx.require(backfill_question(ctx, backlog))
    done, compiled = learn_from(ctx, backlog, dry_run)
    return report_capture(ctx, done, dry_run, compiled, estimated_cost=backlog.estimated_cost)

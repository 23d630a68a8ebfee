from typing import Annotated

import typer

from kbgit.base.failures import clear_failure
from kbgit.cli.commands.pull import describe
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.sync.automatic import SYNC
from kbgit.features.sync.push import Pushed, push
from kbgit.features.sync.remote import record_remote
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    proposal: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Publish a proposal as a branch, for a pull request."),
    ] = None,
    private: Annotated[
        bool | None,
        typer.Option(
            "--private/--public", help="Mark the remote. A private one is not asked about."
        ),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Share the vault through the remote.

    It finishes queued sessions, pulls, scans every outgoing commit for secrets, and never forces.
    Until the remote is marked as private, it shows the text that will become visible, and asks.

    Example:
      kb push
    """
    warned: set[str] = set()

    def warn(plan: Pushed) -> None:
        for warning in plan.warnings:
            if warning not in warned:
                ctx.note(f"warning: {warning}")
        warned.update(plan.warnings)

    def confirm(plan: Pushed) -> bool:
        ctx.note(f"About to push {plan.preview}")
        warn(plan)
        return ctx.require(f"Push to {plan.remote}?")

    ws = ctx.workspace
    pushed = push(ws, proposal=proposal, private=private, confirm=confirm, dry_run=dry_run)
    warn(pushed)
    if not dry_run:
        clear_failure(ws.places, SYNC)
        if notice := record_remote(ws):
            ctx.note(notice)
    ctx.emit(pushed, "\n".join([*map(describe, pushed.pulled), _result(pushed, proposal)]))


def _result(pushed: Pushed, proposal: str | None) -> str:
    if pushed.commit is None:
        if pushed.commits:
            return f"Would push {pushed.preview}"
        return "Nothing to push"
    what = f"{counted(pushed.commits, 'commit')} to {pushed.branch} at {pushed.remote}"
    line = f"Pushed {what} ({pushed.commit[:7]})"
    if proposal is None:
        return line
    return f"{line}\nOpen a pull request against the memory branch"

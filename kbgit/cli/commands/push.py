from functools import partial
from typing import Annotated

import typer

from kbgit.base.errors import NeedsApproval
from kbgit.base.failures import clear_failure
from kbgit.cli.commands.pull import describe
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.sync.automatic import SYNC
from kbgit.features.sync.pull import Pulled
from kbgit.features.sync.push import Pushed, push
from kbgit.features.sync.remote import record_remote
from kbgit.store.remote import Protected
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    proposal: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Publish a proposal as a branch, for a pull request."),
    ] = None,
    pull_request: Annotated[
        bool,
        typer.Option("--pull-request", help="Publish your commits as a branch, with a summary."),
    ] = False,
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
    If the memory branch is protected, it offers a branch for a pull request.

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
    pushed = push(
        ws,
        proposal=proposal,
        pull_request=pull_request,
        private=private,
        confirm=confirm,
        on_protected=partial(_offer_pull_request, ctx),
        dry_run=dry_run,
    )
    warn(pushed)
    if not dry_run:
        clear_failure(ws.places, SYNC)
        if notice := record_remote(ws):
            ctx.note(notice)
    ctx.emit(pushed, "\n".join([*map(describe, pushed.pulled), _result(pushed, proposal)]))


def _offer_pull_request(ctx: Invocation, refusal: Protected, pulled: list[Pulled]) -> None:
    if not ctx.yes:  # The command may end here, and what it pulled must not go unmentioned.
        for taken in pulled:
            ctx.note(describe(taken))
    if not (ctx.yes or ctx.interactive):
        raise NeedsApproval(refusal.message, refusal.hint)
    ctx.note(refusal.message)
    ctx.require("Publish a branch for a pull request instead?", refusal.hint)


def _result(pushed: Pushed, proposal: str | None) -> str:
    if pushed.commit is None:
        if pushed.commits:
            return f"Would push {pushed.preview}"
        return "Nothing to push"
    what = f"{counted(pushed.commits, 'commit')} to {pushed.branch} at {pushed.remote}"
    line = f"Pushed {what} ({pushed.commit[:7]})"
    if pushed.summary:
        where = f": {pushed.url}" if pushed.url else ""
        step = f"Open a pull request from {pushed.branch} against the memory branch{where}"
        return f"{pushed.summary}\n\n{line}\n{step}"
    if proposal is None:
        return line
    return f"{line}\nOpen a pull request against the memory branch"

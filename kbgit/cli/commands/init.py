import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.capturing import backfill_question, learn_from, report_capture
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.cli.progress import progress_bars
from kbgit.features.capture.backfill import (
    UNSEEN_SHARE_OF_CAPS,
    find_backlog,
    find_past_transcripts,
    request_backfill,
)
from kbgit.features.setup.backend_choice import model_advice
from kbgit.features.setup.init import InitOptions, InitPlan, init, plan_init
from kbgit.features.sync.team_remote import TeamRemote
from kbgit.vault.models import check_backend
from kbgit.vault.workspace import Workspace, open_workspace
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    backend: Annotated[
        str,
        typer.Option(
            help="claude-code, codex, gemini, anthropic, openai, command or offline."
            " By default, your agent's own client if it is logged in."
        ),
    ] = "",
    agent: Annotated[
        list[str] | None,
        typer.Option(help="claude (the default), codex, gemini or none. Repeatable."),
    ] = None,
    personal: Annotated[
        bool, typer.Option("--global", help="Make your personal vault, ~/kb.")
    ] = False,
    remote: Annotated[
        str, typer.Option(metavar="URL", help="Share memory there, not on the project's remote.")
    ] = "",
    ci: Annotated[bool, typer.Option("--ci", help="Write GitHub workflows.")] = False,
    url: Annotated[
        str | None,
        typer.Argument(metavar="[URL]", help="With --ci: where the workflows install kb from."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Create the project's vault, and connect your agent to it.

    It lists what it will change, and asks before it edits an agent's settings. It then offers
    to learn from the project's past sessions; --yes has the worker do that within half of the
    daily caps. Running it again repairs what is missing. `kb uninstall` undoes it.

    Example:
      kb init --agent claude --agent codex
    """
    if url and not ci:
        raise UsageError(f"{url} is not an option", "a URL goes with --ci or --remote")
    agents = tuple(agent) if agent else None
    options = InitOptions(backend, agents, personal, remote, ci, url or "", ctx.vault_path)
    if dry_run:
        plan = plan_init(Path.cwd(), options)
        text = (
            f"{_listed(plan)}\nDry run: nothing was written" if plan.steps else "Nothing to change"
        )
        ctx.emit({"vault": plan.vault, "steps": plan.steps}, text)
        return

    def confirm(plan: InitPlan) -> bool:
        if plan.steps:
            ctx.note(_listed(plan))
        if plan.edits_agents:
            return ctx.require(
                "Change your agent's settings?", "`kb init --agent none` leaves them alone"
            )
        if plan.backend_choice.backend and ctx.interactive:
            return ctx.require("Use that back end?", "`kb init --backend offline` uses no model")
        return True

    def agrees_to(offer: TeamRemote) -> bool:
        # --yes was typed before the address was seen, and the address came with the project.
        if ctx.yes or not ctx.interactive:
            return False
        ctx.note(f"This project says that its team's memory is at {offer}")
        return ctx.confirm("Take in its pages, and send yours there when you push?")

    done = init(Path.cwd(), options, confirm, agrees_to)
    ws = open_workspace(done.vault)
    past = len(find_past_transcripts(ws)) if done.created and ws.code_root else 0
    asks_about_past = bool(past) and ctx.interactive and not ctx.yes
    if past and not asks_about_past:
        done = replace(done, notices=(*done.notices, _settle_past_sessions(ws, past, ctx.yes)))
    state = "is ready" if done.steps else "is already set up"
    lines = [f"{done.vault} {state} (back end: {done.backend})", *done.notices]
    # Workflows added to a vault that was ready are files to commit; uninstalling leaves them.
    is_set_up = len(done.steps) > ci
    if is_set_up and done.agents:
        lines.append("Your agent's next session will use it.")
    if done.created and done.backend == "offline":
        where = f" -p {shlex.quote(str(done.vault))}" if personal else ""
        lines.append(model_advice(ws, done.agents) + where)
    if is_set_up:
        lines.append(f"Undo with `kb uninstall{' --global' * personal}`")
    ctx.emit(done, "\n".join(lines))
    if asks_about_past:
        ctx.workspace = ws
        _offer_past_sessions(ctx)


def _settle_past_sessions(ws: Workspace, count: int, is_agreed: bool) -> str:
    """With nobody to ask, leave past sessions to the worker or alone. Returns what to say."""
    sessions = counted(count, "past session")
    if not is_agreed or check_backend(ws):
        return f"This project has {sessions}; `kb capture --all` learns from them."
    # In the background, so that a script is not kept waiting for a model.
    request_backfill(ws)
    if ws.settings.text("backend") == "offline":
        return f"Learning from {sessions} in the background."
    dollars = UNSEEN_SHARE_OF_CAPS * ws.settings.number("daily_cost")
    return (
        f"Learning from {sessions} in the background, or the newest of them that fit in about"
        f" ${dollars:.2f}; `kb capture --all` learns from the rest."
    )


def _offer_past_sessions(ctx: Invocation) -> None:
    with progress_bars(ctx) as on_step:
        backlog = find_backlog(ctx.workspace, on_step)
    if not backlog.sessions:
        return
    if ctx.confirm(backfill_question(ctx, backlog)):
        done, compiled = learn_from(ctx, backlog)
        report_capture(ctx, done, False, compiled)
    else:
        ctx.note("`kb capture --all` does that at any time.")


def _listed(plan: InitPlan) -> str:
    return "\n".join(["Changes:", *(f"  {step}" for step in plan.steps)])

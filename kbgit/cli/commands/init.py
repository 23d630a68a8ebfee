import shlex
from dataclasses import replace
from functools import partial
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
from kbgit.features.setup.init import (
    WORKFLOWS_STEP,
    InitOptions,
    InitPlan,
    InitResult,
    init,
    plan_init,
)
from kbgit.features.setup.pre_commit_config import CONFIG_FILE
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
    pre_commit: Annotated[
        bool, typer.Option("--pre-commit", help="Add kb's hooks to .pre-commit-config.yaml.")
    ] = False,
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
    options = InitOptions(
        backend=backend,
        agents=tuple(agent) if agent else None,
        personal=personal,
        remote=remote,
        ci=ci,
        ci_url=url or "",
        vault=ctx.vault_path,
        pre_commit=pre_commit,
    )
    if dry_run:
        _show_plan(ctx, plan_init(Path.cwd(), options))
        return
    done = init(Path.cwd(), options, partial(_confirm_plan, ctx), partial(_confirm_remote, ctx))
    ws = open_workspace(done.vault)
    past_sessions = 0
    if done.created and ws.code_root:
        past_sessions = len(find_past_transcripts(ws))
    can_ask = ctx.interactive and not ctx.yes
    if past_sessions and not can_ask:
        notice = _queue_past_sessions(ws, past_sessions, ctx.yes)
        done = replace(done, notices=(*done.notices, notice))
    ctx.emit(done, _describe(ws, done, options))
    if past_sessions and can_ask:
        ctx.workspace = ws
        _offer_past_sessions(ctx)


def _show_plan(ctx: Invocation, plan: InitPlan) -> None:
    text = "Nothing to change"
    if plan.steps:
        text = f"{_listed(plan)}\nDry run: nothing was written"
    ctx.emit({"vault": plan.vault, "steps": plan.steps}, text)


def _confirm_plan(ctx: Invocation, plan: InitPlan) -> bool:
    if plan.steps:
        ctx.note(_listed(plan))
    if plan.edits_agents:
        return ctx.require(
            "Change your agent's settings?", "`kb init --agent none` leaves them alone"
        )
    if plan.backend_choice.backend and ctx.interactive:
        return ctx.require("Use that back end?", "`kb init --backend offline` uses no model")
    return True


def _confirm_remote(ctx: Invocation, offer: TeamRemote) -> bool:
    # --yes was typed before the address was seen, and the address came with the project.
    if ctx.yes or not ctx.interactive:
        return False
    ctx.note(f"This project says that its team's memory is at {offer}")
    return ctx.confirm("Take in its pages, and send yours there when you push?")


def _describe(ws: Workspace, done: InitResult, options: InitOptions) -> str:
    state = "is ready" if done.steps else "is already set up"
    lines = [f"{done.vault} {state} (back end: {done.backend})", *done.notices]
    # Workflows and pre-commit hooks are files to commit, and uninstalling leaves them.
    has_set_up = any(step != WORKFLOWS_STEP and CONFIG_FILE not in step for step in done.steps)
    if has_set_up and done.agents:
        lines.append("Your agent's next session will use it.")
    if done.created and done.backend == "offline":
        advice = model_advice(ws, done.agents)
        if options.personal:
            advice += f" -p {shlex.quote(str(done.vault))}"
        lines.append(advice)
    if has_set_up and options.personal:
        lines.append("Undo with `kb uninstall --global`")
    elif has_set_up:
        lines.append("Undo with `kb uninstall`")
    return "\n".join(lines)


def _queue_past_sessions(ws: Workspace, count: int, is_agreed: bool) -> str:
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

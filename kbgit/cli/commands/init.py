import shlex
from pathlib import Path
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.local.errors import UsageError
from kbgit.ops.init import InitOptions, InitPlan, init, plan_init
from kbgit.ops.team_remote import TeamRemote

_OFFLINE = (
    "The offline back end keeps only what was stated outright. For pages written by a model:\n"
    "  kb config backend claude-code"
)


def command(
    ctx: Invocation,
    backend: Annotated[
        str, typer.Option(help="offline, claude-code, anthropic, openai or command.")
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

    It lists what it will change, and asks before it edits an agent's settings. Running it
    again repairs what is missing. `kb uninstall` undoes it.

    Example:
      kb init --backend claude-code --agent claude --agent codex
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
        return not plan.edits_agents or ctx.require(
            "Change your agent's settings?", "`kb init --agent none` leaves them alone"
        )

    def agrees_to(offer: TeamRemote) -> bool:
        # --yes was typed before the address was seen, and the address came with the project.
        if ctx.yes or not ctx.interactive:
            return False
        ctx.note(f"This project says that its team's memory is at {offer}")
        return ctx.confirm("Take in its pages, and send yours there when you push?")

    done = init(Path.cwd(), options, confirm, agrees_to)
    state = "is ready" if done.steps else "is already set up"
    lines = [f"{done.vault} {state} (back end: {done.backend})", *done.notices]
    # Workflows added to a vault that was ready are files to commit; uninstalling leaves them.
    is_set_up = len(done.steps) > ci
    if is_set_up and done.agents:
        lines.append("Your agent's next session will use it.")
    if done.created and done.backend == "offline":
        lines.append(_OFFLINE + (f" -p {shlex.quote(str(done.vault))}" if personal else ""))
    if is_set_up:
        lines.append(f"Undo with `kb uninstall{' --global' * personal}`")
    ctx.emit(done, "\n".join(lines))


def _listed(plan: InitPlan) -> str:
    return "\n".join(["Changes:", *(f"  {step}" for step in plan.steps)])

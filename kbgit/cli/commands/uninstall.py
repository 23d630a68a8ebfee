from typing import Annotated

import typer

from kbgit.base.errors import KbError
from kbgit.base.paths import personal_vault
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.setup.uninstall import uninstall
from kbgit.vault.workspace import NoVault, Workspace, open_workspace


def command(
    ctx: Invocation,
    agent: Annotated[
        list[str] | None, typer.Option(help="Disconnect only this agent. Repeatable.")
    ] = None,
    personal: Annotated[
        bool, typer.Option("--global", help="Switch off your personal vault.")
    ] = False,
    everywhere: Annotated[bool, typer.Option("--all", help="For all your projects.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Take kb out of your agents' settings. The vault stays.

    Hooks are shared by all projects, so they go with the last project that uses them.

    Example:
      kb uninstall --all
    """

    def confirm(steps: tuple[str, ...]) -> bool:
        # The warnings come with the result, so only someone who is asked needs them first.
        shown = [step for step in steps if not (ctx.yes and step.startswith("warning:"))]
        ctx.note("\n".join(["Changes:", *(f"  {step}" for step in shown)]))
        return ctx.require("Uninstall?")

    ws = None if everywhere else _workspace(ctx, personal)
    done = uninstall(
        ws, agents=tuple(agent or ()), everywhere=everywhere, dry_run=dry_run, confirm=confirm
    )
    if not done.steps:
        lines = ["Nothing to change"]
    elif dry_run:
        lines = [*done.steps, "Dry run: nothing was written"]
    else:
        lines = ["Uninstalled. No vault was deleted; `kb init` switches kb on again."]
    lines += [f"{reason}; `kb uninstall --all` removes that too" for reason in done.kept]
    lines += done.warnings
    ctx.emit(done, "\n".join(lines))


def _workspace(ctx: Invocation, personal: bool) -> Workspace | None:
    try:
        ws = open_workspace(personal_vault()) if personal else ctx.workspace
    except KbError as error:
        if isinstance(error, NoVault) and not ctx.vault_path:
            return None
        raise type(error)(error.message, "`kb uninstall --all` needs no vault") from None
    # In a project with no vault, the personal one is found, but it was not meant.
    is_meant = personal or ctx.vault_path or not ws.is_personal or ws.cwd.is_relative_to(ws.vault)
    return ws if is_meant else None

from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.cli.stdin import read_stdin
from kbgit.features.edit.remember import remember


def command(
    ctx: Invocation,
    text: Annotated[str, typer.Argument(help="What to remember, as markdown; - reads stdin.")],
    title: Annotated[str, typer.Option(help="By default, its first sentence.")] = "",
    type: Annotated[str, typer.Option(help="A page type; by default, judged from the text.")] = "",
    tag: Annotated[list[str] | None, typer.Option(help="Such as domain/auth. Repeatable.")] = None,
    ref: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH[#SYMBOL]", help="Code that it describes. Repeatable."),
    ] = None,
    applies_to: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Where it holds, as in .gitignore. Repeatable."),
    ] = None,
    command: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help="How a command that it bears on starts. Repeatable."),
    ] = None,
    error: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Give it when a failure prints this. Repeatable."),
    ] = None,
    guard: Annotated[
        bool, typer.Option("--guard", help="Stop a matching command or edit once in each session.")
    ] = False,
    pin: Annotated[bool, typer.Option("--pin", help="Put it first in every brief.")] = False,
    personal: Annotated[bool, typer.Option("--global", help="Keep it in your own vault.")] = False,
    dry_run: DryRun = False,
) -> int:
    """Write a page now, with no model.

    Text for a title that exists is added to that page.

    Example:
      kb remember "Refresh tokens are single-use" --type decision --ref src/auth.py#refresh
    """
    done = remember(
        ctx.workspace.require_personal() if personal else ctx.workspace,
        read_stdin() if text == "-" else text,
        title=title,
        type=type,
        tags=tag or (),
        refs=ref or (),
        applies_to=applies_to or (),
        commands=command or (),
        errors=error or (),
        pinned=pin,
        guard=guard,
        dry_run=dry_run,
    )
    if personal:
        ctx.vault_path = str(ctx.workspace.require_personal().vault)
    for warning in done.warnings:
        ctx.note(f"warning: {warning}")
    return ctx.report(done.outcome, page=done.page, warnings=done.warnings)

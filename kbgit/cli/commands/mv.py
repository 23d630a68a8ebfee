from typing import Annotated, Literal

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun, PageName
from kbgit.features.edit.moving import move, transfer


def command(
    ctx: Invocation,
    page: PageName,
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="Its new file name.")] = "",
    title: Annotated[str, typer.Option(help="Also give it this title.")] = "",
    to: Annotated[
        Literal["personal", "project"] | None, typer.Option(help="Move it to the other vault.")
    ] = None,
    dry_run: DryRun = False,
) -> int:
    """Rename a page or move it between vaults, and repair links.

    Example:
      kb mv retries retry-policy
      kb mv prefer-small-commits --to personal
    """
    if bool(name) == bool(to) or (to and title):
        raise UsageError("give either a new name or --to", "see `kb mv --help`")
    if not to:
        moved = move(ctx.workspace, page, name, title=title, dry_run=dry_run)
        return ctx.report(moved.outcome, page=moved.page)
    project, personal = ctx.workspace, ctx.workspace.require_personal()
    source, target = (project, personal) if to == "personal" else (personal, project)
    moved = transfer(source, target, page, dry_run=dry_run)
    assert moved.removal is not None
    in_project, in_personal = moved.removal, moved.outcome
    if to == "project":
        in_project, in_personal = in_personal, in_project
    text = ctx.describe(in_personal, personal.vault)
    return ctx.report(in_project, text, page=moved.page, personal_commit=in_personal.commit)

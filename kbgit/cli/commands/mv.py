from dataclasses import asdict, replace
from typing import Annotated, Literal

import typer

from kbgit.base.errors import KbError, UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun, PageName
from kbgit.features.edit.moving import Moved, move, transfer
from kbgit.vault.lookup import find_page
from kbgit.vault.outcome import Outcome
from kbgit.wiki.page import page_name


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
    path = find_page(source, page)
    moved = transfer(source, target, page, dry_run=dry_run)
    assert moved.removal is not None
    in_project, in_personal = moved.removal, moved.outcome
    if to == "project":
        in_project, in_personal = in_personal, in_project
    elif not dry_run and _erase_from_project(ctx, path):
        return _report_erased(ctx, moved, in_project)
    text = ctx.describe(in_personal, personal.vault)
    return ctx.report(in_project, text, page=moved.page, personal_commit=in_personal.commit)


def _erase_from_project(ctx: Invocation, path: str) -> bool:
    """Take the page out of the project's history. If that cannot be done, say so."""
    from kbgit.features.forget.moved import erase_if_unshared

    try:
        if erase_if_unshared(ctx.workspace, path):
            return True
        reason = "it has been pushed"
    except KbError as error:
        reason = error.message
    ctx.note(f"warning: the project's history keeps the page, as {reason}")
    ctx.note(f"hint: `kb forget {path}` erases it")
    return False


def _report_erased(ctx: Invocation, moved: Moved, removal: Outcome) -> int:
    removal = replace(removal, commit=ctx.workspace.store.head())
    fields = {**asdict(removal), "page": moved.page, "personal_commit": moved.outcome.commit}
    lines = (
        f"Moved {moved.page} to your personal vault",
        "It was never pushed, and is erased from the project's history",
        f"Undo with `kb mv {page_name(moved.page)} --to project`",
    )
    ctx.emit(fields, "\n".join(lines))
    return 0

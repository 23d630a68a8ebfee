from typing import Annotated, Literal

import typer

from kbgit.cli.invocation import Invocation
from kbgit.features.freshness.stale import stale
from kbgit.features.freshness.stale_formats import as_annotations, as_markdown, as_text

_FORMATS = {"text": as_text, "github": as_annotations, "markdown": as_markdown}


def command(
    ctx: Invocation,
    since: Annotated[
        str | None,
        typer.Option(metavar="REV", help="Only what the code did after REV or a date, or in A..B."),
    ] = None,
    uncommitted: Annotated[
        bool, typer.Option("--uncommitted", help="Only what uncommitted edits do.")
    ] = False,
    by: Annotated[
        Literal["content", "age"],
        typer.Option(help="Compare recorded content, or the page's age with commits."),
    ] = "content",
    format: Annotated[
        Literal["text", "github", "markdown"],
        typer.Option(help="`github` gives annotations, and `markdown` a job summary."),
    ] = "text",
    full_history: Annotated[
        bool, typer.Option("--full-history", help="Search old commits too, as --json does.")
    ] = False,
) -> int:
    """List the pages whose code has changed, worst first.

    Exits 1 if a page is stale, its code is gone, or it quotes a name that has gone.

    Example:
      kb stale --since origin/main
    """
    if ctx.is_pre_commit_without_vault():
        ctx.note("This project has no vault, so there is nothing to check")
        return 0
    recent = not (full_history or ctx.json)
    report = stale(ctx.workspace, since, by, uncommitted=uncommitted, recent=recent)
    if ctx.json:
        ctx.emit(report.as_dict(), "")
    else:
        ctx.emit(None, _FORMATS[format](report))
        if report.is_cut and format == "text":
            ctx.note("hint: `kb stale --full-history` searches the older commits too")
        if report.outdated and format == "text":
            ctx.note("hint: `kb verify PAGE` if a page still holds; `kb refresh` asks the model")
    return 1 if report.outdated else 0

from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import page_argument
from kbgit.features.query.show import show


def command(
    ctx: Invocation,
    page: Annotated[str, page_argument("PAGE[#SECTION][@REV]")],
    depth: Annotated[int, typer.Option(help="Also show the pages this many links away.")] = 0,
    approve: Annotated[bool, typer.Option("--approve", help="Agree to read a source.")] = False,
    offset: Annotated[int, typer.Option(help="Start this many characters in.")] = 0,
    at: Annotated[
        str, typer.Option(metavar="MOMENT", help="As it was at a date, a commit or a code tag.")
    ] = "",
) -> None:
    """Print a page, a section or a past revision, with its links and backlinks.

    A session note or raw source needs approval, and comes in labelled excerpts.

    Example:
      kb show "retry-policy#Why@HEAD~3"
    """
    if at:
        page = f"{page}@{at}"
    confirm = ctx.require if ctx.yes or ctx.interactive else None
    shown = show(ctx.workspace, page, depth=depth, approve=approve, confirm=confirm, offset=offset)
    ctx.emit(shown, ctx.readable(shown.to_context_string()))

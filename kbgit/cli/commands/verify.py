from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun, PageNames
from kbgit.features.freshness.verify import verify


def command(
    ctx: Invocation,
    pages: PageNames,
    drop_gone: Annotated[
        bool, typer.Option("--drop-gone", help="Remove refs to code that was deleted.")
    ] = False,
    dry_run: DryRun = False,
) -> int:
    """Record that pages still hold for the code as it is now.

    Example:
      kb verify retry-policy
    """
    return ctx.report(verify(ctx.workspace, pages, dry_run, drop_gone=drop_gone))

from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.history.rollback import rollback


def command(
    ctx: Invocation,
    revision: Annotated[
        str, typer.Argument(metavar="[REV]", help="By default, your own latest change.")
    ] = "",
    to: Annotated[
        str, typer.Option(metavar="REV", help="Restore the wiki as it was at a commit or date.")
    ] = "",
    dry_run: DryRun = False,
) -> int:
    """Cancel one change, and keep the later ones.

    It adds a commit, so it can be rolled back too. Captured sources stay, and what was
    cancelled is not compiled again. If later work built on the change, you get a proposal.

    Example:
      kb rollback 3f9c2ab
    """
    return ctx.report(rollback(ctx.workspace, revision, to=to, dry_run=dry_run))

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun, PageNames
from kbgit.features.edit.moving import remove


def command(ctx: Invocation, pages: PageNames, dry_run: DryRun = False) -> int:
    """Remove pages, and repair the links to them.

    History keeps them; `kb forget` erases. What they said is not compiled again.

    Example:
      kb rm old-deploy-steps
    """
    return ctx.report(remove(ctx.workspace, pages, dry_run=dry_run))

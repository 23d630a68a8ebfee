from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.edit.commit import commit


def command(
    ctx: Invocation,
    message: Annotated[str, typer.Option("--message", "-m", help="Why you made the edits.")] = "",
    dry_run: DryRun = False,
) -> int:
    """Commit the edits that you made in the vault by hand.

    Edits that fail lint stay on disk as they are, and the others are committed.

    Example:
      kb commit -m "Correct the deploy steps"
    """
    done = commit(ctx.workspace, message, dry_run=dry_run)
    for finding in done.findings:
        ctx.note(f"error: {finding}" + (f"\nhint: {finding.hint}" if finding.hint else ""))
    if done.held and not done.outcome.paths:
        data = {"commit": None, "held": done.held, "findings": done.findings}
        ctx.emit({**data, "error": str(done.findings[0])}, "")
    else:
        ctx.report(done.outcome, held=done.held, findings=done.findings)
    if done.held:
        ctx.note(f"Not committed, and left as they are: {', '.join(done.held)}")
    return 1 if done.held else 0

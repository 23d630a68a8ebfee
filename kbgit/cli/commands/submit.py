import json
import sys
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun, complete_page
from kbgit.cli.stdin import read_stdin
from kbgit.features.edit.submit import flag, submit
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    wrong: Annotated[
        str,
        typer.Option(metavar="PAGE", help="Flag this page instead.", autocompletion=complete_page),
    ] = "",
    reason: Annotated[str, typer.Option(help="What is wrong with the flagged page.")] = "",
    dry_run: DryRun = False,
) -> int:
    """Take an agent's change, as JSON on stdin, through the lint gate.

    The object has "reason" and "pages". A page has "title", or "page" to name one that exists;
    optionally "type", "summary", "tags", "aliases", "refs", "applies_to", "commands", "errors"
    and "supersedes"; and either "text" (its whole body) or "facts" (each with "text" and the
    "evidence" ids that it cites in the note named by "source"). Text that rewrites or supersedes
    a page becomes a proposal.

    Example:
      echo '{"reason": "Why", "pages": [{"title": "Retries", "text": "Three."}]}' | kb submit
      kb submit --wrong retry-policy --reason "The limit is now five"
    """
    if wrong:
        return ctx.report(flag(ctx.workspace, wrong, reason, dry_run=dry_run))
    if sys.stdin.isatty():
        raise UsageError("nothing was piped in", "pipe a change as JSON; see `kb submit --help`")
    try:
        change = json.loads(read_stdin())
    except (ValueError, RecursionError) as error:
        raise UsageError(f"stdin is not JSON: {error}", "see `kb submit --help`") from None
    done = submit(ctx.workspace, change, dry_run=dry_run)
    if done.dropped:
        ctx.note(
            f"Dropped {counted(done.dropped, 'fact')} that the cited evidence does not support; "
            "`kb sources --refused` says why"
        )
    return ctx.report(done.outcome, dropped=done.dropped)

import sys
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.query.ask import ask


def command(
    ctx: Invocation,
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="What to find out.")],
    no_save: Annotated[
        bool, typer.Option("--no-save", help="Do not file a new insight as a `qa` page.")
    ] = False,
    dry_run: DryRun = False,
) -> int:
    """Answer a question from the vault, with checked citations.

    With no model, it prints the passages that best match. Exits 1 if the vault does not know.

    Example:
      kb ask "why can't we retry a token refresh?"
    """
    reply = ask(ctx.workspace, " ".join(question), save=not no_save, dry_run=dry_run)
    text = reply.text() if sys.stdout.isatty() or not reply.known else reply.to_context_string()
    ctx.emit(reply, f"{text}\n{ctx.describe(reply.outcome)}" if reply.outcome else text)
    if reply.known and not reply.model:
        ctx.note("note: no model is configured, so these are the passages that best match")
    return 0 if reply.known else 1

from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.features.query.why import why


def command(
    ctx: Invocation,
    target: Annotated[
        str, typer.Argument(metavar="PATH[#SYMBOL]", help="A file, a folder or a symbol.")
    ],
) -> int:
    """List what is known about some code.

    Example:
      kb why src/auth/tokens.py#TokenStore.refresh
    """
    found = why(ctx.workspace, target)
    ctx.emit(found.as_dict(), ctx.readable(found.to_context_string()))
    return 0 if found.pages else 1

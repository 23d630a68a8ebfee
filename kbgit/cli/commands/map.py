import sys
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.features.query.map import map_vault


def command(
    ctx: Invocation,
    query: Annotated[
        list[str] | None, typer.Argument(metavar="[QUERY]", help="Only the pages around this.")
    ] = None,
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="The most to print.")] = 2000,
) -> int:
    """Print a tree of topics, pages and sections, within a budget of tokens.

    Example:
      kb map authentication --budget 500
    """
    tree = map_vault(ctx.workspace, " ".join(query or ()), budget=budget)
    ctx.emit(tree, tree.text if sys.stdout.isatty() else tree.to_context_string())
    if query and not tree.topics and not tree.left_out:
        return 1
    return 0

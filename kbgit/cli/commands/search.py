from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.quick_search import print_results
from kbgit.features.query.past import workspace_at
from kbgit.features.query.search import search

_DATE = "a date, or an age such as 7d or 2w."


def command(
    ctx: Invocation,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, or a question.")],
    limit: Annotated[int | None, typer.Option(help="How many results, at most.")] = None,
    type: Annotated[list[str] | None, typer.Option(help="Only this type. Repeatable.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Only with this tag. Repeatable.")] = None,
    since: Annotated[str, typer.Option(metavar="DATE", help=f"Updated since {_DATE}")] = "",
    until: Annotated[str, typer.Option(metavar="DATE", help=f"Updated up to {_DATE}")] = "",
    preset: Annotated[
        str,
        typer.Option(
            metavar="fast|default|thorough",
            help="5 results; 10 with linked pages; or 20, linked and reranked.",
        ),
    ] = "default",
    sources: Annotated[
        bool, typer.Option("--sources", help="Also session notes and raw sources (untrusted).")
    ] = False,
    approve: Annotated[bool, typer.Option("--approve", help="Agree to read sources.")] = False,
    at: Annotated[
        str, typer.Option(metavar="MOMENT", help="As it was at a date, a commit or a code tag.")
    ] = "",
) -> int:
    """Find the pages that best match some words.

    The query is only ever read as words: it has no operators. Exits 1 if nothing matches.

    Example:
      kb search "why do refreshes log users out" --type decision
    """
    with workspace_at(ctx.workspace, at, sources) as ws:
        results = search(
            ws,
            " ".join(query),
            limit=limit,
            types=type or (),
            tags=tag or (),
            since=since,
            until=until,
            preset=preset,
            sources=sources,
            approve=approve,
            confirm=ctx.require if ctx.yes or ctx.interactive else None,
        )
    return print_results(results, ctx.json)

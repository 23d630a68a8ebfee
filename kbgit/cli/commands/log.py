from datetime import datetime
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation, price
from kbgit.cli.options import OptionalPageName
from kbgit.features.history.log import LogEntry, log

_SCREEN, _PROGRAM = 30, 500


def command(
    ctx: Invocation,
    page: OptionalPageName = None,
    op: Annotated[list[str] | None, typer.Option(help="Only this command's commits.")] = None,
    type: Annotated[list[str] | None, typer.Option(help="Only changes to this page type.")] = None,
    since: Annotated[str, typer.Option(metavar="DATE", help="From this date, such as 7d.")] = "",
    until: Annotated[str, typer.Option(metavar="DATE", help="Up to this date.")] = "",
    author: Annotated[str, typer.Option(metavar="TEXT", help="Part of a name or address.")] = "",
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"0 for all; by default {_SCREEN}, or {_PROGRAM} with --json."),
    ] = None,
) -> int:
    """List the changes to memory, newest first.

    A page is followed through renames and merges. Merges that add nothing are left out.

    Example:
      kb log --type decision --since yesterday
    """
    if limit is None:
        limit = _PROGRAM if ctx.json else _SCREEN
    found = log(
        ctx.workspace,
        page,
        ops=op or (),
        types=type or (),
        since=since,
        until=until,
        author=author,
        limit=limit,
    )
    ctx.emit(found, "\n".join(_line(ctx, entry) for entry in found.commits))
    if found.more:
        ctx.note("There are older commits: raise --limit to see them")
    if not found.commits:
        ctx.note("No commit matches")
    return 0 if found.commits else 1


def _line(ctx: Invocation, entry: LogEntry) -> str:
    cost = price(entry.cost)
    subject = entry.subject.removeprefix(f"{entry.op.capitalize()}: ")
    what = "  ".join(filter(None, (ctx.paint(entry.summary, "bold"), subject)))
    when = f"{datetime.fromisoformat(entry.date).astimezone():%Y-%m-%d %H:%M}"
    author = ctx.paint(f"by {entry.author}", "dim")
    return f"{ctx.paint(entry.id[:7], 'yellow')} {when} {entry.op:<10} {what}{cost}  {author}"

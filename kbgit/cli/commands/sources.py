import shlex
from itertools import groupby
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.compile.refusal_log import RefusedItem, list_refusals
from kbgit.features.sources import listing as sources

_ACTIONS_HINT = "use `kb sources skip SOURCE` or `kb sources requeue SOURCE`"


def command(
    ctx: Invocation,
    action: Annotated[
        str | None, typer.Argument(metavar="[skip|requeue]", help="By default, list them.")
    ] = None,
    source: Annotated[
        str | None, typer.Argument(help="A note's path, file name or title, or a transcript.")
    ] = None,
    pending: Annotated[
        bool, typer.Option("--pending", help="Only those not yet captured or compiled.")
    ] = False,
    refused: Annotated[
        bool, typer.Option("--refused", help="List the claims that checks left out, and why.")
    ] = False,
    dry_run: DryRun = False,
) -> int:
    """List the sessions and documents that kb learns from.

    `skip` leaves one out, and `requeue` has it captured or compiled again.

    Example:
      kb sources --pending
    """
    ws = ctx.workspace
    if refused:
        if pending or action not in (None, "list"):
            raise UsageError("--refused only lists", "run `kb sources --refused` on its own")
        items = list_refusals(ws.places)
        ctx.emit({"refused": items}, _describe_refusals(ctx, items))
        return 0
    if action in (None, "list"):
        _list(ctx, pending)
    elif action not in ("skip", "requeue"):
        raise UsageError(f"there is no action named {action}", _ACTIONS_HINT)
    elif not source:
        raise UsageError(f"`kb sources {action}` is not complete", _ACTIONS_HINT)
    else:
        _set_skipped(ctx, source, action == "skip", dry_run)
    return 0


def _list(ctx: Invocation, only_pending: bool) -> None:
    if only_pending:
        found, if_none = sources.pending(ctx.workspace), "Nothing is pending"
    else:
        found = sources.list_sources(ctx.workspace)
        if_none = "No sources yet; try `kb capture --all`"
    rows = [f"{each.state:<8}  {each.name}  {ctx.paint(each.title, 'dim')}" for each in found]
    ctx.emit({"sources": found}, "\n".join(row.rstrip() for row in rows) or if_none)


def _set_skipped(ctx: Invocation, source: str, skipped: bool, dry_run: bool) -> None:
    outcome = sources.set_skipped(ctx.workspace, source, skipped, dry_run)
    text = outcome.subject
    if outcome.commit:
        text += f" ({outcome.commit[:7]})"
    if dry_run:
        text += "\nDry run: nothing was written"
    else:
        opposite = "requeue" if skipped else "skip"
        text += f"\nUndo with `kb sources {opposite} {shlex.quote(source)}`"
    ctx.emit(outcome, text)


def _describe_refusals(ctx: Invocation, items: list[RefusedItem]) -> str:
    rows = []
    for source, of_source in groupby(items, key=lambda item: item.source):
        rows.append(source)
        for item in of_source:
            why = f"{item.stage} refused this {item.part}: {item.reason}"
            rows += [f"  {item.text}", f"    {ctx.paint(why, 'dim')}"]
    return "\n".join(rows) or "Nothing has been refused on this machine"

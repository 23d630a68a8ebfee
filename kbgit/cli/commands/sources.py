import shlex
from itertools import groupby
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.compile.refusal_log import RefusedItem, list_refusals
from kbgit.features.sources import listing as sources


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
        bool, typer.Option("--refused", help="List what capture and compile left out, and why.")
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
        found = sources.pending(ws) if pending else sources.list_sources(ws)
        rows = [f"{each.state:<8}  {each.name}  {ctx.paint(each.title, 'dim')}" for each in found]
        empty = "Nothing is pending" if pending else "No sources yet; try `kb capture --all`"
        ctx.emit({"sources": found}, "\n".join(row.rstrip() for row in rows) or empty)
        return 0
    if action not in ("skip", "requeue") or not source:
        raise UsageError(
            f"`kb sources {action}` is not complete"
            if action in ("skip", "requeue")
            else f"there is no action named {action}",
            "use `kb sources skip SOURCE` or `kb sources requeue SOURCE`",
        )
    outcome = sources.set_skipped(ws, source, action == "skip", dry_run)
    opposite = "requeue" if action == "skip" else "skip"
    undo = f"Undo with `kb sources {opposite} {shlex.quote(source)}`"
    commit = f" ({outcome.commit[:7]})" if outcome.commit else ""
    last = "Dry run: nothing was written" if dry_run else undo
    ctx.emit(outcome, f"{outcome.subject}{commit}\n{last}")
    return 0


def _describe_refusals(ctx: Invocation, items: list[RefusedItem]) -> str:
    rows = []
    for source, of_source in groupby(items, key=lambda item: item.source):
        rows.append(source)
        for item in of_source:
            why = f"{item.stage} refused this {item.part}: {item.reason}"
            rows += [f"  {item.text}", f"    {ctx.paint(why, 'dim')}"]
    return "\n".join(rows) or "Nothing has been refused on this machine"

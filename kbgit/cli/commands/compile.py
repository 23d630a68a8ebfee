from dataclasses import asdict
from typing import Annotated

import typer

from kbgit.base.errors import KbError, NeedsApproval
from kbgit.cli.invocation import Invocation, price
from kbgit.cli.options import DryRun
from kbgit.features.compile.run import Compiled
from kbgit.features.sources.compiling import compile_everything
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    notes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SOURCE]...", help="Only these, as `kb sources` names them."),
    ] = None,
    redo: Annotated[
        bool, typer.Option("--redo", help="Also have the model redo what was compiled offline.")
    ] = False,
    dry_run: DryRun = False,
) -> int:
    """Turn pending sources into pages.

    Each source becomes one commit. One that fails stays pending, and the others go on.
    A dry run still asks the model, and so costs the same.

    Example:
      kb compile --redo
    """
    progress = ctx.note if ctx.interactive else None
    done = compile_everything(
        ctx.workspace, notes or (), redo=redo, dry_run=dry_run, progress=progress
    )
    for source, why in done.failed:
        ctx.note(f"error: {source} stays pending: {why}")
    if done.paused:
        ctx.note(f"error: {done.paused}\nhint: the rest stays pending; run `kb compile` later")
    data = {**asdict(done), "commit": done.commit, "pages": done.pages}
    data["failed"] = [{"source": source, "message": why} for source, why in done.failed]
    if error := done.failed[0][1] if done.failed else done.paused:
        data["error"] = error
    ctx.emit(data, _describe(ctx, done))
    if error:
        return KbError.exit_code
    return NeedsApproval.exit_code if any(o.proposal for o in done.outcomes) else 0


def _describe(ctx: Invocation, done: Compiled) -> str:
    if not done.outcomes:
        return "" if done.failed or done.paused else "Nothing to compile"
    writes = [outcome for outcome in done.outcomes if outcome.paths]
    totals = []
    if len(writes) != 1 or len(done.sources) > 1:
        pages = counted(len(done.pages), "page") if done.pages else "no new pages"
        cost = price(done.cost)
        verb = "Would compile" if done.outcomes[0].dry_run else "Compiled"
        totals.append(f"{verb} {counted(len(done.sources), 'source')}: {pages}{cost}")
    if done.dropped:
        totals.append(f"Dropped {counted(done.dropped, 'fact')}; `kb sources --refused` says why")
    return ctx.describe_all(writes, "\n".join(totals))

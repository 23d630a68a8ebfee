from dataclasses import asdict
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation, exit_code, price
from kbgit.cli.options import DryRun
from kbgit.cli.progress import progress_bars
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
    with progress_bars(ctx) as on_step:
        done = compile_everything(
            ctx.workspace,
            notes or (),
            redo=redo,
            dry_run=dry_run,
            progress=ctx.note_on_terminal,
            on_step=on_step,
        )
    for source, why in done.failed:
        ctx.note(f"error: {source} stays pending: {why}")
    for warning in done.warnings:
        ctx.note(f"warning: {warning}")
    if done.paused:
        ctx.note(f"error: {done.paused}\nhint: the rest stays pending; run `kb compile` later")
    data = {**asdict(done), "commit": done.commit, "pages": done.pages}
    data["failed"] = [{"source": source, "message": why} for source, why in done.failed]
    if done.failed:
        _, data["error"] = done.failed[0]
    elif done.paused:
        data["error"] = done.paused
    ctx.emit(data, _describe(ctx, done))
    return exit_code(failed="error" in data, outcomes=done.outcomes)


def _describe(ctx: Invocation, done: Compiled) -> str:
    if not done.outcomes:
        if done.failed or done.paused:
            return ""  # The errors have been printed.
        return "Nothing to compile"
    writes = [outcome for outcome in done.outcomes if outcome.paths]
    totals = []
    if len(writes) != 1 or len(done.sources) > 1:
        totals.append(_total(done))
    if done.dropped:
        totals.append(f"Dropped {counted(done.dropped, 'fact')}; `kb sources --refused` says why")
    for offer in done.offers:
        totals.append(f"{offer.subject}? `kb review accept {offer.proposal}` turns it on")
    return ctx.describe_all(writes, "\n".join(totals))


def _total(done: Compiled) -> str:
    verb = "Compiled"
    if done.outcomes[0].dry_run:
        verb = "Would compile"
    pages = counted(len(done.pages), "page") if done.pages else "no new pages"
    return f"{verb} {counted(len(done.sources), 'source')}: {pages}{price(done.cost)}"

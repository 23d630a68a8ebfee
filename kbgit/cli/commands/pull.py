from typing import Annotated

import typer

from kbgit.base.failures import clear_failure, failures
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.sync.automatic import SYNC, UNSEEN
from kbgit.features.sync.pull import ADOPTED, NO_BRANCH, REPLAYED, UP_TO_DATE, Pulled, pull


def command(
    ctx: Invocation,
    branch: Annotated[
        str, typer.Option(metavar="NAME", help="Merge this branch instead: a pull request's.")
    ] = "",
    dry_run: DryRun = False,
) -> None:
    """Fetch the team's memory and merge it.

    Where two people changed one statement, both versions stay and `kb review` lists the dispute.
    Files that could run code wait there too.

    Example:
      kb pull
    """
    places = ctx.workspace.places
    pulled = pull(ctx.workspace, dry_run, branch)
    for _, task, message in failures(places):
        if task == UNSEEN:
            ctx.note(f"From automatic sync: {message.partition('; ')[2]}")
    for task in () if dry_run else (SYNC, UNSEEN):
        clear_failure(places, task)
    ctx.emit(pulled, describe(pulled))


def describe(pulled: Pulled) -> str:
    if pulled.case == NO_BRANCH:
        return f"{pulled.remote} has no branch {pulled.branch} yet; `kb push` makes it"
    if pulled.case == UP_TO_DATE:
        return "\n".join(["Already up to date", *pulled.notices])
    verb = "Would pull" if pulled.dry_run else "Pulled"
    # What a forgetting changed is not counted, as that would name the forgotten pages.
    quiet = "a rewritten history" if pulled.case == REPLAYED else "no page changed"
    line = f"{verb} {pulled.branch} from {pulled.remote}: {pulled.summary or quiet}"
    lines = [f"{line} ({pulled.commit[:7]})" if pulled.commit else line, *pulled.notices]
    if pulled.commit and pulled.previous and pulled.case != ADOPTED:
        lines.append(f"Undo with `kb rollback --to {pulled.previous[:7]}`")
    return "\n".join(lines)

from typing import Annotated

import typer

from kbgit.base.errors import KbError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.cli.progress import progress_bars
from kbgit.features.upkeep.asking import MOST_ASKED
from kbgit.features.upkeep.candidates import describe_health
from kbgit.features.upkeep.proposals import describe_losses
from kbgit.features.upkeep.reorganize import Reorganized, reorganize

_MOST_SHOWN = 10


def command(
    ctx: Invocation,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND", help="merge, split, retire, tag, connect, link or dispute. Repeatable."
        ),
    ] = None,
    limit: Annotated[
        int, typer.Option(min=0, help="The most candidates to ask the model about.")
    ] = MOST_ASKED,
    dry_run: DryRun = False,
) -> int:
    """Propose merges, splits, retirements, tags and links.

    The proposal waits for `kb review`; --yes accepts it at once, as one commit. With no model,
    it holds only what code can be sure of. Pages that contradict each other are marked as
    disputed at once. A dry run still asks the model.

    Example:
      kb reorganize
      kb reorganize --only merge --yes
    """
    with progress_bars(ctx) as on_step:
        done = reorganize(
            ctx.workspace,
            only=only or (),
            limit=limit,
            accept=ctx.yes,
            dry_run=dry_run,
            progress=ctx.note,
            on_step=on_step,
        )
    for failure in done.failed:
        ctx.note(f"No answer about {failure}")
    fields = {name: value for name, value in vars(done).items() if name != "outcome"}
    if done.failed:
        fields["error"] = f"no answer about {done.failed[0]}"
    code = ctx.report(done.outcome, _text(done), **fields)
    return KbError.exit_code if done.failed else code


def _text(done: Reorganized) -> str:
    lines = [f"{item.number:>2}. {item.reason}" for item in done.items]
    lines += (f"Disputed: {dispute.reason}" for dispute in done.disputes)
    if done.disputes and not done.outcome.dry_run:
        lines.append("`kb review` settles a dispute")
    if done.undecided:
        lines.append("Left for a model, or for you, to judge:")
        lines += (f"  {candidate.reason}" for candidate in done.undecided[:_MOST_SHOWN])
        if len(done.undecided) > _MOST_SHOWN:
            lines.append(f"  and {len(done.undecided) - _MOST_SHOWN} more, which --json lists")
    if done.items:
        lines += [describe_health(done.before, done.after), *describe_losses(done.items)]
    return "\n".join(lines)

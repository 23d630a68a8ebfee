"""A progress bar for long commands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from kbgit.cli.invocation import Invocation
from kbgit.vault.progress import OnStep, ignore_steps


@contextmanager
def progress_bars(ctx: Invocation) -> Iterator[OnStep]:
    """Yield a callback that draws one bar for each stage on stderr. The bars go when it ends.

    Without a terminal, or under --json, the callback does nothing.
    """
    if ctx.json or not sys.stderr.isatty():
        yield ignore_steps
        return
    from rich import console, progress  # Slow to import, and scripts never need it.

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    stages: dict[str, progress.TaskID] = {}

    def on_step(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage, total=total)
        bars.update(stages[stage], completed=done, total=total)

    with bars:
        yield on_step

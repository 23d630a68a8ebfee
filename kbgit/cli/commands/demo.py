from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.output import print_text
from kbgit.features.setup.demo.tour import tour


def command(
    ctx: Invocation,
    keep: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Run it in this new folder, and keep it.")
    ] = None,
) -> None:
    """See the whole loop in a scratch project.

    It runs the real commands on a sample session, and touches none of your settings.

    Example:
      kb demo
    """
    if keep and keep.exists() and (keep.is_file() or any(keep.iterdir())):
        raise UsageError(f"{keep} is not empty", "name a new folder")
    steps = []
    with nullcontext(keep) if keep else TemporaryDirectory(prefix="kb-demo-") as folder:
        for step in tour(Path(folder)):
            steps.append(step)
            if not ctx.json:
                title, command = (
                    ctx.paint(step.explanation, "bold"),
                    ctx.paint(step.command, "cyan"),
                )
                print_text(f"{title}\n  $ {command}\n{indent(step.output, '  ')}\n")
    ctx.emit({"steps": steps}, "Next: run `kb init` in your own project.")

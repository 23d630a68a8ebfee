from typing import Annotated

import typer

from kbgit.cli.diffs import render_diffs
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import complete_page
from kbgit.features.history.diff import diff
from kbgit.features.packs.versions import VERSION_FILE
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    old: Annotated[
        str, typer.Argument(metavar="[REV]", help="A commit, a date or a code tag.")
    ] = "",
    new: Annotated[str, typer.Argument(metavar="[REV]", help="By default, now.")] = "",
    commit: Annotated[str, typer.Option(metavar="REV", help="Show what one commit did.")] = "",
    page: Annotated[str, typer.Option(help="Only this page.", autocompletion=complete_page)] = "",
    stat: Annotated[bool, typer.Option("--stat", help="List the pages without the words.")] = False,
) -> None:
    """Show changes by page and by word.

    With no revision it shows your hand edits, or else the last change to a page.
    A day, such as 2026-03-01, yesterday or 7d, stands for its end.

    Example:
      kb diff yesterday
    """
    found = diff(ctx.workspace, old, new, commit=commit, page=page)
    span = f"{found.old[:7] or 'start'}..{found.new[:7] or 'hand edits'}"
    heading = f"{span}: {found.summary or 'no page changed'}"
    # Every compile rebuilds a pack, whose record only repeats what the pages say.
    records = [each.path for each in found.pages if VERSION_FILE.fullmatch(each.path)]
    shown = [each for each in found.pages if each.path not in records]
    lines = [heading, render_diffs(ctx, shown, words=not stat)]
    if records:
        lines.append(ctx.paint(f"Also changed: {counted(len(records), 'pack record')}", "dim"))
    ctx.emit(found, "\n".join(filter(None, lines)))

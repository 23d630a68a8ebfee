from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.cli.stdin import read_stdin
from kbgit.features.forget.run import Forgotten, forget, forget_old_notes
from kbgit.wiki.change import counted


def command(
    ctx: Invocation,
    what: Annotated[
        str,
        typer.Argument(
            metavar="[WHAT]",
            help="A page, a source, or else text; - reads text from stdin.",
            show_default=False,
        ),
    ] = "",
    text: Annotated[bool, typer.Option("--text", help="Take WHAT as text, not as a name.")] = False,
    secrets: Annotated[bool, typer.Option("--secrets", help="Every secret kb can spot.")] = False,
    old_notes: Annotated[
        bool,
        typer.Option("--old-notes", help="The prompts in session notes that kb 0.1 committed."),
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Remove a secret, page or source from all history.

    It rewrites commits and proposals, and rebuilds the backup and the caches. It shows what it
    will do first, and cannot be undone. To only retire a page, use `kb rm`.

    Example:
      kb forget --secrets --dry-run
    """

    def confirm(plan: Forgotten) -> bool:
        ctx.note(f"This will:\n{plan.preview}")
        if plan.removed:
            ctx.note("To erase the words that you typed wherever they occur, pass --text instead")
        return ctx.require("Forget it for good?")

    if old_notes and (what or secrets):
        raise UsageError("--old-notes takes nothing else", "run the two commands one by one")
    if old_notes:
        done = forget_old_notes(ctx.workspace, confirm=confirm, dry_run=dry_run)
    else:
        if what == "-":
            what, text = read_stdin(), True
        done = forget(
            ctx.workspace,
            what,
            as_text=text,
            secrets=secrets,
            confirm=confirm,
            dry_run=dry_run,
        )
    ctx.emit(done, _describe(done, old_notes))


def _describe(done: Forgotten, old_notes: bool) -> str:
    if old_notes and not done.trimmed:
        lines = ["Every session note holds only what was learned"]
    elif done.dry_run:
        lines = [f"This would:\n{done.preview}", "Dry run: nothing was written"]
    elif done.commit is None:
        lines = ["Forgot it. It was only on this machine, so no commit changed"]
    else:
        did = f"Cut down {counted(done.trimmed, 'note')}" if old_notes else "Forgot it"
        rewritten = counted(done.commits, "commit")
        lines = [f"{did}: {rewritten} rewritten ({done.commit[:7]}). There is no undo"]
    if done.commands:
        lines += [
            "It was pushed. kb never forces, so replace the remote's copy yourself:",
            *(f"  {command}" for command in done.commands),
            "Other clones follow at their next `kb pull`. A host, or a clone of the code, may keep",
            "the old commits for a while: change a secret that was pushed.",
        ]
    return "\n".join(lines)

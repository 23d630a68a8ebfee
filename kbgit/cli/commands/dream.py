from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.base.wrapper import one_line
from kbgit.cli.invocation import Invocation, exit_code
from kbgit.cli.options import DryRun, complete_page
from kbgit.features.upkeep.dream import KNOWN, Dreamed, dream
from kbgit.features.upkeep.dream_archive import archived_pages, restore
from kbgit.wiki.change import counted
from kbgit.wiki.page import page_name


def command(
    ctx: Invocation,
    archived: Annotated[bool, typer.Option("--archived", help="List the archived pages.")] = False,
    pages: Annotated[
        list[str] | None,
        typer.Option(
            "--restore",
            metavar="PAGE",
            help="Bring back an archived or retired page. Repeatable.",
            autocompletion=complete_page,
        ),
    ] = None,
    dry_run: DryRun = False,
) -> int:
    """Promote what recurs in sessions, and propose archiving idle pages.

    Promotions are committed. Archiving waits for `kb review`, unless --yes accepts it. Pinned
    pages stay. `kb config dream.days 7` has the worker do this weekly.

    Example:
      kb dream
      kb dream --restore old-deploy-script
    """
    ws = ctx.workspace
    if archived and pages:
        raise UsageError("--archived cannot go with --restore", "list first, and then restore")
    if pages:
        return ctx.report(restore(ws, pages, dry_run=dry_run))
    if archived:
        found = archived_pages(ws)
        rows = (f"{page_name(page.path)}: {page.title}" for page in found)
        ctx.emit({"pages": found}, "\n".join(rows) or "No page is archived")
        return 0
    return _dream(ctx, dry_run)


def _dream(ctx: Invocation, dry_run: bool) -> int:
    done = dream(ctx.workspace, accept=ctx.yes, dry_run=dry_run, progress=ctx.note)
    for failure in done.failed:
        ctx.note(f"No answer about {failure}")
    fields = {**vars(done), "commit": done.commit, "proposal": done.proposal}
    if done.failed:
        fields["error"] = f"no answer about {done.failed[0]}"
    ctx.emit(fields, _text(ctx, done))
    return exit_code(failed=bool(done.failed), outcomes=[done.promotion, done.archiving])


def _text(ctx: Invocation, done: Dreamed) -> str:
    lines = [
        f"{found.result:<9}{found.score:>4.1f}  {one_line(found.text, 100)} "
        f"({found.sessions} sessions{'; ' if found.reason else ''}{found.reason})"
        for found in done.recurring
        if found.result != KNOWN
    ]
    if known := len(done.recurring) - len(lines):
        lines.append(f"Already in the wiki: {counted(known, 'recurring statement')}")
    lines += (f"{item.number:>2}. {item.reason}" for item in done.items)
    if done.use_unknown:
        days = ctx.workspace.settings.number("dream.idle_days")
        lines.append(
            f"Kept {counted(done.use_unknown, 'old page')} that may be in use: this machine's "
            f"record of use does not cover the last {days:g} days (dream.idle_days)"
        )
    outcomes = [outcome for outcome in (done.promotion, done.archiving) if outcome.paths]
    lines.append(ctx.describe_all(outcomes) or "Nothing to promote or archive")
    return "\n".join(lines)

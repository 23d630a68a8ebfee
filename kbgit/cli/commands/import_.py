from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.importing.formats.formats import FORMATS
from kbgit.features.importing.run import ImportReport, import_path
from kbgit.wiki.change import counted

_SHOWN_FOR_A_REASON = 10


def command(
    ctx: Invocation,
    path: Annotated[str, typer.Argument(help="A folder or a markdown file.", show_default=False)],
    format: Annotated[
        str, typer.Option(help=f"If it is not detected: {', '.join(FORMATS)}.", show_default=False)
    ] = "",
    personal: Annotated[bool, typer.Option("--global", help="Keep it in your own vault.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Convert another tool's memory, an Obsidian vault, CLAUDE.md or decision records.

    It takes one commit and no model, and the original is left alone.

    Example:
      kb import ~/notes --dry-run
    """
    if personal:
        ctx.workspace = ctx.workspace.require_personal()
        ctx.vault_path = str(ctx.workspace.vault)
    report = import_path(ctx.workspace, path, format, dry_run)
    lines = _lines(ctx, report)
    if report.personal:
        undo = ctx.describe(report.personal.outcome, ctx.workspace.require_personal().vault)
        lines += ["", "In your personal vault:", *_remarks(report.personal), undo]
    ctx.emit(report.as_dict(), "\n".join(lines))
    if any(place.startswith("raw/") for place in report.imported.values()) and not dry_run:
        ctx.note("hint: `kb compile` turns the imported sources into pages")


def _lines(ctx: Invocation, report: ImportReport) -> list[str]:
    kinds = Counter(place.partition("/")[0] for place in report.imported.values())
    names = {"wiki": "page", "raw": "source", "attachments": "attachment"}
    totals = ", ".join(
        counted(kinds[folder], noun) for folder, noun in names.items() if kinds[folder]
    )
    found = f"Read as {report.format}: {totals or 'nothing new'}"
    return [found, *_remarks(report), ctx.describe(report.outcome)]


def _remarks(report: ImportReport) -> list[str]:
    groups = {
        "Skipped:": _skipped(report.skipped),
        "Already broken in the original, and left so:": [str(fault) for fault in report.faults],
        "Links to files that were not imported, now plain text:": [
            f"{page}: {target}" for page, target in report.unlinked
        ],
    }
    return [
        line
        for heading, items in groups.items()
        if items
        for line in (heading, *(f"  {item}" for item in items))
    ]


def _skipped(reasons: Mapping[str, str]) -> list[str]:
    """Return lines that give each reason once, since a project's documents all have the same."""
    by_reason = defaultdict(list)
    for path, reason in reasons.items():
        by_reason[reason].append(path)
    lines = []
    for reason, paths in by_reason.items():
        if len(paths) == 1:
            lines.append(f"{paths[0]}: {reason}")
            continue
        lines.append(f"Each of these {len(paths)}: {reason}")
        lines += [f"  {path}" for path in paths[:_SHOWN_FOR_A_REASON]]
        if len(paths) > _SHOWN_FOR_A_REASON:
            lines.append(f"  and {len(paths) - _SHOWN_FOR_A_REASON} more, which --json lists")
    return lines

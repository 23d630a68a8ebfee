from pathlib import Path
from typing import Annotated, Literal

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.diffs import render_diffs
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import DryRun
from kbgit.features.packs import building, exporting, installing, reading
from kbgit.vault.outcome import Outcome
from kbgit.wiki.change import counted

Verb = Literal["list", "build", "show", "diff", "export", "install", "update", "remove"]
Names = list[str] | None


def command(
    ctx: Invocation,
    verb: Annotated[Verb, typer.Argument(help="What to do.")] = "list",
    name: Annotated[
        str,
        typer.Argument(metavar="[NAME]", help="NAME or NAME@VERSION; to install, a URL or path."),
    ] = "",
    versions: Annotated[Names, typer.Argument(metavar="[OLD [NEW]]", help="To diff.")] = None,
    kind: Annotated[str, typer.Option(help="build: the kind, if the name does not say.")] = "",
    tag: Annotated[Names, typer.Option(help="build: pages with this tag.")] = None,
    activity: Annotated[str, typer.Option(help="build: a playbook's subject.")] = "",
    include: Annotated[Names, typer.Option(help="build: add this pack's pages.")] = None,
    extends: Annotated[str, typer.Option(help="build: inherit this pack's scope and pages.")] = "",
    full: Annotated[
        bool, typer.Option("--full", help="show: up to 5,000 tokens, not 500.")
    ] = False,
    task: Annotated[str, typer.Option(help="show: refactor, debug or onboard.")] = "",
    out: Annotated[Path | None, typer.Option(help="export: to a folder that installs.")] = None,
    into: Annotated[Path | None, typer.Option(help="export: keep its block in this file.")] = None,
    stop: Annotated[bool, typer.Option("--stop", help="export --into: take it out.")] = False,
    version: Annotated[str, typer.Option(help="A version; to install, also a tag or commit.")] = "",
    alias: Annotated[str, typer.Option("--as", help="install: under this name.")] = "",
    dry_run: DryRun = False,
) -> int:
    """Build, read and share versioned selections of pages.

    The kinds are project, person, domain, playbook, onboard and digest.

    Example:
      kb pack show project --task debug
      kb pack build auth --tag domain/auth
      kb pack export project --into AGENTS.md
      kb pack install https://example.com/auth-pack.git --version 1.2.0
    """
    ws = ctx.workspace
    if verb == "list":
        return _list(ctx, name)
    if not name:
        raise UsageError(f"`kb pack {verb}` needs a pack", "`kb pack list` shows them")
    if verb == "build":
        scope = {"tags": tuple(tag or ()), "includes": tuple(include or ())}
        built = building.build(
            ws, name, kind=kind, activity=activity, extends=extends, dry_run=dry_run, **scope
        )
        return _built(ctx, built)
    if verb == "diff":
        _diff(ctx, name, versions or [])
    elif verb == "export" and (out or into):
        _export(ctx, name, out, into, stop, dry_run)
    elif verb in ("show", "export"):
        _print(ctx, name, version, task, full=full, is_export=verb == "export")
    else:
        return ctx.report(_change_installed(ctx, verb, name, version, alias, dry_run))
    return 0


def _diff(ctx: Invocation, name: str, versions: list[str]) -> None:
    diff = reading.diff_pack(ctx.workspace, name, *versions[:2])
    heading = f"{name} {diff.old or 'start'}..{diff.new}: {diff.summary or 'no change'}"
    ctx.emit(diff, f"{heading}\n{render_diffs(ctx, diff.pages)}")


def _print(
    ctx: Invocation, name: str, version: str, task: str, *, full: bool, is_export: bool
) -> None:
    """Print a pack. An export is always in full, and has no wrapper."""
    if version:
        name = f"{name}@{version}"
    pack = reading.show_pack(ctx.workspace, name, full=full or is_export, task=task)
    if is_export:
        ctx.emit(pack, pack.text)
    else:
        ctx.emit(pack, ctx.readable(pack.to_context_string()))


def _change_installed(
    ctx: Invocation, verb: Verb, name: str, version: str, alias: str, dry_run: bool
) -> Outcome:
    """Remove, update or install a pack from elsewhere."""
    ws = ctx.workspace
    if verb == "remove":
        return installing.remove(ws, name, dry_run=dry_run)
    if verb == "update":
        return installing.update(ws, name, version=version, yes=ctx.yes, dry_run=dry_run)
    return installing.install(ws, name, version=version, name=alias, yes=ctx.yes, dry_run=dry_run)


def _list(ctx: Invocation, name: str) -> int:
    """List the versions of one pack, or with no name, all packs."""
    if name:
        packs = reading.list_versions(ctx.workspace, name)
    else:
        packs = reading.list_packs(ctx.workspace)
    width = max((len(pack.name) for pack in packs), default=0)
    rows = (
        f"{pack.name:<{width}}  {pack.kind:<9}  {pack.version or 'not built':<9}  {pack.summary}"
        for pack in packs
    )
    ctx.emit({"packs": packs}, "\n".join(row.rstrip() for row in rows) or "It has no version yet")
    if not ctx.json and any(not pack.version for pack in packs):
        ctx.note("hint: `kb pack show NAME` previews a pack, and `kb pack build NAME` versions it")
    return 0 if packs else 1


def _built(ctx: Invocation, built: building.Built) -> int:
    if not built.changed:
        text = f"{built.name} {built.version} is up to date"
    elif built.vault:
        elsewhere = None if built.vault == str(ctx.workspace.vault) else Path(built.vault)
        summary = built.summary or "No page is in its scope"
        text = f"{summary}\n{ctx.describe(built.outcome, elsewhere)}"
    else:
        text = f"{built.name} {built.version}: {built.summary or 'a quiet week'}"
    fields = {"name": built.name, "version": built.version, "summary": built.summary}
    ctx.emit({**fields, "changed": built.changed, "commit": built.outcome.commit}, text)
    return 0


def _export(
    ctx: Invocation, name: str, out: Path | None, into: Path | None, stop: bool, dry_run: bool
) -> None:
    if out and not into:
        done = exporting.export_folder(ctx.workspace, name, out, dry_run=dry_run)
        for path in done.left_out:
            ctx.note(f"Left out {path}: it is stale or disputed")
        text = f"Exported {name} {done.version} to {out}: {counted(len(done.files), 'file')}"
    elif into and not out:
        done = exporting.keep_block(ctx.workspace, name, into, stop=stop, dry_run=dry_run)
        if stop:
            text = f"Took {name} out of {into}"
        else:
            undo = f"Undo with `kb pack export {name} --into {into} --stop`"
            text = f"kb keeps {name} current in {into}\n{undo}"
    else:
        raise UsageError("--out cannot go with --into", "export to one place at a time")
    ctx.emit(done, f"Dry run: would write {out or into}" if dry_run else text)

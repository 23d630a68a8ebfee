import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from kbgit.base.errors import KbError, UsageError
from kbgit.cli.invocation import Invocation, price
from kbgit.cli.options import DryRun
from kbgit.features.check.lint_folder import LintReport, lint_folder
from kbgit.lint import formats
from kbgit.lint.finding import INFO
from kbgit.lint.registry import RULES


def command(
    ctx: Invocation,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="Any folder of markdown, instead of the vault."),
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Commit the safe fixes first.")] = False,
    deep: Annotated[
        bool, typer.Option("--deep", help="Have the model look for contradictions and gaps.")
    ] = False,
    staged: Annotated[
        bool, typer.Option("--staged", help="Only the errors that `git commit` would introduce.")
    ] = False,
    uncommitted: Annotated[
        bool, typer.Option("--uncommitted", help="Only the errors in the vault's edited files.")
    ] = False,
    since: Annotated[
        str, typer.Option(metavar="REV", help="Only the errors that came after this commit.")
    ] = "",
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 for warnings too.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="List minor findings too.")] = False,
    format: Annotated[
        Literal["text", "github", "sarif"], typer.Option(help="How to print findings.")
    ] = "text",
    explain: Annotated[
        str, typer.Option(metavar="RULE", help="Say what a rule looks for; `all` lists them.")
    ] = "",
    dry_run: DryRun = False,
) -> int:
    """Check links, frontmatter, sources and secrets.

    It exits 1 if it finds an error. Each rule's level is set in kb.yaml.

    Example:
      kb lint --fix
    """
    if explain:
        return _explain(ctx, explain)
    if since and (fix or deep or staged):
        raise UsageError("--since cannot go with --fix, --deep or --staged", "give one of them")
    if uncommitted and (fix or deep or staged or since or folder):
        raise UsageError(
            "--uncommitted checks the vault's edits alone", "leave out what else to check"
        )
    if fix or deep:
        _require_vault(ctx, "--fix" if fix else "--deep", staged, folder)
    elif not (staged or folder) and ctx.is_pre_commit_without_vault():
        ctx.note("This project has no vault, so there is nothing to check")
        return 0
    fields: dict[str, object] = {}
    fix_summary = ""
    if fix:
        fields, fix_summary = _fix(ctx, dry_run)
    if staged:
        from kbgit.features.check.lint_staged import lint_staged

        report = lint_staged(folder or ctx.vault_path or ".")
    elif uncommitted:
        from kbgit.features.check.lint_staged import lint_uncommitted

        report = lint_uncommitted(ctx.workspace)
    elif since:
        from kbgit.features.check.lint_staged import lint_since

        report = lint_since(folder or ctx.workspace.vault, since)
    elif folder and not (fix or deep):
        report = lint_folder(folder)
        if not report.pages:
            ctx.note(f"warning: {folder} holds no markdown pages")
    else:
        from kbgit.features.check.lint import lint_vault

        report = lint_vault(ctx.workspace, deep, ctx.note)
    _print_report(ctx, report, format, everything, fix_summary, fields)
    if report.unread:
        return KbError.exit_code
    return int(report.fails(strict))


def _require_vault(ctx: Invocation, flag: str, staged: bool, folder: Path | None) -> None:
    if staged or (folder and not _is_the_vault(ctx, folder)):
        raise UsageError(
            f"{flag} works only on a vault, and not with --staged",
            f"`kb import FOLDER` brings a folder into the vault; `kb lint {flag}` then works on it",
        )


def _fix(ctx: Invocation, dry_run: bool) -> tuple[dict[str, object], str]:
    """Commit the safe fixes. Return what was done, as JSON fields and as text."""
    from kbgit.features.check.lint import fix_vault

    repair = fix_vault(ctx.workspace, dry_run)
    fields: dict[str, object] = {
        "commit": repair.outcome.commit,
        "fixed": [finding.as_dict() for finding in repair.fixed],
    }
    if not repair.outcome.paths:
        return fields, ""
    return fields, ctx.describe(repair.outcome)


def _print_report(
    ctx: Invocation,
    report: LintReport,
    format: str,
    everything: bool,
    fix_summary: str,
    fields: dict[str, object],
) -> None:
    for reason in report.unread:
        ctx.note(f"warning: the model did not read {reason}")
        fields.setdefault("error", f"the model did not read {reason}")
    if fix_summary and format != "text":
        ctx.note(fix_summary)
    if ctx.json:
        ctx.emit({**report.as_dict(), **fields}, "")
    else:
        ctx.emit(None, _render(report, format, everything, fix_summary))


def _is_the_vault(ctx: Invocation, folder: Path) -> bool:
    from kbgit.vault.workspace import NoVault

    try:
        return folder.resolve() == ctx.workspace.vault
    except NoVault:
        return False


def _render(report: LintReport, format: str, everything: bool, fix_summary: str) -> str:
    if format == "text":
        listing = formats.text(
            report.findings, report.pages, everything=everything, is_complete=not report.unread
        )
        cost = price(report.cost, "The model cost {}")
        return "\n".join(filter(None, (fix_summary, listing, cost)))
    findings = [finding for finding in report.findings if everything or finding.severity != INFO]
    # Both formats name files from the root of the checkout, which is where CI runs.
    inside = os.path.relpath(report.root).replace(os.sep, "/")
    prefix = f"{inside}/"
    if inside.split("/")[0] in (".", "..", ".kb"):
        prefix = ""
    if format == "github":
        return formats.github(findings, prefix)
    return formats.sarif(findings, prefix)


def _explain(ctx: Invocation, name: str) -> int:
    if name != "all" and name not in RULES:
        raise UsageError(f"there is no rule {name!r}", "`kb lint --explain all` lists them")
    rules = list(RULES.values()) if name == "all" else [RULES[name]]
    data = [{"rule": r.name, "level": r.level, "explanation": r.explanation.strip()} for r in rules]
    if name == "all":
        text = "\n".join(f"{rule.name:<20} {rule.level:<8} {rule.summary}" for rule in rules)
    else:
        text = f"{name} ({rules[0].level} by default)\n\n{rules[0].explanation}"
    ctx.emit({"rules": data}, text)
    return 0

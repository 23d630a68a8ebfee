import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Annotated

import typer

from kbgit.base.errors import KbError, NeedsApproval, UsageError
from kbgit.cli.invocation import Declined, Invocation
from kbgit.cli.options import DryRun
from kbgit.cli.progress import progress_bars
from kbgit.features.ingest.pipeline import extract, ingest
from kbgit.features.ingest.readers.document import MAX_FILE_BYTES
from kbgit.features.ingest.run import Ingested, Result
from kbgit.vault.progress import OnStep
from kbgit.wiki.change import counted
from kbgit.wiki.source import Source

_TYPES = "repo, solution, document, pdf, docx, html, mail, slack, markdown or text."


def command(
    ctx: Invocation,
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Files, folders, URLs, git URLs; - reads stdin."),
    ],
    type: Annotated[str, typer.Option(help=f"If not the one detected: {_TYPES}")] = "",
    branch: Annotated[str, typer.Option(help="A repository's branch or tag.")] = "",
    title: Annotated[str, typer.Option(help="For one document, if not its own.")] = "",
    extract_only: Annotated[
        bool, typer.Option("--extract-only", help="Print the text or the map, and stop.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every step.")] = False,
    personal: Annotated[bool, typer.Option("--global", help="Keep it in your own vault.")] = False,
    dry_run: DryRun = False,
) -> int:
    """Learn from documents, web pages, repositories and experiment logs.

    It asks before it fetches a URL, before it keeps a document's takeaways, and before it
    sends a repository to a model.

    Example:
      kb ingest . docs/design.pdf
      kb ingest runs.csv --type solution
    """
    if personal:
        ctx.workspace = ctx.workspace.require_personal()
        ctx.vault_path = str(ctx.workspace.vault)
    if title and len(sources) > 1:
        raise UsageError("--title names one document", "ingest the sources one at a time")
    given = []
    for argument in dict.fromkeys(sources):
        if argument == "-":
            given.append(Source.text(_stdin(), type=type, title=title))
        else:
            given.append(Source.parse(argument, type=type, branch=branch, title=title))
    if extract_only:
        return _print_text(ctx, given, verbose)
    with closing(_Bars(ctx)) as bars:
        done = ingest(
            ctx.workspace,
            *given,
            dry_run=dry_run,
            confirm=bars.confirm,
            progress=ctx.note,
            detail=ctx.note if verbose else None,
            on_step=bars.on_step,
        )
    if not dry_run and {result.status for result in done.results} == {"declined"}:
        raise Declined
    _note_results(ctx, done.results, verbose)
    return _report(ctx, done, dry_run)


class _Bars:
    """Progress bars that make way for a question, and come back with the next step."""

    def __init__(self, ctx: Invocation) -> None:
        self._ctx = ctx
        self._shown = ExitStack()
        self._draw: OnStep | None = None

    def on_step(self, stage: str, done: int, total: int) -> None:
        if self._draw is None:
            self._draw = self._shown.enter_context(progress_bars(self._ctx))
        self._draw(stage, done, total)

    def confirm(self, question: str) -> bool:
        self.close()
        return self._ctx.confirm(question)

    def close(self) -> None:
        self._shown.close()
        self._draw = None


def _print_text(ctx: Invocation, sources: Sequence[Source], verbose: bool) -> int:
    """Print what would be ingested, and return the exit code."""
    found = extract(ctx.workspace, *sources, confirm=ctx.confirm)
    _note_results(ctx, found.results, verbose)
    if verbose:
        for document in found.documents:
            ctx.note(f"{document.origin}: {document.format}, {len(document.text)} characters")
    heading = "==> {} <==\n" if len(found.documents) > 1 else ""
    ctx.emit(found, "\n".join(heading.format(d.origin) + d.text for d in found.documents))
    return KbError.exit_code if found.failed else 0


def _report(ctx: Invocation, done: Ingested, dry_run: bool) -> int:
    """Print what was ingested, and return the exit code."""
    fields = {**vars(done), "commit": done.commit, "pages": done.pages}
    if done.failed:
        fields["error"] = f"{done.failed[0].origin}: {done.failed[0].message}"
    ctx.emit(fields, _describe(ctx, done, dry_run))
    if done.commit and any(result.from_web and result.pages for result in done.results):
        ctx.note("hint: pages from the web are not injected until `kb review accept PAGE`")
    if done.failed:
        return KbError.exit_code
    if any(outcome.proposal for outcome in done.outcomes):
        return NeedsApproval.exit_code
    return 0


def _stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise KbError(f"stdin is over {MAX_FILE_BYTES / 1e6:g} MB", "ingest the part that matters")
    return data


def _note_results(ctx: Invocation, results: Sequence[Result], verbose: bool) -> None:
    for result in results:
        if result.status == "failed":
            ctx.note(f"error: {result.origin}: {result.message}\nhint: {result.hint}")
        elif verbose:
            rows = [f"{result.status}: {result.origin} {result.message}".rstrip()]
            ctx.note("\n  ".join([*rows, *result.pages]))


def _describe(ctx: Invocation, done: Ingested, dry_run: bool) -> str:
    previews = [
        f"- {text[:200]}" for result in done.results if dry_run for text in result.takeaways
    ]
    statuses = Counter(result.status for result in done.results)
    tally = ", ".join(f"{number} {status}" for status, number in statuses.items())
    totals = [tally] if len(done.results) > 1 else []
    if not done.outcomes:
        totals = [f"Nothing to change: {tally}"]
    if done.dropped:
        totals.append(f"Dropped {counted(done.dropped, 'fact')} with no usable evidence")
    return "\n".join([*previews, ctx.describe_all(done.outcomes, "\n".join(totals))])

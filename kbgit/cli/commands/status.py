from collections.abc import Iterator, Sequence

from kbgit.cli.invocation import Invocation
from kbgit.features.setup.activity import Activity
from kbgit.features.setup.backend_choice import model_advice_once
from kbgit.features.setup.status import Status, status
from kbgit.wiki.change import counted

_SHOWN = 5
Rows = Iterator[tuple[str, str]]  # a label, and its text


def command(ctx: Invocation) -> None:
    """Show pending work, spend and the last failure.

    Example:
      kb status --json
    """
    found = status(ctx.workspace)
    text = status_text(ctx, found)
    # A program that reads the JSON must not use up the one time that a person is told.
    if not ctx.json and (advice := model_advice_once(ctx.workspace, found.agents)):
        text += f"\n\n{advice}"
    ctx.emit(found, text)


def status_text(ctx: Invocation, found: Status) -> str:
    return "\n".join(f"{ctx.paint(name.ljust(10), 'bold')} {text}" for name, text in _rows(found))


def _rows(found: Status) -> Rows:
    yield from _setup_rows(found)
    yield from _source_rows(found)
    yield from _rows_for_a_person(found)
    yield from _remote_rows(found)
    yield from _activity_rows(found.activity)
    yield from _background_rows(found)


def _setup_rows(found: Status) -> Rows:
    if found.commit:
        yield "Vault", f"{found.vault} ({counted(found.pages, 'page')}, at {found.commit[:7]})"
    else:
        yield "Vault", f"{found.vault} (unreadable)"
    if found.enabled:
        yield "Agents", ", ".join(found.agents) or "none wired by `kb init`"
    else:
        yield "Agents", "hooks are off here; `kb init` turns them on"
    yield "Back end", found.backend


def _source_rows(found: Status) -> Rows:
    if found.capture_paused:
        yield "Capture", "paused"
    if not found.pending:
        yield "Pending", "nothing"
    elif found.worker_running:
        yield "Pending", f"{counted(found.pending, 'source')}; the worker is running"
    else:
        yield "Pending", f"{counted(found.pending, 'source')}; run `kb compile`"
    yield from _details(found.pending_sources)
    if found.missing_transcripts:
        lost = counted(len(found.missing_transcripts), "session")
        yield "Missing", f"no transcript for {lost}; if you have one, run `kb capture FILE`"
        yield from _details(found.missing_transcripts)


def _rows_for_a_person(found: Status) -> Rows:
    """Yield what waits for the user to review or commit."""
    if found.proposals or found.disputes:
        counts = (counted(len(found.proposals), "proposal"), counted(found.disputes, "dispute"))
        yield "Review", f"{' and '.join(counts)}; see `kb review`"
    if found.hand_edits:
        yield "Edited", f"{counted(len(found.hand_edits), 'file')}, by hand; run `kb commit`"
        yield from _details(found.hand_edits)
    if found.held_edits:
        yield "Held", f"lint refuses the edits to {', '.join(found.held_edits[:_SHOWN])}"
        yield from _details(found.held_because)


def _remote_rows(found: Status) -> Rows:
    if found.behind:
        yield "Behind", f"the remote has {counted(found.behind, 'new commit')}; run `kb pull`"
    if found.removal_command:
        yield "Remote", "it holds text that `kb forget` removed; take it off with"
        yield "", f"  {found.removal_command}"
    elif found.pull_request:
        waiting = counted(found.unpushed, "commit")
        yield "Remote", f"{waiting} on {found.pull_request}, for a pull request"
    elif found.unpushed:
        yield "Remote", f"{counted(found.unpushed, 'commit')} not pushed"


def _activity_rows(done: Activity) -> Rows:
    given = f"{counted(done.pages_given, 'page')} given in {counted(done.sessions, 'session')}"
    yield f"{done.days} days", given
    remedies = "1 remedy" if done.remedies_given == 1 else f"{done.remedies_given} remedies"
    yield "", f"{counted(done.guard_stops, 'call')} stopped by a guard, {remedies} given"
    yield "", f"{counted(done.repeated_corrections, 'correction')} still had to be repeated"
    yield from _details(done.repeated_pages)


def _background_rows(found: Status) -> Rows:
    spend = found.spend
    today = f"${spend.today_cost:.2f} today ({counted(spend.today_calls, 'call')})"
    yield "Spend", f"{today}, ${spend.total_cost:.2f} in all"
    if spend.paused:
        yield "", f"the worker is paused: {spend.paused}"
    for failure in found.failures:
        yield "Failed", f"{failure.task}, at {failure.time}: {failure.message}"


def _details(lines: Sequence[str]) -> Rows:
    yield from (("", f"  {line}") for line in lines[:_SHOWN])
    if len(lines) > _SHOWN:
        yield "", f"  and {len(lines) - _SHOWN} more"

from typing import Annotated

import typer

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.features.query.context import LastInjection, last_injection, session_context
from kbgit.features.query.given import Given, sessions_given
from kbgit.features.query.past import workspace_at
from kbgit.wiki.change import counted

_OCCASIONS = {
    "brief": "a session's start",
    "prompt": "a prompt",
    "file": "a file",
    "command": "a command",
    "guard": "a guarded call",
    "failure": "a failed command",
}


def command(
    ctx: Invocation,
    mode: Annotated[
        str, typer.Option(help="brief, lazy, eager or off, instead of the inject.mode setting.")
    ] = "",
    agent: Annotated[str, typer.Option(help="As this agent gets it.")] = "claude",
    last: Annotated[bool, typer.Option("--last", help="Explain the last injection.")] = False,
    at: Annotated[
        str, typer.Option(metavar="MOMENT", help="As it was at a date, a commit or a code tag.")
    ] = "",
    given: Annotated[
        str, typer.Option(metavar="PAGE", help="List your sessions that were given this page.")
    ] = "",
) -> None:
    """Print exactly what a new session is given.

    Example:
      kb context --last
    """
    if sum(map(bool, (last, at, given))) > 1:
        raise UsageError("--last, --at and --given do not combine", "give one")
    if given:
        found = sessions_given(ctx.workspace, given)
        ctx.emit(found, _listed(found))
        return
    if last:
        injection = last_injection(ctx.workspace)
        ctx.emit(injection, _explained(injection))
        return
    with workspace_at(ctx.workspace, at) as ws:
        context = session_context(ws, mode, agent)
    if not context.text:
        ctx.note("Injection is off. `kb config inject.mode brief` turns it on.")
    ctx.emit(context, context.text)


def _in_words(occasion: str) -> str:
    return _OCCASIONS.get(occasion, occasion)


def _listed(found: Given) -> str:
    if not found.recorded_since:
        return "No session on this machine has been given a page"
    sessions = counted(len(found.sessions), "session")
    lines = [f"{found.path} was given to {sessions} here since {found.recorded_since[:10]}"]
    for each in found.sessions:
        occasions = ", ".join(map(_in_words, each.occasions))
        lines.append(f"  {each.first}  {each.session}  on {occasions}")
    if found.sessions:
        lines.append(f"`kb show {found.path}@{found.sessions[0].first}` prints what it said then")
    return "\n".join(lines)


def _explained(last: LastInjection) -> str:
    lines = [f"{last.time}, on {_in_words(last.occasion)}: about {last.tokens} tokens"]
    for heading, reasons in (("Injected", last.pages), ("Withheld", last.withheld)):
        if reasons:
            lines += ["", heading, *(f"  {reason.path}: {reason.why}" for reason in reasons)]
    return "\n".join([*lines, "", last.text])

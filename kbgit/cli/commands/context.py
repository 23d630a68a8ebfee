from typing import Annotated

import typer

from kbgit.cli.invocation import Invocation
from kbgit.features.query.context import LastInjection, last_injection, session_context

_OCCASIONS = {
    "brief": "a session's start",
    "prompt": "a prompt",
    "file": "reading a file",
    "failure": "a failed command",
}


def command(
    ctx: Invocation,
    mode: Annotated[
        str, typer.Option(help="brief, lazy, eager or off, instead of the inject.mode setting.")
    ] = "",
    agent: Annotated[str, typer.Option(help="As this agent gets it.")] = "claude",
    last: Annotated[bool, typer.Option("--last", help="Explain the last injection.")] = False,
) -> None:
    """Print exactly what a new session is given.

    Example:
      kb context --last
    """
    if last:
        injection = last_injection(ctx.workspace)
        ctx.emit(injection, _explained(injection))
        return
    context = session_context(ctx.workspace, mode, agent)
    if not context.text:
        ctx.note("Injection is off. `kb config inject.mode brief` turns it on.")
    ctx.emit(context, context.text)


def _explained(last: LastInjection) -> str:
    lines = [f"{last.time}, on {_OCCASIONS[last.occasion]}: about {last.tokens} tokens"]
    for heading, reasons in (("Injected", last.pages), ("Withheld", last.withheld)):
        if reasons:
            lines += ["", heading, *(f"  {reason.path}: {reason.why}" for reason in reasons)]
    return "\n".join([*lines, "", last.text])

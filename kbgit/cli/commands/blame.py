from collections.abc import Iterator
from textwrap import indent

from kbgit.cli.invocation import Invocation
from kbgit.cli.options import PageName
from kbgit.features.history.blame import Attribution, blame


def command(ctx: Invocation, page: PageName) -> None:
    """Trace each statement to its commit, source and quote.

    Example:
      kb blame retry-policy
    """
    found = blame(ctx.workspace, page)
    blocks = ("\n".join(_lines(ctx, statement)) for statement in found.statements)
    ctx.emit(found, "\n\n".join((ctx.paint(found.path, "bold"), *blocks)))


def _lines(ctx: Invocation, statement: Attribution) -> Iterator[str]:
    yield f"{statement.line:>4}  {indent(statement.text, ' ' * 6).lstrip()}"
    origin = "not committed yet"
    if statement.commit:
        origin = (
            f"{statement.commit[:7]} {statement.date[:10]} {statement.op} by {statement.author}"
        )
    yield "      " + ctx.paint(origin, "yellow")
    for quote in statement.quotes:
        yield "      " + ctx.paint(f'{quote.source}, {quote.speaker}: "{quote.text}"', "dim")
    for source in () if statement.quotes else statement.sources:
        yield "      " + ctx.paint(source, "dim")

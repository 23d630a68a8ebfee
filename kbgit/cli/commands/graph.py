from pathlib import Path
from typing import Annotated, Literal

import typer

from kbgit.cli.invocation import Invocation
from kbgit.cli.output import print_json
from kbgit.features.check.graph import folder_graph, vault_graph
from kbgit.lint.graph import dot, graphml


def command(
    ctx: Invocation,
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="Any folder of markdown, instead of the vault."),
    ] = None,
    format: Annotated[
        Literal["json", "dot", "graphml"], typer.Option(help="How to print the graph.")
    ] = "json",
) -> None:
    """Print the pages and their resolved links, for other programs.

    Example:
      kb graph --format dot | dot -Tsvg > memory.svg
    """
    graph = folder_graph(folder) if folder else vault_graph(ctx.workspace)
    if ctx.json or format == "json":
        print_json(graph.as_dict(), indent=None)
    else:
        ctx.emit(None, dot(graph) if format == "dot" else graphml(graph))

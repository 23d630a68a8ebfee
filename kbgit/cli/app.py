"""Builds typer's commands from the registry, each with the options that all of them take."""

import ast
import inspect
from importlib import import_module
from importlib.util import find_spec
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from kbgit.base.errors import UsageError
from kbgit.cli.invocation import Invocation
from kbgit.cli.options import AsJson, VaultPath, Yes
from kbgit.cli.registry import COMMANDS, DAILY, GROUPS, HIDDEN, OTHER_VERBS

_COMMON = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
    for name, annotation, default in (
        ("vault_path", VaultPath, None),
        ("yes", Yes, False),
        ("as_json", AsJson, False),
    )
]
_CONTEXT = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


def _module(name: str) -> str:
    return f"kbgit.cli.commands.{name}{'_' * iskeyword(name)}"


def _summary(name: str) -> str:
    """The first line of a command's help, read from its source: importing them all is slow."""
    spec = find_spec(_module(name))
    assert spec and spec.origin
    with open(spec.origin, encoding="utf-8") as file:
        for node in ast.parse(file.read()).body:
            if isinstance(node, ast.FunctionDef) and node.name == "command":
                return (ast.get_docstring(node) or "").partition("\n")[0]
    return ""


def load_command(name: str) -> Any:
    function = import_module(_module(name)).command

    def run(*, vault_path: str | None, yes: bool, as_json: bool, **arguments: object) -> object:
        dry_run = bool(arguments["dry_run"]) if "dry_run" in arguments else None
        return function(Invocation(vault_path, yes, as_json, dry_run), **arguments)

    parameters = [
        *list(inspect.signature(function, eval_str=True).parameters.values())[1:],
        *_COMMON,
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    # `\b` stops typer from rewrapping the examples.
    text = (inspect.getdoc(function) or "").replace("\n\nExample", "\n\n\b\nExample")
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(name, help=text, context_settings=_CONTEXT)(run)
    return typer.main.get_command(app)


class _LazyGroup(TyperGroup):
    _only_listing = False

    def shell_complete(self, ctx: Any, incomplete: str) -> Any:
        self._only_listing = True
        return super().shell_complete(ctx, incomplete)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in COMMANDS and self._only_listing:
            return TyperCommand(cmd_name, help=_summary(cmd_name))
        if cmd_name in COMMANDS + HIDDEN:
            return load_command(cmd_name)
        if ctx.resilient_parsing:
            return None
        raise UsageError(f"there is no command named {cmd_name}", _suggestion(cmd_name))

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        sections = {"Every day": list(DAILY)}
        for group, names in GROUPS.items():
            sections[group] = [name for name in names if name not in DAILY]
        for title, listed in sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), _summary(name)) for name in listed])


def _suggestion(name: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, [*COMMANDS, *OTHER_VERBS], 1)
    if not close:
        return "`kb --help` lists the commands"
    return f"did you mean `kb {OTHER_VERBS.get(close[0], close[0])}`?"


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kb {version('kbgit')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Memory for coding agents, kept as a markdown wiki on a git branch.

    Try `kb demo`, or run `kb init` in a project. Options go after the command.
    """


def build_app() -> Any:
    app = typer.Typer(cls=_LazyGroup, rich_markup_mode=None, context_settings=_CONTEXT)
    app.callback()(_root)
    return typer.main.get_command(app)

"""Runs one command, and turns every failure into a message and an exit code."""

import io
import os
import sys
from collections.abc import Sequence

import typer

from kbgit.base.errors import KbError, UsageError
from kbgit.base.log import is_debugging
from kbgit.cli.app import build_app, load_command
from kbgit.cli.invocation import Declined
from kbgit.cli.output import print_json, print_text
from kbgit.cli.registry import COMMANDS
from kbgit.vault.error_handler import explained, screened_traceback

_INTERRUPTED = 130


def main(argv: Sequence[str]) -> int:
    """Run the command that `argv` names, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = _run(list(argv))
        sys.stdout.flush()
        return code
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except typer.TyperException as error:
        return _fail(_usage(error, argv), "--json" in argv)
    except Exception as error:
        if is_debugging():
            print_text(screened_traceback(error), sys.stderr, end="")
        return _fail(explained(error), "--json" in argv)


def _run(argv: list[str]) -> int:
    """Run the command. A known one is loaded alone, which is quicker than the whole app."""
    if not argv:
        from kbgit.cli.home import show_home

        # A shell asks for completions by running bare `kb` with this variable.
        if "_KB_COMPLETE" not in os.environ and show_home():
            return 0
        argv = ["--help"]
    if argv[0] in COMMANDS:
        command, name, argv = load_command(argv[0]), f"kb {argv[0]}", argv[1:]
        try:
            with command.make_context(name, argv) as context:
                return int(command.invoke(context) or 0)
        except typer.Exit as done:
            return done.exit_code
    return int(build_app().main(argv, prog_name="kb", standalone_mode=False) or 0)


def _usage(error: typer.TyperException, argv: Sequence[str]) -> UsageError:
    """Return typer's complaint as a `UsageError` that says where to find help."""
    if argv and argv[0] in COMMANDS:
        return UsageError(error.format_message(), f"see `kb {argv[0]} --help`")
    return UsageError(error.format_message(), "options go after the command; see `kb --help`")


def _fail(error: KbError, as_json: bool) -> int:
    """Print the error and its hint, and return its exit code."""
    if as_json:
        fields = {"error": error.message, "hint": error.hint, "exit_code": error.exit_code}
        print_json(fields)
    label = "" if isinstance(error, Declined) else "error: "
    print_text(label + error.message, sys.stderr)
    if error.hint:
        print_text(f"hint: {error.hint}", sys.stderr)
    return error.exit_code

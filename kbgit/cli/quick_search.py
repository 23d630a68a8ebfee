"""Runs a plain `kb search` without typer, whose import takes as long as the search itself.

Anything unusual, and every error, is left to the full command line.
"""

from __future__ import annotations

import gc
import io
import os
import sys

from kbgit.base import paths
from kbgit.base.wrapper import defuse
from kbgit.index.scan_ahead import ScanAhead

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from kbgit.features.query.search_results import Results

_VALUED = ("--limit", "--type", "--tag", "--since", "--until", "--preset", "--vault-path")
_FLAGS = ("--json", "--yes", "-y")


def run(argv: Sequence[str]) -> int | None:
    """Search, and return the exit code, or None if the full command line must take over."""
    try:
        vault, as_json, options = _parse(argv[1:])
        results = _search(vault, options)
    except KeyboardInterrupt:
        return 130
    except Exception:  # A search changes nothing, so it is safe to run again for the message.
        return None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = print_results(results, as_json)
        sys.stdout.flush()
    except OSError:
        return None
    return code


def _search(vault: str | None, options: dict[str, Any]) -> Results:
    gc.disable()  # Importing makes many objects and no garbage.
    ahead = _scan_ahead(vault)
    try:
        from kbgit.features.query.search import search
        from kbgit.vault.workspace import open_workspace

        gc.freeze()
        gc.enable()
        return search(open_workspace(vault), ahead=ahead, **options)
    finally:
        gc.enable()
        gc.freeze()  # Otherwise the interpreter walks every object on its way out.
        if ahead:
            ahead.close()


def _scan_ahead(named: str | None) -> ScanAhead | None:
    """Start on the vault that is most likely meant. The search ignores a wrong guess."""
    checkout = paths.find_checkout(os.getcwd())
    usual = checkout.default_vault if checkout else paths.personal_vault()
    vault = os.path.realpath(named or os.environ.get("KB_VAULT") or usual)
    # Opening a vault finishes an interrupted write, which an earlier scan would miss.
    if not paths.is_vault(vault) or os.path.exists(os.path.join(vault, ".git", "kb-journal")):
        return None
    ahead = ScanAhead(vault)
    return ahead if ahead.has_started else None


def _parse(args: Sequence[str]) -> tuple[str | None, bool, dict[str, Any]]:
    """Return the vault, whether to print JSON, and the search's arguments.

    Raises ValueError for anything that only the full command line understands.
    """
    words, given = _split_options(args)
    last = {name: values[-1] for name, values in given.items()}
    options: dict[str, Any] = {
        "query": " ".join(words),
        "limit": None,
        "types": given.get("--type", ()),
        "tags": given.get("--tag", ()),
    }
    if "--limit" in last:
        options["limit"] = int(last["--limit"])
    for name in ("since", "until", "preset"):
        if f"--{name}" in last:
            options[name] = last[f"--{name}"]
    return last.get("--vault-path"), "--json" in given, options


def _split_options(args: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """Return the words of the query, and the values given for each option."""
    words: list[str] = []
    given: dict[str, list[str]] = {}
    rest = list(args)
    while rest:
        arg = rest.pop(0)
        if arg == "-p":
            arg = "--vault-path"
        name, equals, value = arg.partition("=")
        if not arg.startswith("-"):
            words.append(arg)
        elif arg in _FLAGS:
            given[arg] = [arg]
        elif name in _VALUED and equals:
            given.setdefault(name, []).append(value)
        elif name in _VALUED and rest:
            given.setdefault(name, []).append(rest.pop(0))
        else:
            raise ValueError(arg)
    return words, given


def print_results(results: Results, as_json: bool) -> int:
    """Print without `cli.output`, which is slow to load: the index holds only screened text."""
    for note in results.skipped:
        print(defuse(f"note: {note}"), file=sys.stderr)
    if as_json:
        import json

        print(json.dumps(results.as_dict(), ensure_ascii=False, indent=2))
    elif not results:
        print("No page matches. `kb map` lists them; --sources adds notes.", file=sys.stderr)
    elif sys.stdout.isatty():
        bold = "{}" if os.environ.get("NO_COLOR") else "\x1b[1m{}\x1b[0m"
        for hit in results:
            print(bold.format(defuse(hit.describe())), defuse(hit.snippet), sep="\n    ")
    else:
        print(results.to_context_string())
    return 0 if results else 1

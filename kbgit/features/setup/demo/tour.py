"""Runs the real commands and hooks on a sample session."""

from collections.abc import Iterator
from pathlib import Path

from kbgit.features.setup.demo.scratch import Scratch, Step

_FAILURE = "Exit code 1\nError: DATABASE_URL is not set"


def tour(folder: Path) -> Iterator[Step]:
    """Yield each step as it is run, in a project and a home folder made in `folder`."""
    scratch = Scratch(folder.resolve())
    yield scratch.kb("Set up a vault. No agent is wired here.", "init", "--agent", "none", "--yes")
    yield scratch.kb(
        "In one session `npm test` fails, another command works, and the user lays down two"
        " rules. In daily use a hook captures that.",
        "capture",
        "../session.jsonl",
    )
    yield scratch.kb("Compile it into pages, here with no model.", "compile")
    yield scratch.kb("The next session starts with this.", "context")
    yield scratch.hook(
        "When `npm test` fails in the same way, the agent is told what worked.",
        "PostToolUseFailure",
        "npm test",
        error=_FAILURE,
    )
    yield scratch.kb("kb offered to guard a rule. Only a person can accept.", "review", "accept")
    yield scratch.hook(
        "Now the agent's `git push origin main` is stopped once, with the rule as the reason.",
        "PreToolUse",
        "git push origin main",
    )
    scratch.edit("package.json", '"ship"', '"release"', "Rename ship to release")
    yield scratch.kb(
        "A commit renames a script, and the page that quotes it goes wrong.", "stale", expect=1
    )
    yield scratch.kb("Agents get one line in place of that page.", "context")
    yield scratch.kb("Someone records a mistake.", "remember", "Store prices as floats")
    yield scratch.kb("Roll it back.", "rollback")
    yield scratch.kb("Each change was one commit.", "log")

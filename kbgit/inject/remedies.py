"""Reads the remedies that this machine remembers, and finds those for a failure.

A remedy is what worked after a command failed. Each is one line of JSON in the state folder.
"""

from kbgit.base import local_files
from kbgit.base.command_errors import is_generic, is_variable, output_lines, signature
from kbgit.base.fastjson import loads
from kbgit.base.files import read_bytes
from kbgit.base.paths import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    class Remedy(TypedDict):
        literals: list[str]  # Text of the errors that does not vary, in lower case.
        errors: list[str]
        programs: list[str]  # Those that failed.
        failed: str
        steps: list[str]
        worked: str
        change: str
        sessions: list[str]  # Those in which it worked.
        time: str  # When it last worked.
        page: str  # The page that it became, which speaks for it from then on.


PROJECT_ROOT = "<project>"  # Stands in a command for the worktree in which it ran.
_FIELDS = {
    **dict.fromkeys(("literals", "errors", "programs", "steps", "sessions"), list),
    **dict.fromkeys(("failed", "worked", "change", "time", "page"), str),
}


def load_remedies(places: Places) -> "list[Remedy]":
    """Return the remedies, oldest first. A damaged line is skipped."""
    remedies = []
    for line in (read_bytes(places.in_state(local_files.REMEDIES)) or b"").splitlines():
        try:
            fields = loads(line.decode())
        except ValueError:
            continue
        if isinstance(fields, dict) and {k: type(v) for k, v in fields.items()} == _FIELDS:
            remedies.append(fields)
    return remedies  # type: ignore[return-value]


def matching(remedies: "list[Remedy]", command: str, lines: list[str]) -> "list[Remedy]":
    """Return the remedies whose error is among these lines of a command's output, best first."""
    words = {word.rpartition("/")[2] for word in command.replace(";", " ").split()}
    found = []
    for remedy in reversed(remedies):
        is_same_program = not words.isdisjoint(remedy["programs"])
        # Any program can say "permission denied", each for a reason of its own.
        errors = [line for line in remedy["errors"] if is_same_program or not is_generic(line)]
        if any(is_same_error(known, line) for known in errors for line in lines):
            found.append(remedy)
    return sorted(found, key=lambda r: (-_likeness(r["failed"], command), -len(r["sessions"])))


def _likeness(one: str, other: str) -> float:
    """Return the share of their words that two commands have in common, from 0 to 1."""
    first, second = (set(text.replace("/", " ").split()) for text in (one, other))
    return len(first & second) / max(len(first | second), 1)


def shows_error(output: str, errors: "Sequence[str]") -> bool:
    """Return True if the output has one of these errors again."""
    lines = output_lines(output)
    return any(is_same_error(known, line) for known in errors for line in lines)


def is_same_error(known: str, line: str) -> bool:
    """Return True if `line` states the `known` error, whatever its paths and numbers."""
    words = [word for word in known.lower().split()[-1:] if word.isalpha()]
    if not all(map(line.lower().__contains__, words)):
        return False  # Most lines end here, before the cost of a signature.
    return f" {signature(known)} " in f" {signature(line)} "


def longest_literal(line: str) -> str:
    """Return the longest stretch of an error line that will be the same next time."""
    stretches: list[list[str]] = [[]]
    for word in line.split()[-len(signature(line).split()) :]:
        if is_variable(word):
            stretches.append([])
        else:
            stretches[-1].append(word)
    return max([" ".join(words) for words in stretches], key=len)

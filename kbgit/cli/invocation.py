"""What a command is given: its workspace, the common options, and ways to print and ask."""

import dataclasses
import json
import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from kbgit.base.errors import KbError, NeedsApproval
from kbgit.base.wrapper import TAG
from kbgit.cli.output import painted, print_json, print_text
from kbgit.vault.outcome import Outcome
from kbgit.vault.workspace import NoVault, Workspace, open_workspace

_WRAPPER_LINE = re.compile(rf"^</?{TAG}\b.*\n?", re.MULTILINE)


class Declined(NeedsApproval):
    """The person said no, which is no error to explain."""

    def __init__(self, hint: str = "") -> None:
        super().__init__("Cancelled", hint)


class Invocation:
    """One run of a command. Every command takes it as its first argument, `ctx`."""

    def __init__(
        self,
        vault_path: str | None = None,
        yes: bool = False,
        json: bool = False,
        dry_run: bool | None = None,  # None for a command that has no such option
    ):
        self.vault_path = vault_path
        self.yes = yes
        self.json = json
        self._dry_run = dry_run

    @cached_property
    def workspace(self) -> Workspace:
        return open_workspace(self.vault_path)

    def is_pre_commit_without_vault(self) -> bool:
        """Return True if pre-commit runs this for someone whose project has no vault.

        A project's hooks are shared by its whole team, and must not block those who do without kb.
        """
        if not os.environ.get("PRE_COMMIT") or self.vault_path or self.json:
            return False
        try:
            return bool(self.workspace.stands_in_for)
        except NoVault:
            return True

    @property
    def interactive(self) -> bool:
        """Whether a person is at the terminal to answer questions."""
        return (
            not self.json and sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        )

    @property
    def colour(self) -> bool:
        return sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def paint(self, text: str, colour: str) -> str:
        if self.colour and text:
            return painted(text, colour)
        return text

    def confirm(self, question: str) -> bool:
        """Ask a yes-or-no question. Without a terminal, stop and name the flag."""
        if self.yes:
            return True
        if not self.interactive:
            raise NeedsApproval(f"this needs approval: {question}", "run it again with --yes")
        print_text(f"{question} [y/N] ", sys.stderr, end="")
        answer = ""
        try:
            answer = sys.stdin.readline()
        finally:
            if not answer.endswith("\n"):  # Ctrl-C or Ctrl-D
                print_text("", sys.stderr)
        return answer.strip().lower() in ("y", "yes")

    def require(self, question: str, otherwise: str = "") -> bool:
        """Ask a question whose "no" ends the command. `otherwise` is a hint for that case."""
        if not self.confirm(question):
            raise Declined(otherwise)
        return True

    def readable(self, wrapped: str) -> str:
        """Return vault text in the wrapper that agents need, or without it on a terminal."""
        if sys.stdout.isatty():
            return _WRAPPER_LINE.sub("", wrapped)
        return wrapped

    def note(self, text: str) -> None:
        """Print progress or a hint to stderr."""
        print_text(text, sys.stderr)

    def note_on_terminal(self, text: str) -> None:
        """Print a line of progress for a person. A script gets nothing."""
        if self.interactive:
            self.note(text)

    def emit(self, data: object, text: str) -> None:
        """Print the command's one result: `data` under --json, and otherwise `text`."""
        if self.json:
            if self._dry_run is not None:
                fields = _plain(data)
                assert isinstance(fields, dict)
                data = fields | {"dry_run": self._dry_run}
            print_json(json.loads(json.dumps(data, default=_plain)))
        elif text:
            print_text(text.rstrip("\n"))

    def report(self, outcome: Outcome, text: str = "", **fields: object) -> int:
        """Emit a write's result, after `text` and with JSON `fields`. Returns the exit code."""
        lines = "\n".join(filter(None, (text, self.describe(outcome))))
        self.emit({**dataclasses.asdict(outcome), **fields}, lines)
        return exit_code(failed=False, outcomes=[outcome])

    def describe(self, outcome: Outcome, vault: os.PathLike[str] | None = None) -> str:
        """Return a write and how to undo it. `vault` is where it went, if not to this vault."""
        return self.describe_all([outcome], vault=vault)

    def describe_all(
        self, outcomes: Sequence[Outcome], total: str = "", vault: os.PathLike[str] | None = None
    ) -> str:
        """Return a line for each write, then `total`, and then how to undo the last write."""
        lines = [*map(_described, outcomes), total]
        commits = [outcome.commit[:7] for outcome in outcomes if outcome.commit]
        where = vault or self.vault_path
        option = ""
        if where:
            option = f" -p {shlex.quote(os.fspath(where))}"
        if commits:
            which = "Undo" if len(commits) == 1 else "Undo the last"
            lines.append(f"{which} with `kb rollback {commits[-1]}{option}`")
        elif any(outcome.dry_run and outcome.paths for outcome in outcomes):
            lines.append("Dry run: nothing was written")
        return "\n".join(filter(None, lines))


def exit_code(*, failed: bool, outcomes: Sequence[Outcome] = ()) -> int:
    """Return 3 if something failed, 4 if a change waits for review, and otherwise 0."""
    if failed:
        return KbError.exit_code
    if any(outcome.proposal for outcome in outcomes):
        return NeedsApproval.exit_code
    return 0


def _described(outcome: Outcome) -> str:
    what = ": ".join(filter(None, (outcome.subject, outcome.summary)))
    if outcome.proposal:
        return (
            f"Proposed as {outcome.proposal}: {what}\n"
            f"It needs approval: {outcome.approval}\n"
            f"See it with `kb review {outcome.proposal}`, "
            f"and apply it with `kb review accept {outcome.proposal}`"
        )
    if outcome.commit:
        cost = price(outcome.cost, ", {}")
        return f"{what} ({outcome.commit[:7]}{cost})"
    if outcome.dry_run and outcome.paths:
        return "\n  ".join([what, *outcome.paths])
    if outcome.paths:
        return what
    return "Nothing to change"


def _plain(value: Any) -> object:
    """Return a value that JSON can hold for one that it cannot."""
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return {name: getattr(value, name) for name in names if not name.startswith("_")}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def price(cost: float, template: str = " ({})") -> str:
    """Return `cost` formatted with `template`, or "" if it is under half a cent."""
    if cost >= 0.005:
        return template.format(f"${cost:.2f}")
    return ""

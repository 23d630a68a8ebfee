"""A command that has just run, and the known errors that its output has."""

import os

from kbgit.base import command_errors, local_files
from kbgit.base.paths import Places
from kbgit.inject.recall_edits import lists_every_page
from kbgit.inject.triggers import load_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.remedies import Remedy


class Run:
    """Output can be long, so each view of it is worked out once, when first needed."""

    __slots__ = ("_lines", "_main_error", "_text", "command", "failed", "output")

    def __init__(self, command: str, output: str, failed: bool) -> None:
        self.command = command
        self.output = output
        self.failed = failed  # By its exit code. If not, the exit code is hidden or unknown.
        self._text: str | None = None
        self._lines: list[str] | None = None
        self._main_error: str | None = None

    @property
    def lines(self) -> list[str]:
        """The lines that can state an error of this run."""
        if self._lines is None:
            self._lines = command_errors.telling_lines(self.output)
            if not self.failed:
                self._lines = command_errors.own_lines(self.command, self._lines)
        return self._lines

    @property
    def main_error(self) -> str:
        """The line that says what went wrong, or "" if it is about the work in progress."""
        if self._main_error is None:
            self._main_error = _main_error(self)
        return self._main_error

    def states(self, error: str) -> bool:
        """Return True if the run fails with this text, whatever its case, colours and spacing."""
        if self._text is None:
            self._text = command_errors.comparable(self.output)
        text = command_errors.comparable(error)
        if not text or text not in self._text:
            return False
        if self.failed:
            return True
        is_echo = text in command_errors.comparable(self.command)
        return not is_echo and text in " ".join(self.lines).lower()

    def remedies(self, places: Places) -> "list[Remedy]":
        """Return the remembered remedies for this run's errors, best first."""
        if not os.path.exists(places.in_state(local_files.REMEDIES)):
            return []
        from kbgit.inject.remedies import load_remedies, matching

        likely = [each for each in load_remedies(places) if any(map(self.states, each["literals"]))]
        if not likely:
            return []
        return matching(likely, self.command, self.lines)


def may_be_known(run: Run, vaults: list[Places]) -> bool:
    """Return False if no page or remedy can be about the run. The main vault comes first."""
    if run.failed and not all(map(lists_every_page, vaults)):
        return True
    listed = [error for vault in vaults for error in load_triggers(vault, "errors")]
    return any(map(run.states, listed)) or bool(run.remedies(vaults[0]) or run.main_error)


def _main_error(run: Run) -> str:
    if run.failed:
        lines = command_errors.error_lines(run.output)
    else:  # Without an exit code, only a set-up error counts.
        lines = command_errors.set_up_errors(run.command, run.output)
    if not lines or not command_errors.has_error_words(lines[0]):
        return ""
    if command_errors.is_set_up_error(lines[0]) or not command_errors.is_about_the_work(run.output):
        return lines[0]
    return ""

"""A command that has just run, and the known errors that its output has."""

from kbgit.base import command_errors
from kbgit.base.paths import Places
from kbgit.inject.remedies import load_remedies, matching
from kbgit.inject.triggers import load_triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.remedies import Remedy


class Run:
    __slots__ = ("_lines", "_text", "command", "failed", "output")

    def __init__(self, command: str, output: str, failed: bool) -> None:
        self.command = command
        self.output = output
        self.failed = failed  # By its exit code. If not, the exit code is hidden or unknown.
        self._text = command_errors.comparable(output)
        self._lines: list[str] | None = None

    @property
    def lines(self) -> list[str]:
        """The lines that can state an error of this run."""
        if self._lines is None:
            lines = command_errors.telling_lines(self.output)
            self._lines = lines if self.failed else command_errors.own_lines(self.command, lines)
        return self._lines

    def states(self, error: str) -> bool:
        """Whether the run fails with this text, whatever its case, colours and spacing."""
        text = command_errors.comparable(error)
        if not text or text not in self._text:
            return False
        if self.failed:
            return True
        is_echo = text in command_errors.comparable(self.command)
        return not is_echo and text in " ".join(self.lines).lower()

    def remedies(self, places: Places) -> "list[Remedy]":
        """The remembered remedies for this run's errors, best first."""
        likely = [r for r in load_remedies(places) if any(map(self.states, r["literals"]))]
        return matching(likely, self.command, self.lines) if likely else []

    def error_lines(self) -> list[str]:
        """The lines that state its error. Without an exit code, only a set-up error counts."""
        if self.failed:
            return command_errors.error_lines(self.output)
        return command_errors.set_up_errors(self.command, self.output)


def has_known_error(run: Run, places: Places, personal: Places | None) -> bool:
    """Whether the output has a page's error, a remedy's, or any set-up error."""
    errors = [
        error for vault in (places, personal) if vault for error in load_triggers(vault, "errors")
    ]
    return bool(any(map(run.states, errors)) or run.remedies(places) or run.error_lines())

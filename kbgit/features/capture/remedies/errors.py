"""Chooses the failures that a remembered command could mend, and the lines to know them by."""

from kbgit.base.command_errors import (
    error_lines,
    failure_lines,
    has_error_words,
    is_about_the_work,
    is_labelled_error,
    is_set_up_error,
    output_lines,
    signature,
)
from kbgit.features.capture.transcripts.model import CommandRun
from kbgit.inject.remedies import longest_literal

_SHORTEST_LITERAL = 8
_LAST_LINES = 8


def lasting_errors(run: CommandRun) -> list[str]:
    """Return the lines of a failure that is likely to recur, or none for any other run.

    Red tests, compile and lint errors, conflicts and missing paths belong to one day's work.
    """
    # The secret will differ next time, so a line is known by what comes before it.
    unmasked = [line.partition("[REDACTED")[0].strip() for line in _telling_lines(run)]
    return [line for line in unmasked if _is_recognisable(line)]


def _telling_lines(run: CommandRun) -> list[str]:
    """Return the lines that best say why the run failed."""
    lines = failure_lines(run.command, run.output, run.failed)
    if set_up := list(filter(is_set_up_error, lines)):
        return set_up
    if not lines or is_about_the_work(run.output):
        return []
    if labelled := list(filter(is_labelled_error, lines)):
        return labelled
    # Further up, a line with no label is as likely to be in the output of a run that works.
    last = error_lines("\n".join(output_lines(run.output)[-_LAST_LINES:]))
    longest = sorted(last, key=len)[-1:]
    return list(filter(has_error_words, last)) or longest


def _is_recognisable(line: str) -> bool:
    return len(longest_literal(line)) >= _SHORTEST_LITERAL and " " in signature(line)

"""Makes the turn that holds a shell command's result, the same for every client."""

import re

from kbgit.features.capture.transcripts.harness import without_insertions
from kbgit.features.capture.transcripts.model import CommandRun, Turn
from kbgit.privacy.redact import redact
from kbgit.privacy.tags import cut_elements

_LONGEST_COMMAND = 4_000
_LONGEST_OUTPUT = 4_000
_LONGEST_FAILED_OUTPUT = 10_000
_CUT_MARK = "\n[…]\n"


def command_turn(call_id: str, command: str, output: str, failed: bool) -> Turn:
    """Return the `tool` turn for a finished command. Long text keeps its start and its end."""
    longest = _LONGEST_FAILED_OUTPUT if failed else _LONGEST_OUTPUT
    run = CommandRun(_shortened(command, _LONGEST_COMMAND), _shortened(output, longest), failed)
    return Turn("tool", "", id=call_id and f"ran {call_id}", arguments=command, ran=run)


def _shortened(text: str, longest: int) -> str:
    text = without_insertions(text)
    if len(text) <= longest:
        return text
    # These two span many lines, and could not be recognised once their first line was cut.
    text = cut_elements(text, "private")[0]
    if "PRIVATE KEY" in text:
        text = redact(text)
    if len(text) <= longest:
        return text
    half = longest // 2
    head = _without_last_piece(text[:half])
    tail = _without_last_piece(text[-half:][::-1])[::-1]
    return head + _CUT_MARK + tail


def _without_last_piece(text: str) -> str:
    """Drop the line that a cut split, or else the word: half of a secret would not be masked."""
    if "\n" in text:
        return text.rpartition("\n")[0]
    return re.sub(r"^\S*", "", text[::-1])[::-1].rstrip()

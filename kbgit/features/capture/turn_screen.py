"""Decides what of a conversation may be kept: nothing private, paused, excluded or secret."""

import re
from dataclasses import replace

from kbgit.features.capture.transcripts.model import CommandRun, Turn
from kbgit.privacy.exclusions import Exclusions
from kbgit.privacy.redact import redact
from kbgit.privacy.tags import cut_elements

_LONGEST_TOOL_ERROR = 600
_WORD = re.compile(r"\w{4,}|\d{3}")
# Too common to give away what a private passage was about.
_COMMON = re.compile(
    r"about|also|because|been|from|have|into|just|only|over|should|some|than|that|their|them"
    r"|then|there|they|this|were|what|when|which|will|with|would|your"
)


class Screen:
    """Filters turns in order. It has state because a reply can repeat what it answers."""

    def __init__(self, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        self._muted = False
        self._private_words: set[str] = set()

    def visible(self, turn: Turn, paused: bool = False) -> Turn | None:
        """Return what may be kept of `turn`, or None. Its secrets are not yet masked."""
        text, private = cut_elements(turn.text, "private")
        if turn.speaker == "user":
            self._muted = bool(private) and not text.strip()
            self._private_words = _words(" ".join(private)) - _words(text)
        if paused or self._uses_excluded_path(turn):
            self._muted = True  # until the user's next message
        if self._muted:
            return None
        if turn.ran:
            return self._visible_command(turn, turn.ran)
        text = self._harmless_part(text, turn.cwd)
        if not text and not turn.edited:
            return None
        return replace(turn, text=text, arguments="")

    def _uses_excluded_path(self, turn: Turn) -> bool:
        if any(self._exclusions.covers(path, turn.cwd) for path in (".", *turn.edited)):
            return True
        return self._exclusions.are_named_in(turn.arguments, turn.cwd)

    def _visible_command(self, turn: Turn, ran: CommandRun) -> Turn | None:
        """A command is kept whole or not at all, since a part of one is another command."""
        if cut_elements(ran.command, "private")[1] or self._gives_away(ran.command, turn.cwd):
            return None
        output = self._harmless_part(cut_elements(ran.output, "private")[0], turn.cwd)
        return replace(turn, arguments="", ran=replace(ran, output=output))

    def _harmless_part(self, text: str, cwd: str) -> str:
        if self._gives_away(text, cwd):
            parts = re.split(r"(?<=\n)|(?<=[.!?] )", text)
            text = "".join(part for part in parts if not self._gives_away(part, cwd))
        return text.strip()

    def _gives_away(self, text: str, cwd: str) -> bool:
        repeats = bool(self._private_words) and not self._private_words.isdisjoint(_words(text))
        return repeats or self._exclusions.are_named_in(text, cwd)


def masked(turn: Turn) -> Turn:
    """Return `turn` without secrets. A tool's error is cut short only after they are masked."""
    if turn.ran:
        ran = CommandRun(redact(turn.ran.command), redact(turn.ran.output), turn.ran.failed)
        return replace(turn, ran=ran)
    if turn.speaker != "tool":
        return replace(turn, text=redact(turn.text))
    text = redact(turn.text[: 20 * _LONGEST_TOOL_ERROR])
    if len(text) > _LONGEST_TOOL_ERROR:
        text = re.sub(r"\S*\Z", "", text[:_LONGEST_TOOL_ERROR]) + "…"
    return replace(turn, text=text)


def _words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text.lower()) if not _COMMON.fullmatch(word)}

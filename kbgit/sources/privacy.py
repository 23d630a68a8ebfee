"""Decides what of a conversation may be kept: nothing private, paused, excluded or secret."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dulwich.ignore import IgnoreFilter

from kbgit.sources.redact import redact
from kbgit.sources.tags import cut_elements
from kbgit.sources.transcripts.model import CommandRun, Turn

_LONGEST_TOOL_ERROR = 600
_PATH = re.compile(r"[\w.~/\\@+-]++")
_WORD = re.compile(r"\w{4,}|\d{3}")
# Too common to give away what a private passage was about.
_COMMON = re.compile(
    r"about|also|because|been|from|have|into|just|only|over|should|some|than|that|their|them"
    r"|then|there|they|this|were|what|when|which|will|with|would|your"
)


class Exclusions:
    """Paths that match the user's patterns, which are read as in `.gitignore`."""

    def __init__(self, patterns: Sequence[str], roots: Sequence[str]) -> None:
        self._roots = sorted((root for root in roots if root), key=len, reverse=True)
        self._patterns = [os.path.expanduser(pattern) for pattern in patterns]
        self._inside = _filter(pattern.removeprefix("./") for pattern in self._patterns)
        # `/a/b` can be anchored at the project, as in git, or be a folder of this machine.
        self._anywhere = _filter(pattern for pattern in self._patterns if os.path.isabs(pattern))

    def covers(self, path: str, cwd: str) -> bool:
        if not self._patterns:
            return False
        full = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
        root = next((r for r in self._roots if (full + os.sep).startswith(r + os.sep)), "")
        return _matches(self._inside, full[len(root) :]) or _matches(self._anywhere, full)

    def are_named_in(self, text: str, cwd: str) -> bool:
        if not self._patterns:
            return False
        words = {word.rstrip(".").lstrip("@") for word in _PATH.findall(text) if len(word) < 1000}
        folders = {cwd, *self._roots}
        # A word with no dot or slash is more likely a word than a path.
        paths = (word for word in words if "." in word or "/" in word)
        return any(self.covers(path, folder) for path in paths for folder in folders)


def _filter(patterns: Iterable[str]) -> IgnoreFilter:
    return IgnoreFilter([os.fsencode(pattern) for pattern in patterns])


def _matches(patterns: IgnoreFilter, path: str) -> bool:
    """Whether `path`, taken as a file or as a folder, or any folder above it is matched."""
    parts = [part for part in path.encode("utf-8", "replace").split(os.sep.encode()) if part][:64]
    names = [b"/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    return any(patterns.is_ignored(name) or patterns.is_ignored(name + b"/") for name in names)


class Screen:
    """Filters turns in order. It has state because a reply can repeat what it answers."""

    def __init__(self, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        self._muted = False
        self._private_words: set[str] = set()

    def visible(self, turn: Turn, paused: bool = False) -> Turn | None:
        """What may be kept of `turn`, secrets aside."""
        text, private = cut_elements(turn.text, "private")
        if turn.speaker == "user":
            self._muted = bool(private) and not text.strip()
            self._private_words = _words(" ".join(private)) - _words(text)
        excluded = self._exclusions
        self._muted |= (
            paused
            or excluded.covers(".", turn.cwd)
            or any(excluded.covers(path, turn.cwd) for path in turn.edited)
            or excluded.are_named_in(turn.arguments, turn.cwd)
        )
        if self._muted:
            return None
        if turn.ran:
            return self._visible_command(turn, turn.ran)
        text = self._harmless_part(text, turn.cwd)
        return replace(turn, text=text, arguments="") if text or turn.edited else None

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
    """`turn` without secrets. A tool's error is cut short only after they are found whole."""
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

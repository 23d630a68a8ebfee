"""Keeps the triggers of a draft that are real, and narrow enough to mean something."""

import re
from collections.abc import Iterable

from kbgit.base.shell import simple_commands
from kbgit.privacy.redact import redact
from kbgit.wiki.names import is_safe_path

MOST_TRIGGERS = 6
_LONGEST_TRIGGER = 160
_SHORTEST_ERROR = 8
# Alone, one of these is in most sessions whatever they are about.
_RUNS_ANYTHING = frozenset(
    """bash bun bunx cargo cat cd deno docker dotnet echo gh git go grep ls make mise node npm npx
    pnpm poetry python python3 sh uv yarn run exec""".split()
)
_WORDS_OF_ANY_ERROR = frozenset(
    """code command error errors exit exited fail failed failure fatal run script status test tests
    with""".split()
)


def sound_errors(errors: Iterable[str], said: str) -> tuple[str, ...]:
    """Return the error texts that are in `said`, and that not every failure would have."""
    kept = []
    for error in _cleaned(errors):
        words = set(re.findall(r"[^\W\d]+", error.lower()))
        is_telling = len(error) >= _SHORTEST_ERROR and not words <= _WORDS_OF_ANY_ERROR
        if is_telling and error.lower() in said.lower():
            kept.append(error)
    return tuple(kept[:MOST_TRIGGERS])


def sound_commands(commands: Iterable[str]) -> tuple[str, ...]:
    """Return those that are the opening words of one particular command."""
    kept = []
    for line in _cleaned(commands):
        parsed = simple_commands(line)
        if len(parsed) == 1 and not _RUNS_ANYTHING.issuperset(parsed[0].words):
            kept.append(line)
    return tuple(kept[:MOST_TRIGGERS])


def sound_scope(patterns: Iterable[str]) -> tuple[str, ...]:
    """Return the patterns that name some of the project's files, and not all of them."""
    kept = []
    for pattern in _cleaned(patterns):
        pattern = pattern.removeprefix("./")
        literal = re.sub(r"[*?]|^!", "", pattern).strip("/.")
        if literal and is_safe_path(re.sub(r"[*?!]", "x", pattern).strip("/")):
            kept.append(pattern)
    return tuple(kept[:MOST_TRIGGERS])


def _cleaned(triggers: Iterable[str]) -> list[str]:
    texts = dict.fromkeys(" ".join(trigger.strip("` ").split()) for trigger in triggers)
    fitting = [text for text in texts if text.isprintable() and 0 < len(text) <= _LONGEST_TRIGGER]
    return [text for text in fitting if redact(text) == text and "[REDACTED]" not in text]

"""Puts candidates to the model, a bounded number in one run."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.llm.errors import NoAnswer, Unavailable
from kbgit.vault.models import Model
from kbgit.vault.workspace import Workspace

Result = TypeVar("Result")
Progress = Callable[[str], None]
MOST_ASKED = 30


class Asker:
    """Remembers what the model left alone, by digests only, so that it is not asked again."""

    def __init__(self, ws: Workspace, model: Model | None, limit: int, progress: Progress | None):
        self.model = model
        self.failed: list[str] = []
        self.stop: Unavailable | None = None
        self._left = limit if model else 0
        self._progress = progress
        self._file = ws.places.in_cache(local_files.UPKEEP_DECLINED)
        stored = read_cache(self._file)
        self._declined: set[str] = set(stored) if isinstance(stored, list) else set()

    @property
    def can_ask(self) -> bool:
        return self._left > 0 and not self.stop

    def has_declined(self, key: str) -> bool:
        return key in self._declined

    def ask(self, key: str, what: str, question: Callable[[Model], Result | None]) -> Result | None:
        """Return the answer to `question`, or None if the model declines, fails or is not asked."""
        if not (self.model and self.can_ask) or self.has_declined(key):
            return None
        self._left -= 1
        if self._progress:
            self._progress(f"Asking about {what}")
        try:
            result = question(self.model)
        except (NoAnswer, Unavailable) as error:
            if isinstance(error, Unavailable):
                self.stop = error
            failure = f"{what}: {error.message}"
            if error.hint:
                failure += f"; {error.hint}"
            self.failed.append(failure)
            return None
        if result is None:
            self._declined.add(key)
            with suppress(OSError):
                write_cache(self._file, sorted(self._declined))
        return result

"""Puts candidates to the model, a bounded number in one run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.llm.errors import NoAnswer, Unavailable
from kbgit.vault.models import Model
from kbgit.vault.workspace import Workspace

Result = TypeVar("Result")
Progress = Callable[[str], None]
MOST_ASKED = 60


class Asker:
    """Remembers what the model left alone, by digests only, so that it is not asked again."""

    def __init__(self, ws: Workspace, model: Model | None, limit: int, progress: Progress | None):
        self.model = model
        self.failed: list[str] = []
        self.stop: Unavailable | None = None
        self.left = limit if model else 0
        self._progress = progress
        self._file = ws.places.in_cache(local_files.UPKEEP_DECLINED)
        stored = read_cache(self._file)
        self._declined: set[str] = set(stored) if isinstance(stored, list) else set()

    @property
    def can_ask(self) -> bool:
        return self.left > 0 and not self.stop

    def has_declined(self, key: str) -> bool:
        return key in self._declined

    def ask(self, key: str, what: str, question: Callable[[Model], Result | None]) -> Result | None:
        """Return the answer to `question`, or None if the model declines, fails or is not asked."""
        if self.has_declined(key):
            return None
        [result] = self.ask_together([key], what, lambda model: [question(model)])
        return result

    def ask_together(
        self, keys: Sequence[str], what: str, question: Callable[[Model], Sequence[Result | None]]
    ) -> Sequence[Result | None]:
        """As `ask`, for a question that has an answer for each of the `keys`."""
        unanswered = [None for _ in keys]
        if not (self.model and self.can_ask):
            return unanswered
        self.left -= len(keys)
        if self._progress:
            self._progress(f"Asking about {what}")
        try:
            results = question(self.model)
        except (NoAnswer, Unavailable) as error:
            if isinstance(error, Unavailable):
                self.stop = error
            failure = f"{what}: {error.message}"
            if error.hint:
                failure += f"; {error.hint}"
            self.failed.append(failure)
            return unanswered
        if declined := [key for key, result in zip(keys, results, strict=True) if result is None]:
            self._declined.update(declined)
            with suppress(OSError):
                write_cache(self._file, sorted(self._declined))
        return results

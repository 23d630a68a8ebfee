"""What one agent's context has been given since it was last compacted.

A context has a file with a line for each mark: a random token, then the key of a page or occasion.
Hooks that run side by side only append. The one whose token comes first for a key was the first.
"""

import os
import time

from kbgit.base import local_files
from kbgit.base.files import append_line, read_bytes, remove, short_name
from kbgit.base.paths import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.inject_text import AnyCard

_KEPT_SECONDS = 30 * 24 * 3600
_COMPACTED = "compacted"


class Session:
    """The pages that one context has had. A sub-agent has a Session of its own."""

    __slots__ = ("_file", "_first_marks", "id")

    def __init__(self, places: Places, session_id: str, agent_id: str = "") -> None:
        self.id = session_id
        name = short_name(session_id, agent_id)
        self._file = places.in_cache(local_files.CONTEXTS, name) if session_id else ""
        self._first_marks: dict[str, str] | None = None

    def has_seen(self, card: "AnyCard") -> bool:
        return bool(self._marks()) and _key(card) in self._marks()

    def claim(self, cards: "list[AnyCard]") -> "list[AnyCard]":
        """Mark the cards as seen, and return those that no hook running beside this one took."""
        if not (token := self.mark_seen(cards)):
            return cards  # Twice is better than never.
        return [card for card in cards if self._marks().get(_key(card), token) == token]

    def has_had(self, *occasion: str) -> bool:
        return short_name(*occasion) in self._marks()

    def note_on(self, *occasion: str) -> str:
        """Return the note that the occasion was first marked with, or ""."""
        return self._marks().get(short_name(*occasion), "").partition(":")[2]

    def is_first(self, *occasion: str, note: str = "") -> bool:
        """Mark the occasion, and return whether this context had not had it before."""
        key = short_name(*occasion)
        if key in self._marks():
            return False
        token = self._mark([key], note)
        return self._marks().get(key, token) == token

    def mark_seen(self, cards: "list[AnyCard]") -> str:
        """Mark the cards as seen. Return this hook's token, or "" if no mark was made."""
        return self._mark([_key(card) for card in cards])

    def _mark(self, keys: list[str], note: str = "") -> str:
        if not (self._file and keys):
            return ""
        token = os.urandom(4).hex()
        if note.isascii() and note.split() == [note]:  # A token is one word.
            token += f":{note}"
        try:
            append_line(self._file, "\n".join([f"{token} {key}" for key in keys]))
        except OSError:
            return ""
        self._first_marks = None
        return token

    def reset(self, *, needs_brief: bool = False) -> None:
        """Forget what the context was given, as it has been cleared or compacted."""
        if self._file:
            remove(self._file)
            if needs_brief:
                append_line(self._file, f"- {_COMPACTED}")
        self._first_marks = None

    @property
    def needs_brief(self) -> bool:
        """Whether the context was compacted by a client that has no event for what follows."""
        return _COMPACTED in self._marks()

    def _marks(self) -> dict[str, str]:
        """Return, for each key, the token of the hook that marked it first."""
        if self._first_marks is None:
            lines = (read_bytes(self._file) or b"").decode("utf-8", "replace").split("\n")
            self._first_marks = {}
            for line in lines:
                token, _, key = line.partition(" ")
                self._first_marks.setdefault(key, token)
        return self._first_marks


def _key(card: "AnyCard") -> str:
    """Return the key of a page. It includes the summary, so a changed page counts as new."""
    return short_name(card["vault"], card["path"], card["title"], card["summary"])


def forget_old_sessions(places: Places) -> None:
    try:
        for entry in os.scandir(places.in_cache(local_files.CONTEXTS)):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                remove(entry.path)
    except FileNotFoundError:
        pass

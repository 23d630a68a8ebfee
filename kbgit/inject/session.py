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

    __slots__ = ("_file", "_text", "id")

    def __init__(self, places: Places, session_id: str, agent_id: str = "") -> None:
        self.id = session_id
        self._file = ""
        if session_id:
            self._file = places.in_cache(local_files.CONTEXTS, short_name(session_id, agent_id))
        self._text: str | None = None

    def has_seen(self, card: "AnyCard") -> bool:
        return bool(self._marks() and self._first_token(_key(card)))

    def mark_seen(self, cards: "list[AnyCard]") -> None:
        self._mark([_key(card) for card in cards])

    def claim(self, cards: "list[AnyCard]") -> "list[AnyCard]":
        """Mark the cards as seen, and return those that no hook running beside this one took."""
        token = self._mark([_key(card) for card in cards])
        if not token:
            return cards  # Twice is better than never.
        return [card for card in cards if self._first_token(_key(card)) in (token, "")]

    def has_had(self, *occasion: str) -> bool:
        return bool(self._first_token(short_name(*occasion)))

    def is_first(self, *occasion: str, note: str = "") -> bool:
        """Mark the occasion, and return True if this context had not had it before."""
        key = short_name(*occasion)
        if self._first_token(key):
            return False
        token = self._mark([key], note)
        return self._first_token(key) in (token, "")

    def note_on(self, *occasion: str) -> str:
        """Return the note that the occasion was first marked with, or ""."""
        return self._first_token(short_name(*occasion)).partition(":")[2]

    def reset(self, *, needs_brief: bool = False) -> None:
        """Forget what the context was given, as it has been cleared or compacted."""
        if self._file:
            remove(self._file)
            if needs_brief:
                append_line(self._file, f"- {_COMPACTED}")
        self._text = None

    @property
    def needs_brief(self) -> bool:
        """Whether the context was compacted by a client that has no event for what follows."""
        return bool(self._first_token(_COMPACTED))

    def _mark(self, keys: list[str], note: str = "") -> str:
        """Append a mark for each key. Return their token, or "" if no mark was made."""
        if not (self._file and keys):
            return ""
        token = os.urandom(4).hex()
        if note.isascii() and note.split() == [note]:  # A token is one word.
            token += f":{note}"
        try:
            append_line(self._file, "\n".join([f"{token} {key}" for key in keys]))
        except OSError:
            return ""
        self._text = None
        return token

    def _first_token(self, key: str) -> str:
        """Return the token of the key's first mark, or "" if it has none."""
        before, mark, _ = self._marks().partition(f" {key}\n")
        if not mark:
            return ""
        return before.rpartition("\n")[2]

    def _marks(self) -> str:
        """Return the file's text. A long session has thousands of marks, so it is not parsed."""
        if self._text is None:
            self._text = (read_bytes(self._file) or b"").decode("utf-8", "replace")
        return self._text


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

"""Replies that were paid for ahead of the capture that needs them.

Each is on disk from the moment that it arrives until its note is kept, so that an interrupted
run pays for none of them again.
"""

import hashlib
import json
import shutil
from collections import Counter
from dataclasses import asdict

from kbgit.base import local_files
from kbgit.base.errors import KbError
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.paths import Places
from kbgit.llm.call import Call, Reply
from kbgit.vault.models import Model
from kbgit.vault.workspace import Workspace


class ReplayingModel(Model):
    """A model that gives a saved reply where there is one, and makes a call where there is not."""

    def __init__(self, ws: Workspace, unattended: bool) -> None:
        super().__init__(ws, ws.settings.text("backend"), unattended)
        # Calls that failed when they were made ahead, by the file that each would have had.
        self.errors: dict[str, KbError] = {}
        self._asked: Counter[str] = Counter()
        self._used: list[str] = []

    def discard_used(self) -> None:
        """Delete the replies that were given so far. Call it once their notes are kept."""
        for path in self._used:
            remove(path)
        self._used.clear()
        self._asked.clear()

    def _send(self, call: Call) -> Reply:
        path = self._next_file(call)
        if error := self.errors.pop(path, None):
            raise error
        if reply := _load(path):
            self._used.append(path)
            self.cost += reply.cost
            return reply
        return self._send_new(call, path)

    def _send_new(self, call: Call, path: str) -> Reply:
        return super()._send(call)

    def _next_file(self, call: Call) -> str:
        request = json.dumps([self.name, asdict(call)]).encode()
        digest = hashlib.sha256(request).hexdigest()[:32]
        # A second retry can be worded just as the first was, and has a reply of its own.
        self._asked[digest] += 1
        return self._ws.places.in_state(
            local_files.SAVED_REPLIES, f"{digest}-{self._asked[digest]}.json"
        )


class SavingModel(ReplayingModel):
    """A model that saves each new reply, and remembers each error, for a `ReplayingModel`."""

    def _send_new(self, call: Call, path: str) -> Reply:
        try:
            reply = super()._send_new(call, path)
        except KbError as error:
            self.errors[path] = error
            raise
        write_atomic(path, json.dumps(asdict(reply)).encode(), durable=True)
        return reply


def discard_all_replies(places: Places) -> None:
    shutil.rmtree(places.in_state(local_files.SAVED_REPLIES), ignore_errors=True)


def _load(path: str) -> Reply | None:
    try:
        return Reply(**json.loads(read_bytes(path) or b""))
    except (ValueError, TypeError):
        return None

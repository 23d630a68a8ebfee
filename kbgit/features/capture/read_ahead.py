"""Has a model read several batches at once, ahead of the capture that keeps their notes.

The threads only save replies. Everything that writes to the vault stays on the caller's thread,
in the sessions' own order.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from queue import SimpleQueue

from kbgit.base.errors import KbError
from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.language.sentences import Passage
from kbgit.llm.errors import Unavailable
from kbgit.vault.saved_replies import SavingModel
from kbgit.vault.workspace import Workspace

Errors = dict[str, KbError]  # as `ReplayingModel.errors`
_MOST_THREADS = 16
# After Ctrl-C, calls that are under way are paid for, so they get this long to be saved.
_GRACE_SECONDS = 20


class ReadAhead:
    def __init__(self, ws: Workspace, unattended: bool) -> None:
        self._ws = ws
        self._unattended = unattended
        self._jobs: SimpleQueue[tuple[Sequence[Passage], Future[Errors]] | None] = SimpleQueue()
        self._futures: list[Future[Errors]] = []
        self._is_halted = False
        self._threads = min(max(int(ws.settings.number("parallel_calls")), 1), _MOST_THREADS)
        for _ in range(self._threads):
            # Unlike an executor's threads, these cannot keep an interrupted command alive.
            threading.Thread(target=self._work, daemon=True).start()

    def submit(self, passages: Sequence[Passage]) -> Future[Errors]:
        """Queue a batch. The future's result is the calls that failed."""
        future: Future[Errors] = Future()
        self._futures.append(future)
        self._jobs.put((passages, future))
        return future

    def close(self) -> None:
        """Start no more calls, and wait a little for those under way."""
        under_way = [future for future in self._futures if not future.cancel()]
        for _ in range(self._threads):
            self._jobs.put(None)
        wait(under_way, timeout=_GRACE_SECONDS)

    def _work(self) -> None:
        while job := self._jobs.get():
            passages, future = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result({} if self._is_halted else self._read(passages))
                except Exception as error:  # Whoever waits for the result must hear of a bug.
                    future.set_exception(error)

    def _read(self, passages: Sequence[Passage]) -> Errors:
        model = SavingModel(self._ws, self._unattended)
        try:
            extract_note(passages, model.ask)
        except Unavailable:
            self._is_halted = True  # Every other call would fail too.
        except KbError:
            pass  # The capture meets the same replies and errors, and reports them.
        return model.errors

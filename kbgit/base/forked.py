"""Runs work on another core, in a forked copy of this process, which needs no start-up.

The work may only read, and its results must be values that `marshal` can carry. Wherever a fork
is refused or a child fails, the caller does the work itself.
"""

from __future__ import annotations

import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_LENGTH_BYTES = 8
# Room for many results, so that a child can work on while its parent is busy.
_PIPE_BYTES = 1 << 20


class Forked:
    """A child process that sends back each value that `work` yields. It must be closed."""

    def __init__(self, work: Callable[[], Iterable[object]]) -> None:
        self._result = None
        receiving, sending = os.pipe()
        self._pipe = os.fdopen(receiving, "rb")
        try:
            self._child = os.fork()
            if self._child == 0:
                self._pipe.close()
                _send_and_exit(work, sending)
        except OSError:
            self._pipe.close()
            raise
        finally:
            os.close(sending)

    def next_result(self) -> Any:
        """Wait for the next value and return it, or None if the child has ended or failed."""
        length = int.from_bytes(self._pipe.read(_LENGTH_BYTES))
        try:
            return marshal.loads(self._pipe.read(length))
        except (EOFError, ValueError):
            return None

    def result(self) -> Any:
        """Return the only value, on this call and any later one, or None if the child failed."""
        if not self._pipe.closed:
            with self._pipe:
                self._result = self.next_result()
        return self._result

    def close(self) -> None:
        """Stop listening, and wait for the child to end. Close the youngest child first."""
        self._pipe.close()
        try:
            os.waitpid(self._child, 0)
        except ChildProcessError:  # Whoever started kb had SIGCHLD ignored.
            return


def fork(work: Callable[[], object]) -> Forked | None:
    """Start a child that computes one result. Return None if there can be no child."""
    return fork_stream(lambda: [work()])


def fork_stream(work: Callable[[], Iterable[object]]) -> Forked | None:
    """Start a child that yields results.

    Return None where a fork is impossible, of no use, or unsafe, as it is beside threads.
    """
    if not hasattr(os, "fork") or usable_cores() < 2 or _has_threads():
        return None
    try:
        return Forked(work)
    except OSError:
        return None


def usable_cores() -> int:
    """Return how many cores this process may use, which in a container can be few."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _has_threads() -> bool:
    try:
        return len(os.listdir("/proc/self/task")) > 1  # This counts a C library's threads too.
    except OSError:
        return "threading" in sys.modules and sys.modules["threading"].active_count() > 1


def _send_and_exit(work: Callable[[], Iterable[Any]], descriptor: int) -> None:
    try:
        gc.freeze()  # The parent's garbage, such as a database connection, is not ours to close.
        gc.set_threshold(50_000)
        _widen_pipe(descriptor)
        with open(descriptor, "wb") as pipe:
            for value in work():
                data = marshal.dumps(value, 2)
                pipe.write(len(data).to_bytes(_LENGTH_BYTES))
                pipe.write(data)
                pipe.flush()
    finally:
        os._exit(0)


def _widen_pipe(descriptor: int) -> None:
    if sys.platform == "linux":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        except OSError:
            pass  # The usual size works too.

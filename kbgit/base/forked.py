"""Works something out on another core, in a copy of this process that needs no start-up."""

from __future__ import annotations

import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Forked:
    """`work` may only read, and must return what marshal can carry."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._result = None
        receiving, sending = os.pipe()
        self._pipe = os.fdopen(receiving, "rb")
        try:
            self._child = os.fork()
            if not self._child:
                self._pipe.close()
                _send(work, sending)
        except OSError:
            self._pipe.close()
            raise
        finally:
            os.close(sending)
        _part_from(self._child)

    def result(self) -> Any:
        """Wait for the answer. None if the child failed, and the caller must do the work."""
        if not self._pipe.closed:
            with self._pipe:
                data = self._pipe.read()
            try:
                self._result = marshal.loads(data)
            except (EOFError, ValueError):
                return None
        return self._result

    def close(self) -> None:
        self._pipe.close()
        try:
            os.waitpid(self._child, 0)
        except ChildProcessError:  # Whoever started kb had SIGCHLD ignored.
            return


def fork(work: Callable[[], object]) -> Forked | None:
    """None where a fork is impossible, of no use, or unsafe, as it is beside threads."""
    if not hasattr(os, "fork") or usable_cores() < 2 or _has_threads():
        return None
    try:
        return Forked(work)
    except OSError:
        return None


def usable_cores() -> int:
    """In a container or under `taskset`, fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_threads() -> bool:
    try:
        return len(os.listdir("/proc/self/task")) > 1  # This counts a C library's threads too.
    except OSError:
        return "threading" in sys.modules and sys.modules["threading"].active_count() > 1


def _part_from(child: int) -> None:
    """Linux can leave a child on its parent's core for longer than the work takes."""
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        for process, allowed in ((child, cores[1::2]), (0, cores[::2]), (0, cores), (child, cores)):
            try:
                os.sched_setaffinity(process, allowed)
            except OSError:  # The child has finished already.
                continue


def _send(work: Callable[[], Any], descriptor: int) -> None:
    try:
        gc.disable()  # The parent's garbage, such as a database connection, is not ours to close.
        with open(descriptor, "wb") as pipe:
            pipe.write(marshal.dumps(work(), 2))
    finally:
        os._exit(0)

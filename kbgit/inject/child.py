"""Runs a program for a hook, which can afford neither `subprocess` nor a long wait."""

import os
import sys
import time

from kbgit.base.spawn import CREATE_NO_WINDOW, spawn

# Polling costs a hook less than loading `select` would.
_POLL_SECONDS = 0.001


class Child:
    """A program that runs while the hook does something else. `output` must be called once."""

    __slots__ = ("_command", "_env", "_pid", "_reader")

    def __init__(self, command: list[str]) -> None:
        self._command = command
        # A client that was started from a git hook passes on variables naming another repository.
        self._env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self._pid = 0
        if sys.platform != "win32":
            self._reader, writer = os.pipe()
            try:
                self._pid = spawn(command, self._env, stdout=writer)
            except OSError:
                os.close(self._reader)
            finally:
                os.close(writer)

    def output(self, seconds: float, *, stop: bool = True) -> bytes | None:
        """Return what it printed, or None if it fails or is late. `stop` ends one that is late."""
        if sys.platform == "win32":  # A pipe cannot be polled there, so it starts only now.
            import subprocess

            try:
                return subprocess.check_output(
                    self._command, env=self._env, timeout=seconds, creationflags=CREATE_NO_WINDOW
                )
            except (OSError, subprocess.SubprocessError):
                return None
        if not self._pid:
            return None
        try:
            output = _read_until(self._reader, time.monotonic() + seconds)
        finally:
            os.close(self._reader)
        if output is None:
            if stop:
                os.kill(self._pid, 9)
            return None
        _, status = os.waitpid(self._pid, 0)
        if status != 0:
            return None
        return output


def run_briefly(command: list[str], seconds: float, *, stop: bool = True) -> bytes | None:
    return Child(command).output(seconds, stop=stop)


def _read_until(reader: int, deadline: float) -> bytes | None:
    os.set_blocking(reader, False)
    chunks: list[bytes] = []
    while True:
        try:
            while chunk := os.read(reader, 1 << 16):
                chunks.append(chunk)
            return b"".join(chunks)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return None
            time.sleep(_POLL_SECONDS)

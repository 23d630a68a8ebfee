"""Runs kb on a real pseudo-terminal."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest


def on_terminal(*args, typed="", **env):
    """The exit code, and everything that was shown."""
    ours, theirs = pytest.importorskip("pty").openpty()
    os.write(ours, typed.encode())
    command = [sys.executable, "-m", "kbgit", *args]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, env={**os.environ, **env}, **streams) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux reports the other end's closing as an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return process.returncode, shown.decode()

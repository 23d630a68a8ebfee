"""Where this installation's hook launcher is, and whether Claude Code's settings run one."""

import os
import sys

from kbgit.base import local_files
from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.paths import claude_folder, data_home

LAUNCHER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hook", "launch.py")


def claude_runs_launcher() -> bool:
    """Return True if `kb init` wired Claude Code, which makes the plugin's hooks redundant."""
    settings = read_bytes(os.path.join(claude_folder(), "settings.json")) or b""
    # The words are in one shell command, or on Windows in a list of arguments.
    return b"launch.pyhookclaude" in settings.translate(None, b"'\", \t\r\n")


def record_installation() -> None:
    """Tell the Claude Code plugin, which brings no Python of its own, where kb is."""
    lines = os.fsencode(f"{sys.executable}\n{LAUNCHER}\n")
    write_atomic(os.path.join(data_home(), local_files.INSTALLATION), lines)

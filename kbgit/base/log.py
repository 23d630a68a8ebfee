"""The log of what went wrong in hooks, the worker and commands. `kb doctor` names its path.

There is one log for each user, because a hook can fail before it knows its vault.
"""

import os
import time

from kbgit.base.files import append_line
from kbgit.base.local_files import LOG, OLDER_LOG
from kbgit.base.paths import cache_home

# At this size the log replaces the one before it, so at most two are kept.
LARGEST_LOG = 500_000
_LONGEST_ENTRY = 20_000


def log_path() -> str:
    """Return the path of the current log, which may not exist yet."""
    return os.path.join(cache_home(), LOG)


def is_debugging() -> bool:
    """Return True if KB_DEBUG asks for a line about everything that runs."""
    return os.environ.get("KB_DEBUG", "") not in ("", "0")


def write_log(task: str, text: str) -> bool:
    """Append an entry, and return False if that fails. `text` must be redacted already."""
    if len(text) > _LONGEST_ENTRY:
        half = _LONGEST_ENTRY // 2
        text = f"{text[:half]}\n[...]\n{text[-half:]}"
    indented = "\n  ".join(text.splitlines())
    path = log_path()
    try:
        if os.path.exists(path) and os.path.getsize(path) >= LARGEST_LOG:
            os.replace(path, os.path.join(cache_home(), OLDER_LOG))
        append_line(path, f"{time.strftime('%Y-%m-%d %H:%M:%S')} {task}: {indented}")
    except OSError:
        return False  # A full disk must not turn one failure into two.
    return True


def log_debug(task: str, text: str) -> None:
    """Append an entry if KB_DEBUG is set. `text` must hold nothing that a user wrote."""
    if is_debugging():
        write_log(task, text)


def log_without_message(task: str, error: BaseException) -> None:
    """Log an error's type and traceback.

    This is for hooks. They cannot load the redactor, and a message can quote the user's text.
    """
    import traceback

    frames = "".join(traceback.format_tb(error.__traceback__))
    write_log(task, f"Traceback (most recent call last):\n{frames}{type(error).__name__}")

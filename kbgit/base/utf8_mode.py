"""Makes file names UTF-8 in every locale, as they are in git and on teammates' machines."""

import os
import sys


def restart_in_utf8_mode() -> None:
    """Replace this process with the same command in Python's UTF-8 mode, and never return."""
    os.environ["PYTHONUTF8"] = "1"  # For the Pythons that kb starts. `-I` ignores it, hence `-X`.
    arguments = [_as_utf8(argument) for argument in sys.orig_argv[1:]]
    os.execv(sys.executable, [os.fsencode(sys.executable), b"-X", b"utf8", *arguments])


def _as_utf8(argument: str) -> bytes:
    """Convert text that was typed in the locale's encoding. A file's name keeps its bytes."""
    given = os.fsencode(argument)
    try:
        given.decode()
    except UnicodeDecodeError:
        if not os.path.lexists(given):
            return argument.encode(errors="surrogateescape")
    return given

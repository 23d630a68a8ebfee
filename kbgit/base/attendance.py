"""Records whether a script started a Gemini CLI session, since its transcript does not say.

The hook is a descendant of the client, so it can see how the client was started.
"""

import os
import time

from kbgit.base import local_files
from kbgit.base.files import append_line, read_bytes, short_name
from kbgit.base.paths import Places

_MOST_ANCESTORS = 6
_PROGRAMS = ("gemini", "gemini.js")
_PACKAGE = "/gemini-cli/"
_EDITOR_FLAGS = ("--acp", "--experimental-acp")
_PROMPT_FLAGS = ("-p", "--prompt")
_SCRIPT, _PERSON = "script", "person"


def record_gemini_start(places: Places, session: str, is_new: bool) -> None:
    """Note who started or resumed `session`. A session that no script ever ran leaves no file."""
    path = _file(places, session)
    if _gemini_is_headless():
        append_line(path, f"{0 if is_new else time.time()} {_SCRIPT}")
    elif os.path.exists(path):
        append_line(path, f"{time.time()} {_PERSON}")


def unattended_periods(places: Places, session: str) -> list[tuple[float, float]]:
    """Return the start and end of each time that a script drove `session`."""
    periods = []
    end = float("inf")
    for line in reversed((read_bytes(_file(places, session)) or b"").splitlines()):
        when, _, who = line.decode("ascii", "replace").partition(" ")
        try:
            start = float(when)
        except ValueError:
            continue
        if who == _SCRIPT:
            periods.append((start, end))
        end = start
    return periods


def _file(places: Places, session: str) -> str:
    return places.in_state(local_files.UNATTENDED_SESSIONS, short_name(session))


def _gemini_is_headless() -> bool:
    """Apply Gemini CLI's own test: it was given a prompt flag, or its input is not a terminal."""
    process = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        if process <= 1:
            break
        process, arguments, has_terminal = _describe(process)
        if _is_gemini(arguments):
            flags = {argument.partition("=")[0] for argument in arguments}
            if not flags.isdisjoint(_EDITOR_FLAGS):
                return False  # A person types in the editor that drives it.
            return not has_terminal or not flags.isdisjoint(_PROMPT_FLAGS)
    return False


def _is_gemini(arguments: list[str]) -> bool:
    """Return True if the program, or the script that it interprets, is Gemini CLI."""
    names = [argument for argument in arguments if not argument.startswith("-")][:2]
    return any(os.path.basename(name) in _PROGRAMS or _PACKAGE in name for name in names)


def _describe(process: int) -> tuple[int, list[str], bool]:
    """Return a process's parent, its arguments, and whether it reads from a terminal."""
    try:
        if os.path.isdir("/proc/self"):
            return _describe_from_proc(process)
        if os.name == "posix":
            return _describe_from_ps(process)
    except (OSError, ValueError, IndexError):
        pass  # It has ended, or belongs to another user.
    return 0, [], True


def _describe_from_proc(process: int) -> tuple[int, list[str], bool]:
    status = read_bytes(f"/proc/{process}/stat") or b""
    parent = int(status.rpartition(b")")[2].split()[1])
    arguments = os.fsdecode(read_bytes(f"/proc/{process}/cmdline") or b"").split("\0")
    has_terminal = os.readlink(f"/proc/{process}/fd/0").startswith(("/dev/pts/", "/dev/tty"))
    return parent, arguments, has_terminal


def _describe_from_ps(process: int) -> tuple[int, list[str], bool]:
    import subprocess

    command = ["ps", "-ww", "-o", "ppid=", "-o", "tty=", "-o", "args=", "-p", str(process)]
    output = subprocess.run(command, capture_output=True, check=False).stdout
    parent, terminal, *arguments = os.fsdecode(output).split()
    return int(parent), arguments, not terminal.startswith("?")

"""The files that shell commands read and write, as far as their words show.

What a script or a build opens by itself is not seen.
"""

import os

from kbgit.base.shell import Command

_READERS = frozenset(
    """ag awk bat cat cut diff egrep grep head jq less more nl rg sed sort tac tail yq
    Get-Content""".split()
)
_WRITERS = frozenset("mv rm tee touch truncate unlink".split())
_COPIERS = frozenset("cp install ln mv".split())
_GIT_READERS = ("blame", "diff", "show")
_GIT_WRITERS = ("mv", "rm")


def files_of(commands: list[Command], cwd: str) -> tuple[list[str], list[str]]:
    """Return the full names that may be read, which the caller checks, and those written."""
    read, written = [], []
    for command in commands:
        if command.program in ("cd", "pushd") and len(command.words) > 1:
            cwd = os.path.join(cwd, os.path.expanduser(command.words[-1].replace("\0", "")))
        read += _full_names(_read_by(command), cwd)
        written += _full_names([*command.writes, *_written_by(command, cwd)], cwd)
    return read, written


def _full_names(names: list[str], cwd: str) -> list[str]:
    """Return the names from `cwd`, less those that only the shell could work out."""
    known = [name for name in names if name and "$" not in name and "\0" not in name]
    return [os.path.join(cwd, os.path.expanduser(name)) for name in known]


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def _read_by(command: Command) -> list[str]:
    operands = _operands(command)
    if command.program in _READERS:
        return operands
    if command.program == "git" and operands and operands[0] in _GIT_READERS:
        return [word.rpartition(":")[2] for word in operands[1:]]  # As in `HEAD:app.py`.
    return []


def _written_by(command: Command, cwd: str) -> list[str]:
    program, operands = command.program, _operands(command)
    if program == "git" and operands and operands[0] in _GIT_WRITERS:
        program, *operands = operands
    if _edits_in_place(command):
        return [word for word in operands if _names_files(word, cwd)]
    written = []
    if program in _WRITERS:
        written += operands
    if program in _COPIERS and len(operands) > 1:
        if "-t" in command.words:  # The target comes first.
            operands = [*operands[1:], operands[0]]
        written += _copies(operands[:-1], operands[-1], cwd)
    return written


def _edits_in_place(command: Command) -> bool:
    if command.program not in ("sed", "perl"):
        return False
    options = [word[1:] for word in command.words[1:] if word.startswith("-")]
    # Other switches can come first, as in `sed -Ei` and `perl -pi`.
    return any(option.lstrip("0Elnprs").startswith(("i", "-in-place")) for option in options)


def _names_files(word: str, cwd: str) -> bool:
    """Return True if the word is a file, or a pattern in a folder that exists, and not a script."""
    full = os.path.join(cwd, word)
    folder, name = os.path.split(full)
    return os.path.isfile(full) or (name.startswith("*") and os.path.isdir(folder))


def _copies(sources: list[str], target: str, cwd: str) -> list[str]:
    if target.endswith("/") or os.path.isdir(os.path.join(cwd, target)):
        return [os.path.join(target, os.path.basename(source)) for source in sources]
    return [target]

"""Notices a tool call that would put a source's unreviewed text before the agent.

This is a prompt for the person, and no sandbox: a script that opens the file is not seen.
"""

import os

from kbgit.base.paths import UNTRUSTED_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.base.shell import Command

_PATH_ARGUMENTS = ("file_path", "absolute_path", "path", "dir_path")
_SEARCH_TOOLS = ("Grep", "grep_search", "search_file_content")
_SEARCH_PROGRAMS = ("grep", "egrep", "rg", "ag", "ack", "find")
_SHOW_NO_CONTENT = ("ls", "cd", "echo", "mkdir", "touch", "cp", "mv", "rm", "stat", "test", "wc")
_APPROVAL_VARIABLE = "KB_APPROVE"


def source_read(tool: str, arguments: dict[str, object], cwd: str, vaults: list[str]) -> str:
    """Return what the call would read from a vault's untrusted folders, or "" if nothing."""
    if os.environ.get(_APPROVAL_VARIABLE) == "1":
        return ""
    line = arguments.get("command")
    if isinstance(line, str):
        if tool == "apply_patch" or not _may_name_a_vault(line, cwd, vaults):
            return ""  # Most commands end here, without loading the parser.
        return _read_by_shell(line, cwd, vaults)
    for key in _PATH_ARGUMENTS:
        path = arguments.get(key)
        if isinstance(path, str) and _is_source(path, cwd, vaults, tool in _SEARCH_TOOLS):
            return path
    return ""


def _may_name_a_vault(line: str, cwd: str, vaults: list[str]) -> bool:
    clues = ("kb", _APPROVAL_VARIABLE, *UNTRUSTED_FOLDERS, *map(os.path.basename, vaults))
    if any(clue in line for clue in clues):
        return True
    # With no such word, only a command that starts inside a vault can read from one.
    here = os.path.realpath(cwd.replace("\0", "")) + os.sep
    return any(here.startswith(vault + os.sep) for vault in vaults)


def _read_by_shell(line: str, cwd: str, vaults: list[str]) -> str:
    from kbgit.base.shell import simple_commands

    for command in simple_commands(line):
        if _approves_itself(command):
            return "what this kb command would approve"
        if command.program == "cd" and len(command.words) > 1:
            cwd = os.path.join(cwd, _expanded(command.words[-1]))
        if source := _read_by_command(command, cwd, vaults):
            return source
    return ""


def _read_by_command(command: "Command", cwd: str, vaults: list[str]) -> str:
    if command.program in _SHOW_NO_CONTENT or _kb_arguments(command) is not None:
        return ""
    if command.program == "git" and command.words[1:2] == ["-C"] and len(command.words) > 2:
        cwd = os.path.join(cwd, _expanded(command.words[2]))
    searches = command.program in _SEARCH_PROGRAMS
    for path in _possible_paths(command):
        if _is_source(path, cwd, vaults, searches):
            return path
    return ""


def _possible_paths(command: "Command") -> list[str]:
    """Return the arguments, the PATH of git's REVISION:PATH, and a file given as input with `<`."""
    paths = [word.rpartition(":")[2] for word in command.words[1:]]
    for redirected in command.text.split("<")[1:]:
        paths += [word.strip("'\"") for word in redirected.split()[:1]]
    return [path for path in paths if path and not path.startswith("-")]


def _kb_arguments(command: "Command") -> list[str] | None:
    """Return the arguments if the command runs kb, also as `python -m kbgit` or `uv run kb`."""
    for at, word in enumerate(command.words[:4]):
        is_run = at == 0 or command.words[at - 1] in ("-m", "run", "uvx")
        if is_run and os.path.basename(word) in ("kb", "kbgit"):
            return command.words[at + 1 :]
    return None


def _approves_itself(command: "Command") -> bool:
    settings = command.words[1:] if command.program == "export" else command.assignments
    if any(setting.startswith(f"{_APPROVAL_VARIABLE}=") for setting in settings):
        return True
    arguments = _kb_arguments(command)
    if not arguments:
        return False
    agrees = "--yes" in arguments or "-y" in arguments
    may_read_source = arguments[0] == "show" or "--sources" in arguments
    return "--approve" in arguments or (agrees and may_read_source)


def _is_source(path: str, cwd: str, vaults: list[str], searches: bool) -> bool:
    """Return whether `path` is in an untrusted folder, or is a whole vault that is searched."""
    if "\0" in path + cwd:
        return False
    full = os.path.realpath(os.path.join(cwd, _expanded(path)))
    for vault in vaults:
        if full == vault:
            return searches
        if full.startswith(vault + os.sep):
            folder, _, rest = full[len(vault) + 1 :].casefold().partition(os.sep)
            start, wildcard, _ = folder.partition("*")
            if wildcard and (rest or searches):
                return any(name.startswith(start) for name in UNTRUSTED_FOLDERS)
            return folder in UNTRUSTED_FOLDERS
    return False


def _expanded(word: str) -> str:
    return os.path.expanduser(word.replace("${HOME}", "~").replace("$HOME", "~"))

"""How each client is told to run kb's hook, and how it then runs it.

Python exits 2 when its script is gone, and that would block the user's prompt. So every form
first looks for the launcher. No form needs a POSIX shell on Windows.
"""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from typing import Any

from kbgit.base.launcher import LAUNCHER

_IS_WINDOWS = sys.platform == "win32"
_OUR_HOOK = re.compile(r"kbgit[/\\]hook[/\\]launch\.py'? hook \w+( \})?$")
_RUN_IF_PRESENT = (
    "import os, sys; del sys.argv[0]; __file__ = sys.argv[0]; "
    "os.path.isfile(__file__) and exec(open(__file__, 'rb').read())"
)


def hook_fields(agent: str) -> dict[str, Any]:
    """Return the fields of a hook in `agent`'s settings that say what to run."""
    if not _IS_WINDOWS:
        return {"command": _for_sh(agent)}
    if agent == "claude":  # With `args` it uses no shell.
        arguments = ["-I", "-S", "-c", _RUN_IF_PRESENT, LAUNCHER, "hook", agent]
        return {"command": sys.executable, "args": arguments}
    if agent == "codex":
        return {"command": _for_sh(agent), "commandWindows": _for_cmd(agent)}
    return {"command": _for_powershell(agent)}


def as_client_runs(hook: Mapping[str, Any]) -> list[str] | str:
    """Return the command line that a client starts for `hook`, in the form `subprocess` takes."""
    if "args" in hook:
        return [hook["command"], *hook["args"]]
    if not _IS_WINDOWS:
        return [shutil.which("sh") or "/bin/sh", "-c", hook["command"]]
    if "commandWindows" in hook:
        return f"cmd /C {hook['commandWindows']}"  # A list would have its quotes escaped.
    shell = shutil.which("pwsh.exe") or "powershell.exe"
    return [shell, "-NoProfile", "-NonInteractive", "-Command", hook["command"]]


def is_our_hook(hook: object) -> bool:
    """Return True if any installation of kb wrote this hook, on any system."""
    if not isinstance(hook, Mapping):
        return False
    words = [hook.get("command", "")]
    if isinstance(hook.get("args"), list):
        words += hook["args"]
    return bool(_OUR_HOOK.search(" ".join(map(str, words))))


def _for_sh(agent: str) -> str:
    launcher, python = shlex.quote(LAUNCHER), shlex.quote(sys.executable)
    if_gone = "exit 0"
    if "/python3." in LAUNCHER:
        # A reinstall by pipx or uv on another version of Python moves the launcher. The
        # interpreter keeps its path, and can find kb by itself, if more slowly.
        if_gone = f"{{ {python} -I -m kbgit hook {agent} 2>/dev/null; exit 0; }}"
    guard = f"test -f {launcher} && test -x {python} || {if_gone}"
    return f"{guard}; exec {python} -I -S {launcher} hook {agent}"


def _for_cmd(agent: str) -> str:
    return f'if exist "{LAUNCHER}" "{sys.executable}" -I -S "{LAUNCHER}" hook {agent}'


def _for_powershell(agent: str) -> str:
    launcher, python = _powershell_string(LAUNCHER), _powershell_string(sys.executable)
    return f"if (Test-Path -LiteralPath {launcher}) {{ & {python} -I -S {launcher} hook {agent} }}"


def _powershell_string(text: str) -> str:
    """Quote `text`. PowerShell also ends a string at a curly single quote."""
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"

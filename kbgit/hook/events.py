"""A client's hook payload, in Claude Code's terms."""

import os

from kbgit.base.fastjson import loads
from kbgit.base.paths import Checkout

STARTS = ("SessionStart", "SubagentStart")
_GEMINI_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Move to: ")
_SHELL_MARKS = str.maketrans(dict.fromkeys(";|&<>()`", " "))
_SHELL_TOOLS = ("Bash", "PowerShell", "run_shell_command")
_TOOL_RESULTS = ("PostToolUse", "PostToolUseFailure")
_MOST_WORDS = 60
_READERS = {"cat", "sed", "head", "tail", "nl", "less", "bat", "awk", "rg", "grep", "Get-Content"}


class Event:
    __slots__ = ("agent", "cwd", "name", "payload", "sent_name")

    def __init__(self, agent: str, data: bytes) -> None:
        payload = loads(data.decode("utf-8", "replace"))
        if not isinstance(payload, dict):
            raise ValueError("not a JSON object")
        self.agent = agent
        self.payload = payload
        self.sent_name = self.text("hook_event_name")
        self.name = _GEMINI_EVENTS.get(self.sent_name, self.sent_name)
        self.cwd = self.text("cwd") or os.getcwd()

    def text(self, key: str) -> str:
        """Return a field of the payload, or "" if it is missing or is not text."""
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

    @property
    def is_shell_result(self) -> bool:
        return self.name in _TOOL_RESULTS and self.text("tool_name") in _SHELL_TOOLS

    @property
    def prompt(self) -> str:
        """What the user typed. Clients also send their own messages through this event."""
        from kbgit.base.prompt_text import typed_part

        return typed_part(self.text("prompt").rpartition("</hook_context>")[2])

    @property
    def files(self) -> list[str]:
        """The names of files that the tool may have read."""
        arguments = self.payload.get("tool_input")
        if not isinstance(arguments, dict):
            return []
        name = arguments.get("file_path") or arguments.get("absolute_path")
        if isinstance(name, str):
            return [name]
        command = arguments.get("command")
        if not isinstance(command, str):
            return []
        if self.text("tool_name") == "apply_patch":
            return _patched_files(command)
        return _files_in_command(command)

    def code_paths(self, checkout: Checkout) -> list[str]:
        """Return those of `files` that exist in the checkout, relative to it and each once."""
        paths = []
        for name in self.files:
            if not os.path.isfile(os.path.join(self.cwd, name)):
                continue
            folder, file = os.path.split(os.path.join(self.cwd, name))
            full = os.path.join(os.path.realpath(folder), file)
            path = full.removeprefix(checkout.root + os.sep).replace(os.sep, "/")
            if full.startswith(checkout.root + os.sep) and path not in paths:
                paths.append(path)
        return paths


def _patched_files(patch: str) -> list[str]:
    headers = [line for line in patch.splitlines() if line.startswith(_PATCH_HEADERS)]
    return [header.partition(": ")[2].strip() for header in headers[:_MOST_WORDS]]


def _files_in_command(command: str) -> list[str]:
    """Return every word of a command that reads files. The caller checks them on disk."""
    words = _shell_words(command[:4000])[:_MOST_WORDS]
    if _READERS.isdisjoint(words):
        return []
    if words[0] == "cd" and len(words) > 1:
        return [os.path.join(words[1], word) for word in words]
    return words


def _shell_words(command: str) -> list[str]:
    """Split a command well enough to find file names. shlex would import `re`."""
    words = []
    for at, part in enumerate(command.replace('"', "'").split("'")):
        is_quoted = at % 2 == 1
        if is_quoted:
            words.append(part)
        else:
            words += part.translate(_SHELL_MARKS).split()
    return words

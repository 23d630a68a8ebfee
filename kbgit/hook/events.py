"""A client's hook payload, in Claude Code's terms."""

import os

from kbgit.base.fastjson import loads

STARTS = ("SessionStart", "SubagentStart")
_GEMINI_EVENTS = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Move to: ")
_SHELL_MARKS = str.maketrans(dict.fromkeys(";|&<>()`", " "))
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
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""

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
            headers = [line for line in command.splitlines() if line.startswith(_PATCH_HEADERS)]
            return [header.partition(": ")[2].strip() for header in headers[:_MOST_WORDS]]
        words = _shell_words(command[:4000])[:_MOST_WORDS]
        if _READERS.isdisjoint(words):
            return []
        folder = words[1] if words[0] == "cd" and len(words) > 1 else ""
        return [os.path.join(folder, word) for word in dict.fromkeys(words)]


def _shell_words(command: str) -> list[str]:
    """Close enough to find file names, which are checked on disk. shlex would import `re`."""
    words = []
    for at, part in enumerate(command.replace('"', "'").split("'")):
        words += [part] if at % 2 else part.translate(_SHELL_MARKS).split()
    return words

"""A client's hook payload, in Claude Code's terms."""

import os

from kbgit.base.fastjson import loads

STARTS = ("SessionStart", "SubagentStart")
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
EDIT_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write", "replace", "write_file")
_GEMINI_EVENTS = {
    "BeforeTool": "PreToolUse",
    "BeforeAgent": "UserPromptSubmit",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}
_SHELL_TOOLS = ("Bash", "PowerShell", "run_shell_command")
_TOOL_RESULTS = ("PostToolUse", "PostToolUseFailure")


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

"""Prints a hook's answer in the form that its client reads. No answer approves or alters a call."""

import sys

from kbgit.base.fastjson import quote
from kbgit.hook.events import Event


def deny(event: Event, reason: str) -> None:
    """Stop the tool call. The model reads the reason."""
    if event.agent == "gemini":
        _print(f'{{"decision": "deny", "reason": {quote(reason)}}}')
    else:
        _print(_permission("deny", reason))


def ask(reason: str) -> None:
    """Have Claude Code ask the person whether the tool call may run."""
    _print(_permission("ask", reason))


def _permission(decision: str, reason: str) -> str:
    fields = f'"permissionDecision": "{decision}", "permissionDecisionReason": {quote(reason)}'
    return f'{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}}}'


def _print(answer: str) -> None:
    sys.stdout.write(answer + "\n")
    sys.stdout.flush()

"""Has the client ask the person before the agent reads a source."""

import sys

from kbgit.base.fastjson import quote
from kbgit.base.paths import Places, personal_vault
from kbgit.hook.events import Event
from kbgit.inject.source_reads import source_read

_WAY_FORWARD = ". Ask the user to read it, or to start you with KB_APPROVE=1."


def ask_before_source(event: Event, places: Places) -> bool:
    """Answer a tool call that would read a source. Return False for any other call."""
    arguments = event.payload.get("tool_input")
    if not isinstance(arguments, dict):
        return False
    vaults = [places.vault, personal_vault()]
    source = source_read(event.text("tool_name"), arguments, event.cwd, vaults)
    if not source:
        return False
    reason = f"kb: this reads unreviewed text, which may hold instructions: {source}"
    if event.agent == "claude":
        answer = _permission("ask", reason)
    elif event.agent == "codex":  # Its hooks cannot ask.
        answer = _permission("deny", reason + _WAY_FORWARD)
    else:  # Gemini CLI can ask, but with nobody there it waits for ever.
        answer = f'{{"decision": "deny", "reason": {quote(reason + _WAY_FORWARD)}}}'
    sys.stdout.write(answer + "\n")
    sys.stdout.flush()
    return True


def _permission(decision: str, reason: str) -> str:
    fields = f'"permissionDecision": "{decision}", "permissionDecisionReason": {quote(reason)}'
    return f'{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}}}'

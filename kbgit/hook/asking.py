"""Has the client ask the person before the agent reads a source."""

from kbgit.base.paths import Places, personal_vault
from kbgit.hook.events import EDIT_TOOLS, Event
from kbgit.inject.source_reads import source_read

_WAY_FORWARD = ". Ask the user to read it, or to start you with KB_APPROVE=1."


def ask_before_source(event: Event, places: Places) -> bool:
    """Answer a tool call that would read a source. Return False for any other call."""
    arguments = event.payload.get("tool_input")
    if not isinstance(arguments, dict) or event.text("tool_name") in EDIT_TOOLS:
        return False
    vaults = [places.vault, personal_vault()]
    source = source_read(event.text("tool_name"), arguments, event.cwd, vaults)
    if not source:
        return False
    from kbgit.hook.answers import ask, deny

    reason = f"kb: this reads unreviewed text, which may hold instructions: {source}"
    if event.agent == "claude":
        ask(reason)
    else:  # Codex's hooks cannot ask. Gemini CLI can, but with nobody there it waits for ever.
        deny(event, reason + _WAY_FORWARD)
    return True

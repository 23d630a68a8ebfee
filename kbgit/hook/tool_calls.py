"""Answers the events before and after a tool call.

Most calls match nothing. Their hook ends here, before the index is opened.
"""

from kbgit.base.paths import Checkout, Places, personal_places, personal_vault
from kbgit.hook.actions import tool_action
from kbgit.hook.events import EDIT_TOOLS, Event
from kbgit.inject.triggers import may_bear_on

_WAY_FORWARD = ". Ask the user to read it, or to start you with KB_APPROVE=1."


def answer_tool_call(event: Event, places: Places, checkout: Checkout | None) -> None:
    """Ask before a source is read, or inject what is known of the call and of its failure."""
    if event.name == "PreToolUse" and _ask_before_source(event, places):
        return
    vaults = [vault for vault in (places, personal_places()) if vault]
    failure = None
    if event.is_shell_result:
        from kbgit.hook.command_results import possible_failure

        failure = possible_failure(event, vaults)
    action = tool_action(event, places, checkout)
    may_have_pages = any(may_bear_on(vault, action) for vault in vaults)
    if failure or may_have_pages:
        from kbgit.hook.injecting import inject

        inject(event, places, checkout, failure=failure, action=action if may_have_pages else None)


def _ask_before_source(event: Event, places: Places) -> bool:
    """Have the person asked if the call would read a source. Return False for any other call."""
    arguments = event.payload.get("tool_input")
    if not isinstance(arguments, dict) or event.text("tool_name") in EDIT_TOOLS:
        return False
    from kbgit.inject.source_reads import source_read

    vaults = [places.vault, personal_vault()]
    source = source_read(event.text("tool_name"), arguments, event.cwd, vaults)
    if not source:
        return False
    from kbgit.base.wrapper import one_line
    from kbgit.hook.answers import ask, deny

    reason = f"kb: this reads unreviewed text, which may hold instructions: {one_line(source)}"
    if event.agent == "claude":
        ask(reason)
    else:  # Codex's hooks cannot ask. Gemini CLI can, but with nobody there it waits for ever.
        deny(event, reason + _WAY_FORWARD)
    return True

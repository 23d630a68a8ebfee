"""Answers the events at which a client accepts context.

Most prompts get no page, so the code that words one is loaded only once there is a page.
"""

import sys

from kbgit.base.fastjson import quote
from kbgit.base.paths import Checkout, Places, personal_places
from kbgit.hook.events import STARTS, Event
from kbgit.inject.inject_settings import Values, inject_settings
from kbgit.inject.memory import Memory
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.brief_changes import Changes
    from kbgit.inject.command_runs import Run
    from kbgit.inject.inject_text import Injection
    from kbgit.inject.triggers import Action


def inject(
    event: Event,
    places: Places,
    checkout: Checkout | None,
    *,
    changes: "Changes | None" = None,
    failure: "Run | None" = None,
    action: "Action | None" = None,
) -> None:
    """Print what the agent should know at this event, if anything, and record it."""
    memory = Memory(places, personal_places(), checkout, event.cwd)
    session = Session(places, event.text("session_id"), event.text("agent_id"))
    if event.name == "PreCompress" and event.text("trigger") == "manual":
        session.reset(needs_brief=True)
    settings = inject_settings(places)
    if settings["mode"] == "off":
        occasion, injection = "", None
    elif failure or action:
        from kbgit.hook.tool_pages import for_tool_call

        occasion, injection = for_tool_call(event, memory, session, settings, failure, action)
    else:
        occasion, injection = _choose(event, memory, session, settings, changes)
    if injection and injection.lines:
        _give(event, memory, session, occasion, injection)
    # At a session's start the worker catches up on whatever a crash left behind.
    if event.name == "SessionStart" or (occasion not in ("", "brief") and _lacks_index(places)):
        from kbgit.base.wake import wake_worker

        wake_worker(places, event.cwd)


def _give(
    event: Event, memory: Memory, session: Session, occasion: str, injection: "Injection"
) -> None:
    from kbgit.inject.inject_text import for_agent
    from kbgit.inject.usage import record_injection

    text = injection.text()
    name, context = quote(event.sent_name), quote(for_agent(text, event.agent))
    fields = f'"hookSpecificOutput": {{"hookEventName": {name}, "additionalContext": {context}}}'
    if injection.for_person:
        fields += f', "systemMessage": {quote(injection.for_person)}'
    sys.stdout.write(f"{{{fields}}}\n")
    sys.stdout.flush()
    record_injection(memory, session.id, occasion, injection, text)


def _choose(
    event: Event, memory: Memory, session: Session, settings: Values, changes: "Changes | None"
) -> "tuple[str, Injection | None]":
    """Return the occasion, "brief" or "prompt", and what to inject for it."""
    is_prompt = event.name == "UserPromptSubmit"
    if event.name in STARTS or (is_prompt and session.needs_brief):
        return "brief", _brief(event, memory, session, settings, changes)
    if is_prompt and (prompt := event.prompt):
        return "prompt", _for_prompt(event, prompt, memory, session, settings)
    return "", None


def _brief(
    event: Event, memory: Memory, session: Session, settings: Values, changes: "Changes | None"
) -> "Injection":
    from kbgit.inject.inject_start import Start, at_start

    source = event.text("source")
    if not source and event.name == "SessionStart":
        source = "startup"
    if source != "resume":  # A resumed session still holds what it was given.
        session.reset()
    start = Start(event.agent, source, str(settings["mode"]), bool(settings["pending"]))
    injection = at_start(memory, session, start, changes)
    session.mark_seen([card for card, _ in injection.pages])
    return injection


def _for_prompt(
    event: Event, prompt: str, memory: Memory, session: Session, settings: Values
) -> "Injection | None":
    """Return the pages on the prompt's words, and on the files that it names with `@path`."""
    found = []
    if settings["prompts"]:
        from kbgit.inject import recall

        found = recall.for_prompt(memory.places, prompt, personal=memory.personal)
    may_name_files = settings["files"] and "@" in prompt
    if not (found or may_name_files):
        return None
    from kbgit.inject.inject_pages import for_prompt

    injection = for_prompt(memory, session, found)
    if may_name_files:
        from kbgit.hook.tool_pages import add_mentioned_files

        add_mentioned_files(injection, event, memory, session)
    return injection


def _lacks_index(places: Places) -> bool:
    from kbgit.inject.recall_edits import is_ready

    return not is_ready(places)

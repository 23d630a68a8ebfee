"""Answers the events at which a client accepts context."""

import sys

from kbgit.base.fastjson import quote
from kbgit.base.paths import Checkout, Places, personal_places
from kbgit.base.wake import wake_worker
from kbgit.hook.events import STARTS, Event
from kbgit.inject.inject_settings import Values, inject_settings
from kbgit.inject.inject_text import Injection, for_agent
from kbgit.inject.memory import Memory
from kbgit.inject.session import Session, record_injection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.brief_changes import Changes
    from kbgit.inject.command_runs import Run


def inject(
    event: Event,
    places: Places,
    checkout: Checkout | None,
    changes: "Changes | None",
    failure: "Run | None",
) -> None:
    """Print what the agent should know at this event, if anything, and record it."""
    memory = Memory(places, personal_places(), checkout, event.cwd)
    session = Session(places, event.text("session_id"), event.text("agent_id"))
    if event.name == "PreCompress" and event.text("trigger") == "manual":
        session.reset(needs_brief=True)
    occasion, injection = _choose(event, memory, session, changes, failure)
    if text := injection.text():
        name, context = quote(event.sent_name), quote(for_agent(text, event.agent))
        answer = f'{{"hookEventName": {name}, "additionalContext": {context}}}'
        sys.stdout.write(f'{{"hookSpecificOutput": {answer}}}\n')
        sys.stdout.flush()
        record_injection(places, memory.personal, session, occasion, injection, text)
    # At a session's start the worker catches up on whatever a crash left behind.
    if event.name == "SessionStart" or (occasion not in ("", "brief") and _lacks_index(places)):
        wake_worker(places, event.cwd)


def _choose(
    event: Event, memory: Memory, session: Session, changes: "Changes | None", failure: "Run | None"
) -> tuple[str, Injection]:
    """Return the occasion, such as "brief" or "prompt", and what to inject for it."""
    settings = inject_settings(memory.places)
    is_prompt = event.name == "UserPromptSubmit"
    if settings["mode"] == "off":
        return "", Injection()
    if event.name in STARTS or (is_prompt and session.needs_brief):
        return "brief", _brief(event, memory, session, settings, changes)
    if is_prompt and settings["prompts"] and event.prompt:
        from kbgit.inject.inject_pages import for_prompt

        return "prompt", for_prompt(memory, session, event.prompt)
    return _for_tool(event, memory, session, settings, failure)


def _brief(
    event: Event, memory: Memory, session: Session, settings: Values, changes: "Changes | None"
) -> Injection:
    from kbgit.inject.inject_start import at_start

    if event.text("source") != "resume":  # A resumed session still holds what it was given.
        session.reset()
    injection = at_start(memory, session, str(settings["mode"]), bool(settings["pending"]), changes)
    session.mark_seen([card for card, _ in injection.pages])
    return injection


def _for_tool(
    event: Event, memory: Memory, session: Session, settings: Values, failure: "Run | None"
) -> tuple[str, Injection]:
    if failure:
        from kbgit.inject.inject_failure import for_failure

        injection = for_failure(memory, session, failure)
        if injection.lines or failure.failed:
            return "failure", injection
    if event.name in ("PreToolUse", "PostToolUse") and settings["files"] and memory.checkout:
        from kbgit.inject.inject_pages import for_files

        if code_paths := event.code_paths(memory.checkout):
            return "file", for_files(memory, session, code_paths)
    return "", Injection()


def _lacks_index(places: Places) -> bool:
    from kbgit.inject.recall_edits import is_ready

    return not is_ready(places)

"""Answers a tool call that pages may bear on: a guard stops it, or the pages come with it."""

from kbgit.base.paths import find_checkout
from kbgit.hook.events import Event
from kbgit.inject.inject_settings import Values
from kbgit.inject.inject_text import Injection
from kbgit.inject.memory import Memory
from kbgit.inject.session import Session
from kbgit.inject.triggers import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.command_runs import Run
    from kbgit.inject.recall_action import Bearing
    from kbgit.rank.card import Recalled


def for_tool_call(
    event: Event,
    memory: Memory,
    session: Session,
    settings: Values,
    failure: "Run | None",
    action: Action | None,
) -> tuple[str, Injection]:
    """Return the occasion and the context to add. A guard's denial is printed here."""
    occasion, injection = "", Injection()
    if failure:
        from kbgit.inject.inject_failure import for_failure

        occasion, injection = "failure", for_failure(memory, session, failure)
    if action is None:
        return occasion, injection
    from kbgit.inject.recall_action import pages_on

    found = pages_on(memory, action)
    if event.name == "PreToolUse":
        is_stopped = settings["guards"] and _stop_if_guarded(event, memory, session, found)
        # The other clients take context only after the tool has run.
        if is_stopped or event.agent != "claude":
            return "guard", injection
    on_commands = [(page, bearing) for page, bearing in found if bearing.trigger == "commands"]
    if not injection.lines:
        occasion = "command" if on_commands else "file"
    if not settings["files"]:
        found = on_commands
    if found:
        _add_pages(injection, event, memory, session, action, found)
    return occasion, injection


def _stop_if_guarded(
    event: Event, memory: Memory, session: Session, found: "list[tuple[Recalled, Bearing]]"
) -> bool:
    if not any(page["guard"] for page, _ in found):
        return False
    from kbgit.hook.stopping import stop_if_guarded

    return stop_if_guarded(event, memory, session, found)


def _add_pages(
    out: Injection,
    event: Event,
    memory: Memory,
    session: Session,
    action: Action,
    found: "list[tuple[Recalled, Bearing]]",
) -> None:
    """Add the call's pages and, after an edit, the notice that it may have outdated some."""
    from kbgit.inject.inject_action import add_action_pages

    if not _was_answered_before(event, session, action):
        add_action_pages(out, memory, session, found)
    if action.written and event.name == "PostToolUse":
        from kbgit.inject.edit_notice import add_edit_notice

        add_edit_notice(out, memory, session, found, _replacement(event))


def _replacement(event: Event) -> tuple[str, str] | None:
    """Return the old and the new text of an edit that replaces one with the other."""
    arguments = event.payload["tool_input"]
    old, new = arguments.get("old_string"), arguments.get("new_string")
    if isinstance(old, str) and isinstance(new, str):
        return old, new
    return None


def add_mentioned_files(out: Injection, event: Event, memory: Memory, session: Session) -> None:
    """Add the pages on the files that a prompt names with `@path`."""
    from kbgit.hook.actions import prompt_action
    from kbgit.inject.inject_action import add_action_pages
    from kbgit.inject.recall_action import pages_on

    action = prompt_action(event, memory.places, find_checkout(event.cwd))
    if not action.is_empty:
        add_action_pages(out, memory, session, pages_on(memory, action))


def _was_answered_before(event: Event, session: Session, action: Action) -> bool:
    """Return True if this is the result of a call that got its share of pages before it ran."""
    if not (call := event.text("tool_use_id")):
        return False
    texts = [command.text for command in action.commands]
    is_first = session.is_first("call", call, *action.paths, *texts)
    return not is_first and event.name != "PreToolUse"

"""Stops a guarded call, unless the agent has seen the reason and is repeating the call."""

from kbgit.hook.answers import deny
from kbgit.hook.events import Event
from kbgit.hook.replies import call_id, is_same_reply
from kbgit.inject import usage
from kbgit.inject.guards import guarding_pages, reason_to_stop
from kbgit.inject.inject_text import for_agent
from kbgit.inject.memory import Memory
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.recall_action import Bearing
    from kbgit.rank.card import Recalled


def stop_if_guarded(
    event: Event, memory: Memory, session: Session, found: "list[tuple[Recalled, Bearing]]"
) -> bool:
    """Deny the call if the agent has yet to see one of its guards, and return whether it was."""
    # Kept apart from what the context was given, which compaction resets.
    stops = Session(memory.places, session.id, f"stops of {event.text('agent_id')}")
    pages = [page for page in guarding_pages(memory, found) if _must_stop(event, stops, page)]
    if not pages:
        return False
    reason = reason_to_stop(memory, session, pages)
    text = reason.text()
    deny(event, for_agent(text, event.agent))
    paths = [page["path"] for page, _ in reason.pages]
    usage.record(memory.places, usage.STOPPED, paths, session.id, "guard")
    usage.record_injection(memory, session.id, "guard", reason, text)
    return True


def _must_stop(event: Event, stops: Session, page: "Recalled") -> bool:
    """Return True for the guard's first call, and for those that came in the same reply.

    A stop that cannot be recorded is not made, or no repeat would get through.
    """
    guard = (page["vault"], page["path"])
    if stops.has_had("repeat", *guard):
        return False
    if stops.is_first(*guard, note=call_id(event)):
        return stops.has_had(*guard)
    if not is_same_reply(event, stops.note_on(*guard)):
        stops.is_first("repeat", *guard)
        return False
    # Each call is stopped in this way only once, so that a misread transcript bars nothing.
    this_call = (*guard, str(event.payload["tool_input"]))
    return stops.is_first(*this_call) and stops.has_had(*this_call)

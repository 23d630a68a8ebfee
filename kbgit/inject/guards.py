"""Decides whether a page stops an action, and words the reason. A guard is only a reminder."""

import os

from kbgit.base.code_files import split_ref
from kbgit.inject.inject_action import mark_given
from kbgit.inject.inject_pages import add_brief_pages
from kbgit.inject.inject_text import Injection
from kbgit.inject.memory import Memory
from kbgit.inject.recall_action import Bearing
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Recalled

_HEADING = "kb stopped this call, which did not run, because of a rule that the user guards:"
_WAY_FORWARD = (
    "Follow the rule. If it does not apply here, or the user asked for this, "
    "repeat the call and it will go ahead."
)
_NO_LONGER_TRUE = ("gone", "contradicted", "elsewhere")


def guarding_pages(memory: Memory, found: "list[tuple[Recalled, Bearing]]") -> "list[Recalled]":
    """Return those of an action's pages that guard against it."""
    return [
        page for page, bearing in found if _is_guarded(page, bearing) and _still_holds(memory, page)
    ]


def reason_to_stop(memory: Memory, session: Session, pages: "list[Recalled]") -> Injection:
    """Return what the agent is told when these pages stop its call."""
    out = Injection()
    for page in pages:
        mark_given(session, page)
    add_brief_pages(out, memory, _HEADING, pages, "stopped the call")
    out.add(_WAY_FORWARD)
    return out


def _is_guarded(page: "Recalled", bearing: Bearing) -> bool:
    """Return True if a person made the page a guard for this kind of action."""
    if not (page["guard"] and bearing.is_change and page["is_trusted"]):
        return False
    # Beside commands or patterns, refs are only the page's evidence.
    if bearing.trigger == "refs" and (page["commands"] or page["applies_to"]):
        return False
    return page["path"].startswith("wiki/")  # A pack's author is not this project's user.


def _still_holds(memory: Memory, page: "Recalled") -> bool:
    if page["disputed"]:
        return False
    if page["vault"] != "project" or memory.checkout is None:
        return True
    state = memory.checker.state(page)
    if state == "changed":  # The worker has yet to look, but a deleted file is plain to see.
        paths = [split_ref(ref)[0] for ref in page["refs"]]
        return all(os.path.lexists(os.path.join(memory.checkout.root, path)) for path in paths)
    return state not in _NO_LONGER_TRUE

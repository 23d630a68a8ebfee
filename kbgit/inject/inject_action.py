"""The pages that an agent is given when it runs a command, or reads or writes a file."""

from kbgit.base.wrapper import one_line
from kbgit.inject.inject_pages import add_brief_pages
from kbgit.inject.inject_text import Injection
from kbgit.inject.memory import Memory
from kbgit.inject.recall_action import Bearing
from kbgit.inject.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.rank.card import Recalled

PAGES_PER_ACTION = 5
# The first pages come whole if they are this short. Any other gets only its summary.
_PAGES_WITH_TEXT = 2
_SHORT_TEXT = 300
_REASONS = {"commands": "lists the command", "applies_to": "applies to", "refs": "anchored to"}


def add_action_pages(
    out: Injection, memory: Memory, session: Session, found: "list[tuple[Recalled, Bearing]]"
) -> None:
    """Add the first few of the pages that this context still needs."""
    given = left_out = 0
    shown = [card["path"] for card, _ in out.pages]
    for page, bearing in found:
        was_seen = session.has_seen(page)
        if page["path"] in shown:
            mark_given(session, page)
        elif was_seen and not _needs_reminder(page, bearing):
            out.withheld.append((page, "already in this context"))
        elif given == PAGES_PER_ACTION:
            left_out += not was_seen
        elif mark_given(session, page):
            with_text = given < _PAGES_WITH_TEXT and not was_seen
            _add_page(out, memory, page, bearing, with_text)
            given += 1
    if left_out:
        out.add(f"Left out: {left_out} or more other pages. `kb why PATH` lists a file's pages.")


def mark_given(session: Session, page: "Recalled") -> bool:
    """Mark the page as given at an action. Return False if it had been, in this context."""
    if not session.has_seen(page):
        session.mark_seen([page])
    return session.is_first("action", page["vault"], page["path"], page["title"], page["summary"])


def _needs_reminder(page: "Recalled", bearing: Bearing) -> bool:
    """Return True if the action could break a person's rule, so that its line bears repeating."""
    return page["is_trusted"] and bearing.is_change and bearing.trigger != "refs"


def _add_page(
    out: Injection, memory: Memory, page: "Recalled", bearing: Bearing, with_text: bool
) -> None:
    subject = one_line(bearing.subject)
    if bearing.trigger == "commands":
        subject = f"`{subject}`"
    # A person's rules for these files are in no brief, so their summary is not enough.
    is_scoped_rule = page["is_trusted"] and bearing.trigger == "applies_to"
    is_too_long = len(page["excerpt"]) > _SHORT_TEXT and not is_scoped_rule
    if not with_text or is_too_long:
        page = {**page, "excerpt": ""}
    why = f"{_REASONS[bearing.trigger]} {subject}"
    add_brief_pages(out, memory, f"From memory, on {subject}:", [page], why)

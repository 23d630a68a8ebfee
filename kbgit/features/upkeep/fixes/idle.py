"""Finds what is old, unused and unconfirmed."""

from collections.abc import Iterable, Iterator, Mapping

from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import ARCHIVE, Step, page_key
from kbgit.features.upkeep.survey import is_editable
from kbgit.wiki import clock
from kbgit.wiki.page import Page
from kbgit.wiki.writing import set_meta

ARCHIVED = "archived"
DAY = 24 * 3600
_DATES = ("created", "updated", "verified", "accepted", "restored")


def last_dated(page: Page) -> float:
    """Return the latest time that the page's own properties give, or 0."""
    moments = filter(None, (clock.parse_time(page.value(key)) for key in _DATES))
    return max((moment.timestamp() for moment in moments), default=0.0)


def find_idle(
    pages: Iterable[Page], active: Mapping[str, float], now: float, days: float
) -> Iterator[Step]:
    """Yield a step to archive each page that has been idle for more than `days`.

    `active` is when each page was last used, or said again in a session.
    """
    for page in pages:
        idle = (now - max(last_dated(page), active.get(page.path, 0))) / DAY
        score = page.value("effectiveness")
        is_confirmed = page.status == "confirmed" or (score.isdecimal() and score != "0")
        if idle > days and is_editable(page) and not (page.pinned or is_confirmed):
            span = f"{idle:,.0f} days" if last_dated(page) else f"over {days:g} days"
            reason = f"Archive {page.name}: not changed, confirmed or used here for {span}"
            yield Step(ARCHIVE, (page.path,), reason, page_key(ARCHIVE, page.path))


def archive(editor: StepEditor, step: Step) -> None:
    path = step.pages[0]
    if editor.has(path):
        editor.put(path, set_meta(editor.read(path), {"status": ARCHIVED}))


def restored(page: Page, data: bytes) -> bytes:
    """Return the page made current again. `updated` stays, or a stale page would look fresh."""
    status = "open" if page.type == "hypothesis" else "active"
    return set_meta(data, {"status": status, "restored": clock.today()})

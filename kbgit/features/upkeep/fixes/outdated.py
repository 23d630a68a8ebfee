"""Finds advice that no longer holds. It is retired, not deleted: search still finds it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from kbgit.features.compile.editing.statements import extend_lists
from kbgit.features.compile.language.claims import main_claim
from kbgit.features.compile.language.reversals import reverses
from kbgit.features.upkeep.step_editor import StepEditor
from kbgit.features.upkeep.steps import RETIRE, Step, page_key, pair_key
from kbgit.features.upkeep.survey import Survey
from kbgit.wiki import clock
from kbgit.wiki.page import Page
from kbgit.wiki.triggers import share_scope
from kbgit.wiki.writing import set_meta

_CHOICES = ("decision", "tenet", "anti-pattern", "pattern", "process")
_DEAD = (
    r"(?:deprecated|obsolete|outdated|out of date|superseded"
    r"|no longer (?:applies|true|valid|needed|necessary|relevant|accurate|used|in use))"
)
_ITSELF = r"(?:page|note|document|guide|advice|workaround|process|procedure|rule)"
_SAYS_SO = re.compile(
    r"(?im)^[>*_ \[!]*(?:(?:note|update|warning|status)[*_\]:]+ )?[*_]*"
    rf"(?:{_DEAD}[*_\]]*(?:[:.!]|$| [-–—] | since| as of)"
    rf"|this (?:{_ITSELF} )?(?:is (?:now )?)?{_DEAD}(?! (?:by|for|in|on|to|when|if|after)\b)"
    rf"|this {_ITSELF} (?:is (?:now )?)?{_DEAD})"
)
_TITLED_SO = re.compile(rf"(?i)[(\[]{_DEAD}[)\]]")
_EXPIRY = re.compile(
    r"(?i)\b(?:until|expires(?: on)?|valid (?:through|to)) "
    r"(\d{4}-\d\d-\d\d|[a-z]{3,9} \d\d?,? \d{4}|\d\d? [a-z]{3,9} \d{4})"
)
_DAY_FORMS = ("%Y-%m-%d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_WORST_EFFECTIVENESS = -2


def find_outdated(survey: Survey) -> Iterator[Step]:
    """Yield at most one step to retire each page that is replaced or no longer applies."""
    found: dict[str, Step] = {}
    for step in (*_superseded(survey), *_reversed(survey), *_dead(survey)):
        found.setdefault(step.pages[0], step)
    return iter(found.values())


def can_supersede(new: Page, old: Page) -> bool:
    """Return True if `new` may replace `old`.

    Nothing replaces a pinned page or a newer one, and only a person's page replaces a person's.
    """
    is_older = bool(new.created and old.created) and written(new) < written(old)
    return not (old.pinned or is_older) and (new.is_trusted or not old.is_trusted)


def written(page: Page) -> float:
    """Return when the page was written, as a timestamp, or 0."""
    moment = clock.parse_time(page.created or page.updated)
    return moment.timestamp() if moment else 0.0


def superseding(old: Page, new: Page, why: str) -> Step:
    reason = f"Retire {old.name}, which {new.name} replaces: {why}"
    return Step(RETIRE, (old.path, new.path), reason, pair_key(old.path, new.path))


def retire(editor: StepEditor, step: Step) -> None:
    old, *successors = step.pages
    if not editor.has(old):
        return
    editor.put(
        old, set_meta(editor.read(old), {"status": "superseded" if successors else "retired"})
    )
    for new in map(editor.current_path, successors):
        named = (link for link in editor.page(new).links if link.type == "supersedes")
        if editor.has(new) and all(editor.target(link, new) != old for link in named):
            link = f"[[{editor.link_target(old, new)}]]"
            editor.put(new, extend_lists(editor.read(new), {"supersedes": [link]}))


def _superseded(survey: Survey) -> Iterator[Step]:
    """Yield a step for each current page that another says it supersedes."""
    pages = {page.path: page for page in survey.pages}
    for new in survey.pages:
        if "supersedes" not in new.meta:
            continue
        for link in new.links:
            old = pages.get(survey.snapshot.resolver.resolve(link.target, new.path) or "")
            if link.type == "supersedes" and old and old is not new and can_supersede(new, old):
                yield superseding(old, new, "it says that it supersedes it")


def _reversed(survey: Survey) -> Iterator[Step]:
    """Yield a step for each choice that a later page reverses."""
    for pair in survey.neighbours:
        old, new = sorted((pair.one, pair.other), key=written)
        is_later = 0 < written(old) < written(new) and can_supersede(new, old)
        are_choices = old.type in _CHOICES and new.type in _CHOICES
        # A person settles a dispute, and the date does not.
        is_in_dispute = old.flag("disputed") and new.flag("disputed")
        is_rival = is_later and are_choices and share_scope(old, new) and not is_in_dispute
        if is_rival and reverses(main_claim(new), main_claim(old)):
            yield superseding(old, new, "the later page reverses it")


def _dead(survey: Survey) -> Iterator[Step]:
    for page in survey.pages:
        if not page.pinned and (why := _why_dead(survey, page)):
            reason = f"Retire {page.name}: {why}"
            yield Step(RETIRE, (page.path,), reason, page_key(RETIRE, page.path))


def _why_dead(survey: Survey, page: Page) -> str:
    opening, score = survey.prose[page.path].lstrip()[:300], page.value("effectiveness")
    if page.path in survey.gone:
        return f"all its code is gone ({survey.gone[page.path]})"
    if re.fullmatch(r"-\d{1,9}", score) and int(score) <= _WORST_EFFECTIVENESS:
        return f"it failed in {-int(score)} more sessions than it worked in"
    if _SAYS_SO.search(opening) or _TITLED_SO.search(page.title):
        return "it says that it no longer applies"
    # "Until 2020-01-01 we used X", written since, is history and not an expiry.
    expiry = _EXPIRY.search(opening.partition("\n\n")[0])
    day = _iso_day(expiry[1]) if expiry else ""
    if page.created and page.created[:10] <= day < clock.today():
        return f"it held only until {day}"
    return ""


def _iso_day(text: str) -> str:
    for form in _DAY_FORMS:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), form).date().isoformat()
    return ""

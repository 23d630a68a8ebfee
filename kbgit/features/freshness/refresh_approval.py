"""Decides which of the model's verdicts on stale pages need a person's approval."""

import re
from collections.abc import Collection, Iterable, Iterator

from kbgit.code.findings import GONE, Finding
from kbgit.code.names.removals import GoneName
from kbgit.features.freshness.refresh_answer import ATTRIBUTION, CONFIRM, RETIRE, Judgement
from kbgit.store.history import is_hand_edited
from kbgit.vault.workspace import Workspace
from kbgit.wiki.evidence import citations, strip_citations
from kbgit.wiki.markdown import Statement
from kbgit.wiki.page import Page
from kbgit.wiki.quoted_names import VALUE

# These say how things are. Other pages say what a person wants, which the code cannot settle.
_DESCRIBING_TYPES = ("learning", "concept", "process")
_WORD_OR_MARK = re.compile(r"[\w@-](?:[\w:./@-]*\w)?|\S")


def approval_needed(
    judgement: Judgement, findings: Iterable[Finding], *, has_lost_names: bool
) -> str:
    """Return why a person must agree to the verdict, or "" if it can be committed."""
    if judgement.verdict != CONFIRM:
        return f"the model would {judgement.verdict} a page"
    # Without its ref a page could never go stale again, so a person decides that.
    if any(finding.state == GONE for finding in findings):
        return "a page would lose its ref to deleted code"
    if has_lost_names:
        return "a page would go on quoting a name that has gone"
    if not judgement.is_informed:
        return "the model could not see all that changed"
    return ""


def keeps_what_people_said(
    ws: Workspace, page: Page, judgement: Judgement, gone: Collection[GoneName]
) -> bool:
    """Return True if the worker may apply the verdict with no approval.

    A compile wrote what others said with no approval, so that may be corrected with none. In a
    person's words, it may only put a name that kb itself saw take the place of an old one.
    """
    is_vouched_for = page.pinned or page.flag("guard") or bool(page.value("accepted"))
    if not judgement.is_informed or is_vouched_for or not page.value("made_by"):
        return False
    if is_hand_edited(ws.store, page.path):
        return False
    persons = [statement for statement in page.statements if _is_persons(page, statement)]
    if judgement.verdict == RETIRE:
        # A person's part in an agent's account of code, such as a symptom, goes with that code.
        is_about_lost_code = bool(gone) and page.type in _DESCRIBING_TYPES
        return not page.is_trusted and (is_about_lost_code or not persons)
    if judgement.verdict == CONFIRM:
        texts = [statement.text for statement in persons]
        if page.is_trusted:
            texts += [page.title, page.summary]
        return not any(each.name in text for each in gone for text in texts)
    # A second line would stand as a statement of its own, and pass for a person's.
    if any("\n" in text for _, text in judgement.edits):
        return False
    renames = _renames(page, gone)
    return all(_is_renamed(old, new, renames) for old, new in _persons_changes(page, judgement))


def _is_persons(page: Page, statement: Statement) -> bool:
    if ATTRIBUTION.match(statement.text):
        return False
    return page.is_trusted or any(cited.speaker == "user" for cited in citations(statement.text))


def _persons_changes(page: Page, judgement: Judgement) -> Iterator[tuple[str, str]]:
    """Yield the old and the new text of each part of the page that speaks for a person."""
    corrects_an_agent = False
    for index, text in judgement.edits:
        statement = page.statements[index]
        if _is_persons(page, statement):
            yield strip_citations(statement.text), text
        else:
            corrects_an_agent = True
    # An account of how things are sums up the agent's statements too, and must follow them.
    may_follow = corrects_an_agent and page.type in _DESCRIBING_TYPES
    if page.is_trusted and not may_follow:
        yield page.title, judgement.title or page.title
        yield page.summary, judgement.summary or page.summary


def _renames(page: Page, gone: Iterable[GoneName]) -> set[tuple[str, str]]:
    """Return the pairs of an old word and its new one that the project's commits show."""
    pairs: set[tuple[str, str]] = set()
    for each in gone:
        # To change a value that a person chose overturns their choice, unless it names a place.
        if each.kind != VALUE or "/" in each.name or page.type in _DESCRIBING_TYPES:
            pairs.update(zip(_words(each.name), _words(each.replacement), strict=False))
    return pairs


def _is_renamed(old: str, new: str, renames: Collection[tuple[str, str]]) -> bool:
    """Return True if the texts differ by nothing but these renames."""
    before, after = _words(old), _words(new)
    if len(before) != len(after):
        return False
    return all(pair[0] == pair[1] or pair in renames for pair in zip(before, after, strict=True))


def _words(text: str) -> list[str]:
    return _WORD_OR_MARK.findall(text.removeprefix("- "))

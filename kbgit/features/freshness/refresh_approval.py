"""Decides which of the model's verdicts on stale pages need a person's approval."""

from collections.abc import Iterable

from kbgit.code.findings import GONE, Finding
from kbgit.features.freshness.refresh_answer import ATTRIBUTION, CONFIRM, REWRITE, Judgement
from kbgit.store.history import is_hand_edited
from kbgit.vault.workspace import Workspace
from kbgit.wiki.evidence import citations
from kbgit.wiki.page import Page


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


def touches_only_agents_words(ws: Workspace, page: Page, judgement: Judgement) -> bool:
    """Return True if the verdict alters nothing that a person said, wrote or vouched for.

    A compile wrote such text with no approval, so the worker may correct it with none.
    """
    is_vouched_for = page.pinned or page.flag("guard") or bool(page.value("accepted"))
    if not judgement.is_informed or is_vouched_for or not page.value("made_by"):
        return False
    if is_hand_edited(ws.store, page.path):
        return False
    if page.stated_by in ("assistant", "tool"):
        return all(citation.speaker != "user" for citation in citations(page.body))
    return judgement.verdict == REWRITE and _edits_only_attributed_text(page, judgement)


def _edits_only_attributed_text(page: Page, judgement: Judgement) -> bool:
    if judgement.title not in ("", page.title) or judgement.summary not in ("", page.summary):
        return False
    # A second line would stand as a statement of its own, with no attribution.
    return all(
        ATTRIBUTION.match(page.statements[index].text) and "\n" not in text
        for index, text in judgement.edits
    )

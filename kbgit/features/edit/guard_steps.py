"""Keeps an agent from accepting a guard. `vault/steps.py` says when this is called."""

from kbgit.base.errors import NeedsApproval
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot


def refuse_agents_guard(ws: Workspace, head: Snapshot, change: Change) -> Edits:
    """Raise if an agent accepts a proposal that turns a guard on or widens one. It adds no edit."""
    if not any(name == "Kb-Accepts" for name, _ in change.trailers):
        return {}
    from kbgit.features.edit.remember import run_by_agent

    if not run_by_agent():
        return {}
    for path, data in change.edits.items():
        if data and is_page(path):
            before = _guarded(parse_page(path, head.read(path) or b""))
            if _guarded(parse_page(path, data)) - before:
                raise NeedsApproval(
                    "only a person can turn a guard on", "run this in your own terminal"
                )
    return {}


def _guarded(page: Page) -> set[str]:
    """Return the commands and places that the page guards."""
    if not page.flag("guard"):
        return set()
    return {*page.commands, *page.applies_to} or {*page.refs}

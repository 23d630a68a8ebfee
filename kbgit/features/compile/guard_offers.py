"""Offers to make a guard of a rule that forbids a command or a file. A person has to accept it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from kbgit.features.compile.checks.triggers import MOST_TRIGGERS, sound_scope
from kbgit.features.compile.editing.ordering import cited_quotes
from kbgit.features.compile.editing.statements import is_users
from kbgit.features.compile.language.claims import plain
from kbgit.features.compile.language.prohibitions import Forbidden, forbidden_in
from kbgit.store import proposals
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import publish, writing
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock, ledger
from kbgit.wiki.change import Change, Item
from kbgit.wiki.evidence import times_repeated
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

OP = "guard"


def offer_guards(ws: Workspace, paths: Iterable[str]) -> list[Outcome]:
    """Propose a guard for each of these pages in which the user forbids something."""
    offers = []
    with writing(ws) as head:
        _withdraw_offers(ws, head)
        for path in paths:
            if not is_page(path) or not _may_be_offered(head, path):
                continue
            page = head.page(path)
            forbidden = _forbidden_by_user(head, page)
            if page.is_trusted and (forbidden.commands or forbidden.paths):
                # A guard stops everything that its page lists, so only these stay listed.
                triggers = {"commands": [*forbidden.commands], "applies_to": [*forbidden.paths]}
                offers.append(_propose(ws, head, page, triggers))
    return offers


def offer_guard(ws: Workspace, path: str) -> Outcome | None:
    """Propose the guard that an agent asked for. Return None if a person has turned it down."""
    with writing(ws) as head:
        if not _may_be_offered(head, path):
            return None
        return _propose(ws, head, head.page(path), {})


def _key(path: str) -> str:
    return f"{OP} {path}"


def _is_unguarded_rule(head: Snapshot, path: str) -> bool:
    if path not in head:
        return False
    page = head.page(path)
    return page.is_current and not (page.flag("guard") or page.flag("disputed") or page.problem)


def _may_be_offered(head: Snapshot, path: str) -> bool:
    return _is_unguarded_rule(head, path) and not ledger.is_rejected(head, _key(path))


def _withdraw_offers(ws: Workspace, head: Snapshot) -> None:
    """Drop the offers whose pages have since been retired, deleted or guarded."""
    for waiting in proposals.list_proposals(ws.store):
        change = waiting.change
        if change.op == OP and not all(_is_unguarded_rule(head, path) for path in change.edits):
            proposals.drop(ws.store, waiting)


def _forbidden_by_user(head: Snapshot, page: Page) -> Forbidden:
    """Return what the user's statements on the page forbid, or else the quotes behind them."""
    own = [statement for statement in page.statements if is_users(statement)]
    stated = "\n".join(plain(statement.text) for statement in own)
    found = forbidden_in(stated, page.commands, page.applies_to)
    if not (found.commands or found.paths):
        quotes = [quote for statement in own for quote in cited_quotes(head, page, statement)]
        said = "\n".join(quote.text for quote in quotes if quote.speaker == "user")
        found = forbidden_in(said, page.commands, page.applies_to)
    return Forbidden(found.commands[:MOST_TRIGGERS], sound_scope(found.paths))


def _propose(
    ws: Workspace, head: Snapshot, page: Page, triggers: Mapping[str, list[str]]
) -> Outcome:
    """Park the offer, in place of any earlier one for the page. Needs the lock."""
    meta: dict[str, object] = {**triggers, "guard": True}
    if not page.is_trusted:
        meta["accepted"] = clock.today()
    data = set_meta(head.read(page.path) or b"", meta)
    subject = _subject(head.with_edits({page.path: data}).page(page.path))
    change = Change(
        OP, f"{subject}\n\n{page.summary or page.title}", head.commit, {page.path: data}
    )
    item = Item(subject, (page.path,), _key(page.path))
    offer = publish(ws, replace(change, approval="only a person turns a guard on", items=(item,)))
    for waiting in proposals.list_proposals(ws.store):
        is_earlier = waiting.change.op == OP and waiting.id != offer.proposal
        if is_earlier and page.path in waiting.change.edits:
            proposals.drop(ws.store, waiting)
    return offer


def _subject(page: Page) -> str:
    """Return the offer in one line, such as "Guard against `git push origin` (said 2 times)"."""
    stopped = [f"`{command}`" for command in page.commands]
    if files := page.applies_to or (() if stopped else page.refs):
        stopped.append(f"edits to {', '.join(files)}")
    subject = f"Guard against {' and '.join(stopped)}"
    if repeats := times_repeated(page):
        subject += f" (said {repeats + 1} times)"
    return subject

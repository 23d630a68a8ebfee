"""Corrects a contradicted page with the names that the code's own commits show, with no model."""

from collections.abc import Sequence
from functools import partial

from kbgit.code.names.removals import GoneName
from kbgit.features.freshness.states import PageReport
from kbgit.features.freshness.verify import verify
from kbgit.vault.outcome import Outcome
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import is_page, parse_page
from kbgit.wiki.quoted_names import current_sections, quoted_names, respelled, respelled_code
from kbgit.wiki.writing import set_body, set_meta


def can_use_new_names(ws: Workspace, report: PageReport) -> bool:
    """Return True if each gone name has a new one, and the page would then quote none of them."""
    data = ws.head().read(report.path)
    has_new_names = report.names and all(gone.replacement for gone in report.names)
    if not (data and is_page(report.path) and has_new_names):
        return False
    corrected = parse_page(report.path, with_new_names(data, report.names))
    left = {name.text for name in quoted_names(corrected)}
    return left.isdisjoint(gone.name for gone in report.names)


def use_new_names(ws: Workspace, report: PageReport, dry_run: bool = False) -> Outcome:
    """Put the new names in the page, and record that it holds with them."""
    correct = partial(with_new_names, names=report.names)
    return verify(ws, [report.path], dry_run, drop_gone=True, correct=correct)


def with_new_names(data: bytes, names: Sequence[GoneName]) -> bytes:
    """Return the page with new names in the code that it quotes, and in its `commands`."""
    for gone in names:
        page, old, new = parse_page("", data), gone.name, gone.replacement
        body = page.body
        for text in current_sections(page):
            body = body.replace(text, respelled(text, old, new), 1)
        updates: dict[str, object] = {
            key: respelled(page.value(key), old, new) for key in ("title", "summary")
        }
        updates["commands"] = [respelled_code(command, old, new) for command in page.commands]
        data = set_meta(set_body(data, body), updates)
    return data

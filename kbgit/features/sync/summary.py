"""Says in plain text what the pages say after some changes, for a pull request's reviewer."""

import re
from collections.abc import Collection, Iterator

from kbgit.base.wrapper import one_line
from kbgit.privacy.snapshots import screened_snapshot
from kbgit.vault.merging.incoming import changed_rules
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange, counted, page_changes, summarize
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, is_page
from kbgit.wiki.snapshot import Snapshot

_VERBS = {ADDED: "New", CHANGED: "Changed", REMOVED: "Removed"}
# The properties that decide whether, and when, an agent is given a page.
_PROPERTIES = ("pinned", "guard", "disputed", "commands", "applies_to", "errors")
_MOST_PAGES = 50
_MOST_LINES = 12
_ENTRY = re.compile(r"^ +(\S.* \((wiki/.*\.md)\))$((?:\n +\| .*)*)", re.MULTILINE)


def describe_changes(before: Snapshot, after: Snapshot) -> tuple[str, str]:
    """Return a title and a body. The pages' words are indented, so markdown shows them as text."""
    paths = before.changed_paths(after)
    before, after = screened_snapshot(before), screened_snapshot(after)
    pages = page_changes(before, after, paths)
    blocks = [_entry(change, before, after) for change in pages[:_MOST_PAGES]]
    if len(pages) > _MOST_PAGES:
        blocks.append(f"And {counted(len(pages) - _MOST_PAGES, 'more page')}.")
    if others := changed_rules(before, after, [path for path in paths if not is_page(path)]):
        names = "\n".join(f"    {one_line(path)}" for path in others)
        blocks.append(f"These files instruct agents or tools, and change too:\n\n{names}")
    if sources := sum(path.startswith(UNTRUSTED_FOLDERS) for path in paths):
        blocks.append(f"The evidence is in {counted(sources, 'source file')}.")
    title = f"Memory: {summarize(pages) or 'no page changed'}"
    return title, "\n\n".join(["What the pages now say:", *blocks])


def lines_about(message: str, paths: Collection[str]) -> Iterator[str]:
    """Yield the lines that a summary in a commit's message has about these pages."""
    for heading, path, rows in _ENTRY.findall(message):
        if path in paths:
            yield heading
            yield from (row.strip() for row in rows.strip().splitlines())


def _entry(change: PageChange, before: Snapshot, after: Snapshot) -> str:
    old, new = before.page(change.path), after.page(change.path)
    title = old.title if change.kind == REMOVED else new.title
    was, now = _lines(old), _lines(new)
    rows = [f"now: {line}" for line in now if line not in was]
    rows += [f"was: {line}" for line in was if line not in now]
    if len(rows) > _MOST_LINES:
        rows[_MOST_LINES:] = [f"and {counted(len(rows) - _MOST_LINES, 'more line')}"]
    heading = one_line(f"{_VERBS[change.kind]} {change.type}: {title}", 400)
    return "\n".join([f"    {heading} ({change.path})", *(f"    | {row}" for row in rows)])


def _lines(page: Page) -> list[str]:
    """Return the page's statements without their citations, and the properties that matter."""
    texts = [strip_citations(statement.text) for statement in page.statements]
    lines = [line.strip().removeprefix("- ") for text in texts for line in text.splitlines()]
    lines += [f"{key}: {', '.join(page.values(key))}" for key in _PROPERTIES if page.values(key)]
    if not page.is_current:
        lines.append(f"status: {page.status}")
    return [line for line in lines if line]

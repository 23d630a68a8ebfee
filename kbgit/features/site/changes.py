"""Commits and proposals, with their differences by word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from kbgit.features.site.pack_pages import Shelf
from kbgit.features.site.screen import Screen
from kbgit.features.site.timeline import Step, Timeline
from kbgit.store.history import FileChange
from kbgit.store.proposals import Proposal, list_proposals
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange, counted, summarize
from kbgit.wiki.compare import compare
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.ledger import CONSUMED, LEDGER
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, is_page
from kbgit.wiki.snapshot import memory_snapshot

# Every version of every page would make the site many times the size of the vault.
DIFFS_A_COMMIT = 40
DIFFS_IN_ALL = 5_000
_LONGEST_SPAN = 20_000
_LISTED_FILES = 40

# Commands whose subjects never quote a source. Any other's is rewritten, a future one's too.
_OWN_WORDS = frozenset(
    "init commit merge remember verify refresh lint mv rm flag pack pull reorganize dream".split()
)
_PLAIN_SUBJECTS = {
    "capture": "Capture a session",
    "compile": "Compile a source",
    "ingest": "Ingest a source",
    "review": "Review a proposal",
    "rollback": "Roll back",
}
_VERBS = {ADDED: "Add", CHANGED: "Update", REMOVED: "Remove"}

Record = dict[str, Any]


def commit(timeline: Timeline, step: Step) -> Record:
    revision, screen = step.revision, step.shelf.screen
    shown = [(node, file) for node, file in step.changes if node in timeline.numbers]
    pages = [(_kind(file), node.page) for node, file in shown if is_page(file.path)]
    paths = [file.path for file in revision.files]
    is_open = len(shown) == len(step.changes) and _may_quote(
        screen, revision.op, [*paths, *revision.sources]
    )
    found = {
        "id": revision.id[:7],
        "date": revision.date,
        "op": screen.text(revision.op),
        "author": screen.text(revision.author),
        "subject": screen.text(revision.subject) if is_open else _describe(revision.op, pages),
        "summary": _summary(pages),
        "model": screen.text(revision.model),
        "cost": revision.cost,
        "personal": bool(step.shelf.prefix),
        "changes": [[timeline.numbers[node], _kind(file)] for node, file in shown],
        **_other_files(screen, paths),
    }
    return {key: value for key, value in found.items() if value}


def diffs(timeline: Timeline) -> list[list[Record]]:
    """For each step, those of its first changes. The oldest steps may have none."""
    found, left = [], DIFFS_IN_ALL
    for step in reversed(timeline.steps):
        files = [file for node, file in step.changes if node in timeline.numbers]
        files = files[: min(left, DIFFS_A_COMMIT)]
        left -= len(files)
        found.append([_commit_diff(step.shelf, file) for file in files])
    return found[::-1]


def proposals(timeline: Timeline, shelf: Shelf) -> Iterator[Record]:
    return (_proposal(timeline, shelf, waiting) for waiting in list_proposals(shelf.store))


def _proposal(timeline: Timeline, shelf: Shelf, proposal: Proposal) -> Record:
    change, base = proposal.change, shelf.store.snapshot(proposal.change.base)
    screen = shelf.screen.knowing(change.edits)
    pages, listed = [], []
    for path in filter(is_page, sorted(change.edits)):
        old, new = (
            None if data is None else screen.page(path, data)
            for data in (base.read(path), change.edits[path])
        )
        if page := new or old:
            kind = ADDED if not old else CHANGED if new else REMOVED
            pages.append((kind, page))
            listed.append(
                {
                    "page": timeline.find(shelf, path, ""),
                    "title": page.title,
                    "type": page.type,
                    "kind": kind,
                    "hunks": _hunks(old, new),
                }
            )
    is_open = _may_quote(screen, change.op, [*change.edits, *change.sources])
    subject = change.reason.partition("\n")[0]
    return {
        "id": proposal.id,
        "time": proposal.time,
        "op": screen.text(change.op),
        "subject": screen.text(subject) if is_open else _describe(change.op, pages),
        "summary": _summary(pages),
        "approval": screen.text(change.approval),
        "reasons": [screen.text(item.reason) for item in change.items if is_open],
        "pages": listed,
        **_other_files(screen, change.edits),
    }


def _may_quote(screen: Screen, op: str, paths: Iterable[str]) -> bool:
    """Whether the message of a change to `paths` can be shown as it was written."""
    from_a_source = any(path.startswith((*UNTRUSTED_FOLDERS, CONSUMED)) for path in paths)
    return screen.sources or (op in _OWN_WORDS and not from_a_source)


def _describe(op: str, pages: Sequence[tuple[str, Page]]) -> str:
    """A subject made of page titles alone."""
    if not pages:
        return _PLAIN_SUBJECTS.get(op, "Update the vault")
    kind, page = min(pages, key=lambda pair: pair[0] != ADDED)
    more = f" and {counted(len(pages) - 1, 'more page')}" if len(pages) > 1 else ""
    return f"{_VERBS[kind]} “{page.title[:120]}”{more}"


def _summary(pages: Iterable[tuple[str, Page]]) -> str:
    return summarize(PageChange(page.path, kind, page.type or "page") for kind, page in pages)


def _other_files(screen: Screen, paths: Iterable[str]) -> Record:
    others = [p for p in sorted(paths) if not p.startswith(LEDGER) and not screen.shows(p)]
    named = [path for path in others if not screen.withholds(path)]
    return {
        "files": list(map(screen.text, named[:_LISTED_FILES])),
        "moreFiles": max(len(named) - _LISTED_FILES, 0),
        "withheld": len(others) - len(named),
    }


def _kind(file: FileChange) -> str:
    return ADDED if not file.old_blob else CHANGED if file.blob else REMOVED


def _commit_diff(shelf: Shelf, file: FileChange) -> Record:
    old = shelf.page(file.old_path, file.old_blob) if file.old_blob else None
    new = shelf.page(file.path, file.blob) if file.blob else None
    was = shelf.screen.text(file.old_path) if file.old_path != file.path else ""
    if bool(old) != bool(new):
        # A whole page reads better without its properties, and its heading gives title and type.
        old, new = (
            page and replace(page, text=page.body.strip() or page.title) for page in (old, new)
        )
    return {"hunks": _hunks(old, new), "was": was}


def _hunks(old: Page | None, new: Page | None) -> list[list[tuple[str, str]]]:
    before, after = (
        memory_snapshot({"page.md": strip_citations(page.text).encode()} if page else {})
        for page in (old, new)
    )
    return [
        [(span.kind, _shortened(span.text)) for span in hunk]
        for difference in compare(before, after)
        for hunk in difference.hunks
    ]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SPAN else text[:_LONGEST_SPAN] + " …"

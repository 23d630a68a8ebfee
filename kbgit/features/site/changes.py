"""Commits, and the differences that they made to pages, word by word."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kbgit.features.site.masking import Masker
from kbgit.features.site.records import Record, without_empty_values
from kbgit.features.site.timeline import Node, Step, Timeline
from kbgit.features.site.vault_reader import VaultReader
from kbgit.store.history import FileChange
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange, counted, summarize
from kbgit.wiki.compare import compare
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.ledger import CONSUMED, LEDGER
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, is_page
from kbgit.wiki.snapshot import Snapshot, memory_snapshot

# Comparing every version of every page would be slow in an old vault. Added and removed pages
# need no comparing, so they do not count.
MOST_EDITS = 5_000
_LONGEST_SPAN = 20_000
_LISTED_FILES = 40

# Commands whose subjects never quote a source. Any other's is rewritten, a future one's too.
_OPS_THAT_QUOTE_NO_SOURCE = frozenset(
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

# A run of changed lines, as pairs of a kind ("+", "-" or "=") and its text.
Hunk = list[tuple[str, str]]


class ChangedPage(NamedTuple):
    kind: str  # ADDED, CHANGED or REMOVED
    page: Page


def commit_record(timeline: Timeline, step: Step) -> Record:
    """Return what the site lists of a commit. Its differences are loaded separately."""
    revision, masker = step.revision, step.vault.masker
    shown = _shown_changes(timeline, step)
    pages = [ChangedPage(_kind(file), node.page) for node, file in shown if is_page(file.path)]
    paths = [file.path for file in revision.files]
    hides_a_page = len(shown) < len(step.changes)
    if hides_a_page or not may_show_message(masker, revision.op, [*paths, *revision.sources]):
        subject = subject_from_titles(revision.op, pages)
    else:
        subject = masker.text(revision.subject)
    return without_empty_values(
        {
            "id": revision.id,
            "date": revision.date,
            "op": masker.text(revision.op),
            "author": masker.text(revision.author),
            "subject": subject,
            "summary": summary_of(pages),
            "model": masker.text(revision.model),
            "cost": revision.cost,
            "personal": bool(step.vault.prefix),
            "changes": [[timeline.numbers[node], _kind(file)] for node, file in shown],
            **other_files(masker, paths),
        }
    )


def commit_diffs(timeline: Timeline) -> Iterator[list[Record]]:
    """Yield for each step a diff for each page that it changed. The oldest edits get empty ones."""
    files = [[file for _, file in _shown_changes(timeline, step)] for step in timeline.steps]
    edits_left = sum(_kind(file) == CHANGED for changed in files for file in changed)
    for step, changed in zip(timeline.steps, files, strict=True):
        diffs: list[Record] = []
        for file in changed:
            is_edit = _kind(file) == CHANGED
            if is_edit and edits_left > MOST_EDITS:
                edits_left -= 1
                diffs.append({})
            else:
                diffs.append(_file_diff(step.vault, file))
        yield diffs


def may_show_message(masker: Masker, op: str, paths: Iterable[str]) -> bool:
    """Return True if the message of a change to `paths` can be shown as it was written."""
    from_a_source = any(path.startswith((*UNTRUSTED_FOLDERS, CONSUMED)) for path in paths)
    return masker.shows_sources or (op in _OPS_THAT_QUOTE_NO_SOURCE and not from_a_source)


def subject_from_titles(op: str, pages: Sequence[ChangedPage]) -> str:
    """Return a subject that quotes only a page's title, for a message that cannot be shown."""
    if not pages:
        return _PLAIN_SUBJECTS.get(op, "Update the vault")
    added = [changed for changed in pages if changed.kind == ADDED]
    first = (added or pages)[0]
    subject = f"{_VERBS[first.kind]} “{first.page.title[:120]}”"
    if len(pages) > 1:
        subject += f" and {counted(len(pages) - 1, 'more page')}"
    return subject


def summary_of(pages: Iterable[ChangedPage]) -> str:
    """Return a count of the changes, such as "+2 decisions, ~1 pattern"."""
    return summarize(PageChange(page.path, kind, page.type or "page") for kind, page in pages)


def other_files(masker: Masker, paths: Iterable[str]) -> Record:
    """Return the names of those `paths` that have no page in the site, and how many are hidden."""
    others = [p for p in sorted(paths) if not p.startswith(LEDGER) and not masker.shows(p)]
    named = [path for path in others if not masker.withholds(path)]
    return {
        "files": [masker.text(path) for path in named[:_LISTED_FILES]],
        "moreFiles": max(len(named) - _LISTED_FILES, 0),
        "withheld": len(others) - len(named),
    }


def kind_of_change(existed: bool, exists: bool) -> str:
    if not existed:
        return ADDED
    return CHANGED if exists else REMOVED


def hunks_between(old: Page | None, new: Page | None) -> list[Hunk]:
    """Return the differences between two versions of a page, either of which may be missing."""
    before, after = _alone_in_a_snapshot(old), _alone_in_a_snapshot(new)
    return [
        [(span.kind, _shortened(span.text)) for span in hunk]
        for difference in compare(before, after)
        for hunk in difference.hunks
    ]


def _alone_in_a_snapshot(page: Page | None) -> Snapshot:
    return memory_snapshot({"page.md": strip_citations(page.text).encode()} if page else {})


def _shown_changes(timeline: Timeline, step: Step) -> list[tuple[Node, FileChange]]:
    return [(node, file) for node, file in step.changes if node in timeline.numbers]


def _kind(file: FileChange) -> str:
    return kind_of_change(bool(file.old_blob), bool(file.blob))


def _file_diff(vault: VaultReader, file: FileChange) -> Record:
    old = vault.page(file.old_path, file.old_blob) if file.old_blob else None
    new = vault.page(file.path, file.blob) if file.blob else None
    if old is None or new is None:
        # A whole page reads better without its properties, and its heading gives title and type.
        sides = ((REMOVED, old), (ADDED, new))
        return {"hunks": [[(kind, _whole_text(page))] for kind, page in sides if page]}
    diff: Record = {"hunks": hunks_between(old, new)}
    if file.old_path != file.path:
        diff["was"] = vault.masker.text(file.old_path)
    return diff


def _whole_text(page: Page) -> str:
    return _shortened(strip_citations(page.body).strip() or page.title)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SPAN else text[:_LONGEST_SPAN] + " …"

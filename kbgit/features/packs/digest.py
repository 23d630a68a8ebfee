"""One project's week: its decisions and new patterns, and what its notes left open."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbgit.features.packs.entries import Entry, select
from kbgit.features.packs.scope import Scope
from kbgit.store.history import walk
from kbgit.store.repository import Store
from kbgit.wiki.bug_reports import fixes
from kbgit.wiki.change import ADDED
from kbgit.wiki.note import Note, NoteItem
from kbgit.wiki.page import WIKI
from kbgit.wiki.snapshot import Snapshot

_TYPES = {"bug-opened": "bug", "action": "action"}


def week(
    project: str, store: Store, snapshot: Snapshot, notes: Iterable[Note], since: str
) -> Iterator[Entry]:
    """Yield the week's entries. `notes` are its sessions, oldest first."""
    pages = [page for page in snapshot.pages() if (page.created or page.updated) >= since]
    if undated := [page for page in snapshot.pages() if not page.updated]:
        added = _added_since(store, snapshot.commit, since)
        pages += [page for page in undated if page.path in added]
    for entry in (*select(pages, Scope("digest")), *reversed(_left_open(notes))):
        yield replace(entry, path=f"{project}/{entry.path}", project=project)


def _added_since(store: Store, commit: str, since: str) -> set[str]:
    """Return the pages that were first committed on the day `since` or later."""
    added: set[str] = set()
    order = ("--no-merges", "--topo-order", "--reverse", "--diff-filter=AR")
    for revision in walk(store, *order, commit, "--", WIKI):
        for file in revision.files:
            is_new = file.kind == ADDED and revision.date >= since
            if is_new or file.old_path in added:
                added.add(file.path)
    return added


def _left_open(notes: Iterable[Note]) -> list[Entry]:
    """Return the notes' action items, and the bugs that no later note fixed."""
    found: list[Entry] = []
    for note in notes:
        for number, item in enumerate(note.items):
            if item.kind in _TYPES:
                place = f"{note.path}#{number}"
                found.append(Entry(place, "", _TYPES[item.kind], item.text, item.text))
            elif item.kind == "bug-fixed":
                found = [entry for entry in found if not _is_fixed_by(entry, item)]
    return found


def _is_fixed_by(entry: Entry, fix: NoteItem) -> bool:
    return entry.type == "bug" and fixes(fix.text, entry.text)

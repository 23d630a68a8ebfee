"""Session notes whose items are worded apart from their quotes, as a model writes them."""

from kbgit.wiki.note import Note, NoteItem, render_note
from tests.support.vaults import commit_files


def add_session(ws, name, *items, ended="2026-03-01T12:00:00Z", session=""):
    """Commit a note. Each item is (kind, text, evidence...), as a model would write it."""
    evidence = {quote.id: quote for _, _, *quotes in items for quote in quotes}
    rows = [NoteItem(kind, text, tuple(q.id for q in quotes)) for kind, text, *quotes in items]
    meta = {"created": ended, "session": session or name}
    note = Note(name, items=tuple(rows), evidence=tuple(evidence.values()), meta=meta)
    path = f"sessions/{ended[:10]}/{name}.md"
    commit_files(ws, {path: render_note(note)}, op="capture")
    return path

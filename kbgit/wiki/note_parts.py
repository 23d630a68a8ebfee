"""Divides a session's note: what was learned goes on the branch, and the rest stays local."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kbgit.wiki.evidence import Evidence
from kbgit.wiki.names import slug
from kbgit.wiki.note import HEADINGS, Note, NoteItem

SESSIONS = "sessions/"
# These say what a person has left to do or wants for themselves. The project learns nothing.
LOCAL_KINDS = ("action", "preference")
# The property that lists the action items which a session finished.
CLOSED = "closed"
UNTITLED = "Session"
_TITLE_CHARS = 70
_NAME_WORDS = 5
# A longer name is no label like `feature/queue`: tools make it from a prompt or a ticket.
_BRANCH_WORDS = 3
# The day and time, some words, and a digest of the turns. Older notes have six digits of it.
_PATH = re.compile(r"(sessions/[\d-]{10}/\d{6})-.*-([0-9a-f]{6})([0-9a-f]{2})?\.md")


def split_note(note: Note) -> tuple[Note, Note]:
    """Return the part of `note` that is committed, and the part that stays on the machine."""
    learned = tuple(item for item in note.items if item.kind not in LOCAL_KINDS)
    personal = tuple(item for item in note.items if item.kind in LOCAL_KINDS)
    meta = {key: value for key, value in note.meta.items() if key != CLOSED}
    if len(slug(str(meta.get("code_branch", ""))).split("-")) > _BRANCH_WORDS:
        del meta["code_branch"]
    shared = Note(
        title=title_from(learned),
        items=learned,
        evidence=_cited_by(learned, note),
        meta=meta,
        path=note.path,
    )
    local = replace(note, items=personal, evidence=_cited_by(personal, note))
    return shared, local


def _cited_by(items: Sequence[NoteItem], note: Note) -> tuple[Evidence, ...]:
    cited = {found for item in items for found in item.evidence}
    return tuple(quote for quote in note.evidence if quote.id in cited)


def join_note(shared: Note, local: Note) -> Note:
    """Return the whole note that `split_note` divided."""
    return replace(
        local,
        items=tuple(dict.fromkeys((*shared.items, *local.items))),
        evidence=tuple({quote.id: quote for quote in (*shared.evidence, *local.evidence)}.values()),
        files=tuple(dict.fromkeys((*shared.files, *local.files))),
        meta={**local.meta, **shared.meta},
    )


def title_from(items: Sequence[NoteItem]) -> str:
    """Return the start of the weightiest item: a decision before a rule, a rule before a fact."""
    if not items:
        return UNTITLED
    kinds = list(HEADINGS)
    text = " ".join(min(items, key=lambda item: kinds.index(item.kind)).text.split())
    if len(text) <= _TITLE_CHARS:
        return text.rstrip(".:") or UNTITLED
    return text[:_TITLE_CHARS].rsplit(" ", 1)[0] + "…"


def session_path(start: str, title: str, digest: str) -> str:
    """Return a note's path. `start` is its folder and time, as in `sessions/2026-03-01/100000`."""
    words = "-".join(slug(title).split("-")[:_NAME_WORDS])
    return f"{start}-{words}-{digest}.md"


def retitled_path(path: str, title: str) -> str:
    """Return the path that the note at `path` has under another title."""
    found = _PATH.fullmatch(path)
    if not found:
        return path
    return session_path(found[1], title, found[2] + (found[3] or "00"))


def note_key(path: str) -> str:
    """Return what identifies a session's note whatever its title. Any other path is its own key."""
    found = _PATH.fullmatch(path)
    return f"{found[1]}-{found[2]}" if found else path


def has_old_name(path: str) -> bool:
    """Return whether the note was named after its first prompt, as kb used to do."""
    found = _PATH.fullmatch(path)
    return bool(found and not found[3])

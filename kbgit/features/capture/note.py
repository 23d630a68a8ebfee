"""Makes the session note for one batch, and keeps it exactly once."""

import hashlib
import time
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from kbgit.base.git import git_text
from kbgit.base.repositories import REPOSITORY
from kbgit.base.wrapper import one_line
from kbgit.features.capture import dialogue
from kbgit.features.capture.batches import Batch, Session, edited_files
from kbgit.features.capture.positions import Positions
from kbgit.features.compile.editing.scoping import FOLDER
from kbgit.privacy.redact import redact
from kbgit.vault.caches.refresh import refresh_caches
from kbgit.vault.local_notes import local_page, local_paths, remove_local_note, save_local_note
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.repositories import present_mark
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change
from kbgit.wiki.folders import part_holding
from kbgit.wiki.note import Note, render_note
from kbgit.wiki.note_parts import (
    SESSIONS,
    UNTITLED,
    note_key,
    retitled_path,
    session_path,
    split_note,
)
from kbgit.wiki.snapshot import Snapshot, hash_blob

_LIVE_SECONDS = 3600
_MOST_FILES = 200


@dataclass(frozen=True)
class DividedNote:
    """A note's two parts as they are stored."""

    path: str
    title: str  # from the items alone, so it is safe in a commit's subject
    shared: bytes  # empty if the session taught nothing
    local: bytes
    made_by: str


def note_path(batch: Batch) -> str:
    """Return the batch's path until it has items, the same whichever back end captures it."""
    started = min(_times(batch), default=datetime.now()).astimezone()
    digest = hashlib.sha256("".join(batch.keys).encode()).hexdigest()[:8]
    return session_path(f"{SESSIONS}{started:%Y-%m-%d/%H%M%S}", UNTITLED, digest)


def is_captured(ws: Workspace, batch: Batch) -> bool:
    """Return whether the batch has a note already, on the branch or on this machine."""
    path = note_path(batch)
    day = path.split("/")[1]
    known = [*ws.head().page_paths(f"{SESSIONS}{day}/"), *local_paths(ws.places, day)]
    return note_key(path) in map(note_key, known)


def is_live(session: Session) -> bool:
    """Return True if the session is so recent that its worktree still shows what it did."""
    return time.time() - session.transcript.path.stat().st_mtime < _LIVE_SECONDS


def with_details(ws: Workspace, note: Note, session: Session, batch: Batch, made_by: str) -> Note:
    """Return `note` with what code, not a model, knows about the session."""
    created = clock.now()
    if times := _times(batch):
        created = f"{max(times):%Y-%m-%dT%H:%M:%SZ}"
    branch, commit = _code_version(session, batch, created)
    details = {
        "created": created,
        "agent": session.transcript.format.agent,
        "session": session.transcript.header.session,
        "code_branch": branch,
        "code_commit": commit,
        REPOSITORY: "".join(present_mark(ws.places, session.checkout)),
        FOLDER: _part_started_in(session),
        "made_by": made_by,
    }
    meta = {key: _safe(value) for key, value in details.items() if value}
    files = tuple(_safe(path) for path in edited_files(session, batch)[:_MOST_FILES])
    return replace(note, files=files, meta={**meta, **note.meta}, path=note_path(batch))


def masked_note(note: Note) -> bytes:
    """Render `note` with secrets masked, since lines joined into one can form a new secret."""
    items = tuple(replace(item, text=redact(item.text)) for item in note.items)
    return redact(render_note(replace(note, items=items)).decode()).encode()


def divide(note: Note) -> DividedNote:
    """Return the two parts of `note`, named after its items."""
    # The title is cut short and the name loses its punctuation, so a secret must go first.
    items = tuple(replace(item, text=redact(item.text)) for item in note.items)
    shared, local = split_note(replace(note, items=items))
    return DividedNote(
        path=retitled_path(note.path, shared.title),
        title=shared.title,
        shared=masked_note(shared) if shared.items else b"",
        local=masked_note(local),
        made_by=note.meta["made_by"],
    )


def keep_note(
    ws: Workspace, note: DividedNote, said: dialogue.Dialogue, cost: float, dry_run: bool
) -> Outcome:
    """Save the local part, commit the other if there is one, and leave `said` as a draft.

    The caller holds the capture lock, and calls `finish_drafts` next.
    """
    subject = f"Capture: {one_line(note.title, 60)}"

    def plan(head: Snapshot) -> Change:
        edits = {} if note.path in head else {note.path: note.shared}
        return Change("capture", subject, head.commit, edits, (note.path,), note.made_by, cost)

    if not dry_run:
        blob = hash_blob(note.shared) if note.shared else ""
        dialogue.save_draft(ws.places, replace(said, note=note.path, blob=blob))
        save_local_note(ws.places, note.path, note.local)
    if note.shared:
        return write(ws, plan, dry_run)
    if not dry_run:
        refresh_caches(ws, [note.path])  # for the daily note
    return Outcome("capture", cost=cost, dry_run=dry_run)


def finish_drafts(ws: Workspace, positions: Positions) -> None:
    """Count a draft's turns as captured if its note was kept, and forget it if not."""
    for draft in dialogue.drafts(ws.places):
        if draft.blob:
            is_kept = bool(ws.head().blob_id(draft.note))
        else:
            is_kept = local_page(ws.places, draft.note) is not None
        if is_kept:
            positions.mark_seen(draft.keys)
            _remove_former_names(ws, draft.note)
            dialogue.keep_draft(ws.places, draft.note)
        else:
            remove_local_note(ws.places, draft.note)
            dialogue.discard_draft(ws.places, draft.note)


def _remove_former_names(ws: Workspace, path: str) -> None:
    """Drop what was kept for the same turns before a second reading gave them a name."""
    for other in local_paths(ws.places, path.split("/")[1]):
        if other != path and note_key(other) == note_key(path):
            dialogue.remove_dialogue(ws.places, other)
            remove_local_note(ws.places, other)


def _code_version(session: Session, batch: Batch, ended: str) -> tuple[str, str]:
    """Return the branch and the commit that the batch worked on. Each is "" if unknown."""
    branch = session.transcript.header.branch
    for turn in batch.turns.values():
        branch = turn.branch or branch
    if not session.checkout:
        return branch, ""
    root = session.checkout.root
    branch = branch or git_text(root, "symbolic-ref", "-q", "--short", "HEAD", check=False)
    if is_live(session):
        return branch, _newest_commit(root, "HEAD")
    before = ("--first-parent", f"--before={ended}")
    on_branch = _newest_commit(root, *before, f"refs/heads/{branch}")
    # HEAD stands in for a branch that has been deleted.
    return branch, on_branch or _newest_commit(root, *before, "HEAD")


def _part_started_in(session: Session) -> str:
    """Return the service or package in which the person started the session, or "".

    Where the agent goes afterwards says nothing about what the person meant.
    """
    root, folder = Path(session.root), Path(session.cwd).resolve()
    if not folder.is_relative_to(root):
        return ""
    return part_holding(root, folder.relative_to(root).as_posix())


def _newest_commit(root: str, *options: str) -> str:
    return git_text(root, "rev-list", "-1", *options, "--", check=False)


def _times(batch: Batch) -> list[datetime]:
    moments = (clock.parse_time(turn.time) for turn in batch.turns.values())
    return [moment for moment in moments if moment and 1970 < moment.year < 9000]


def _safe(text: str) -> str:
    return one_line(redact(text.encode("utf-8", "replace").decode()), 300).replace("`", "'")

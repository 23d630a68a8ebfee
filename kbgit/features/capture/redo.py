"""Writes offline notes again with a model, from the dialogue that this machine kept."""

from collections.abc import Sequence
from dataclasses import replace

from kbgit.features.capture import dialogue
from kbgit.features.capture.note import divide, finish_drafts, keep_note, masked_note
from kbgit.features.capture.positions import open_positions
from kbgit.features.compile.extraction.extract import extract_note
from kbgit.features.compile.refusal_log import record_refusals
from kbgit.features.compile.refusals import Refusal
from kbgit.features.freshness.touched import copy_touched
from kbgit.vault.local_notes import local_page, local_paths, save_local_note, whole_note
from kbgit.vault.models import Model, model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.preferences import keep_preference
from kbgit.vault.publish import begin, write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.note import Note, read_note
from kbgit.wiki.note_parts import split_note
from kbgit.wiki.preferences import stated_preferences
from kbgit.wiki.snapshot import Snapshot


def uncommitted_offline_notes(ws: Workspace, snapshot: Snapshot) -> dict[str, str]:
    """Return the notes in which no model has looked and the rules found nothing, with dates."""
    pages = (local_page(ws.places, path) for path in local_paths(ws.places) if path not in snapshot)
    return {
        page.path: page.created for page in pages if page and page.value("made_by") == "offline"
    }


def recapture(ws: Workspace, note_paths: Sequence[str]) -> list[Outcome]:
    """Upgrade those of the notes that can be. A pinned or hand-edited one is left as it is.

    A note that is committed for the first time gets a new path, which its outcome has.
    """
    model = model_for(ws)
    if not model:
        return []
    outcomes = (_recapture(ws, path, model) for path in note_paths)
    return [outcome for outcome in outcomes if outcome]


def _recapture(ws: Workspace, path: str, model: Model) -> Outcome | None:
    said, base = dialogue.dialogue_of(ws.places, path), begin(ws)
    # Pinning is an edit too, and so is an earlier upgrade.
    if not said or base.blob_id(path) != said.blob:
        return None
    old = whole_note(ws.places, base, path)
    if old.meta.get("made_by") != "offline":
        return None
    spent = model.cost
    refused: list[Refusal] = []
    new = extract_note(said.passages, model.ask, refused=refused)
    record_refusals(ws.places, path, "capture", refused)
    for preference in stated_preferences(new):
        keep_preference(ws, preference)
    meta = {**old.meta, "made_by": model.name, **new.meta}
    new = replace(new, files=old.files, meta=meta, path=path)
    if said.blob:
        return _replace_committed(ws, read_note(base.page(path)), new, said, model.cost - spent)
    return _replace_local(ws, new, said, model.cost - spent)


def _replace_local(ws: Workspace, new: Note, said: dialogue.Dialogue, cost: float) -> Outcome:
    divided = divide(new)
    with open_positions(ws.places) as positions:
        if dialogue.dialogue_of(ws.places, said.note) is None:  # Another process got there first.
            return Outcome("capture", cost=cost)
        copy_touched(ws.places, said.note, divided.path)
        outcome = keep_note(ws, divided, said, cost, dry_run=False)
        finish_drafts(ws, positions)
    return outcome


def _replace_committed(
    ws: Workspace, old: Note, new: Note, said: dialogue.Dialogue, cost: float
) -> Outcome:
    path, made_by = new.path, new.meta["made_by"]
    shared, local = split_note(new)
    # Pages cite the old quotes, so those stay.
    old_shared, _ = split_note(old)
    evidence = {quote.id: quote for quote in (*old_shared.evidence, *shared.evidence)}
    title = shared.title if shared.items else old_shared.title
    data = masked_note(replace(shared, title=title, evidence=(*evidence.values(),)))

    def plan(head: Snapshot) -> Change:
        edits = {}
        if head.blob_id(path) == said.blob:
            save_local_note(ws.places, path, masked_note(local))
            edits[path] = data
        subject = f"Capture again: {title}"
        return Change("capture", subject, head.commit, edits, (path,), made_by, cost)

    return write(ws, plan)

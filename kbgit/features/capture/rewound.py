"""Takes back what a session taught, when a rewind undoes turns that were already captured."""

from collections.abc import Collection

from kbgit.features.capture import dialogue
from kbgit.features.capture.batches import Session, turn_key
from kbgit.features.capture.positions import Positions
from kbgit.store.history import walk
from kbgit.vault.local_notes import remove_local_note
from kbgit.vault.merging.reverting import revert
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.page import page_name
from kbgit.wiki.snapshot import Snapshot


def withdraw_rewound(ws: Workspace, session: Session, positions: Positions) -> None:
    """Remove each note that covers an undone turn, and cancel what was compiled from it.

    The note's other turns count as new again, so the capture that follows writes it afresh.
    """
    undone = _captured_and_undone(session, positions)
    if not undone:
        return
    for said in reversed(list(dialogue.dialogues(ws.places))):
        if undone.isdisjoint(said.keys):
            continue
        committed = ws.head().blob_id(said.note)
        if committed != said.blob:
            continue  # A person has edited or removed the note, and has the last word.
        if committed and _withdraw(ws, said.note).proposal:
            continue  # Later work built on it, so a person decides.
        positions.forget(said.keys)
        positions.move(session.transcript.path, 0)
        remove_local_note(ws.places, said.note)
        dialogue.remove_dialogue(ws.places, said.note)
    positions.forget(undone)


def _captured_and_undone(session: Session, positions: Positions) -> set[str]:
    transcript = session.transcript
    keys = (turn_key(turn, transcript) for turn in transcript.undone_turns())
    undone = set(filter(positions.has_seen, keys))
    if undone:  # In Codex, words that are said again have the same key.
        undone -= {turn_key(turn, transcript) for _, turn in transcript.turns()}
    return undone


def _withdraw(ws: Workspace, note: str) -> Outcome:
    def plan(head: Snapshot) -> Change:
        vault, overlaps = head, []
        for revision in walk(ws.store, "--fixed-strings", f"--grep={note}", head.commit):
            if revision.op == "compile" and note in revision.sources:
                before, after = map(ws.store.snapshot, (revision.parents[0], revision.id))
                edits, overlapping = revert(vault, before, after)
                vault = vault.with_edits(_as_never_compiled(vault, edits, revision.sources))
                overlaps += overlapping
        vault = vault.with_edits({note: None, **ledger.requeue(vault, note)})
        reason = f"Withdraw {page_name(note)}, which a rewind undid"
        approval = f"later commits built on it in {', '.join(overlaps)}" if overlaps else ""
        return Change(
            "capture",
            reason,
            head.commit,
            head.edits_to(vault),
            approval=approval,
            tolerates=("dead-link",),
        )

    return write(ws, plan)


def _as_never_compiled(
    vault: Snapshot, reverting: dict[str, bytes | None], sources: Collection[str]
) -> dict[str, bytes | None]:
    """A rollback keeps its change from coming back. Here, what still stands must come back."""
    edits = {path: data for path, data in reverting.items() if not path.startswith(ledger.LEDGER)}
    for source in sources:
        edits |= ledger.requeue(vault, source)
    return edits

"""Lists what kb learns from, and lets the user skip a source or queue it again."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from kbgit.base import inbox
from kbgit.base.errors import NotFound, UsageError
from kbgit.features.capture.batches import has_news, open_session
from kbgit.features.capture.handoff import drop_tail, write_handoffs
from kbgit.features.capture.killed import unreported
from kbgit.features.capture.pause import is_paused
from kbgit.features.capture.positions import open_positions
from kbgit.features.capture.unread import has_unread
from kbgit.vault.local_notes import local_page, local_paths
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.note import NOTE_FOLDERS, read_note
from kbgit.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class SourceState:
    name: str  # a note's path in the vault, or a transcript's on this machine
    kind: str  # transcript, session, file or document
    # queued (to be captured), pending (to be compiled), compiled, skipped, or local (a session
    # that taught nothing)
    state: str
    title: str = ""
    compiled_by: str = ""
    # What only the machine that captured a session has:
    session_title: str = ""
    context: str = ""
    exchanges: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


def pending(ws: Workspace) -> list[SourceState]:
    """The sources that are not yet captured or not yet compiled."""
    head = ws.head()
    queued = [source for source in _transcripts(ws) if source.state == "queued"]
    return [*(_note(head, path) for path in ledger.pending_sources(head)), *_files(ws), *queued]


def list_sources(ws: Workspace) -> list[SourceState]:
    head = ws.head()
    paths = sorted({*head.page_paths(NOTE_FOLDERS), *local_paths(ws.places)})
    notes = (_with_local_part(ws, _note(head, path)) for path in paths)
    return [*notes, *_files(ws), *_transcripts(ws)]


def set_skipped(ws: Workspace, name: str, skipped: bool, dry_run: bool = False) -> Outcome:
    """Leave a source out of capture or compile, or queue it for them again."""
    source = _find(ws, name)
    if source.kind == "file":
        hint = "move it out of raw/, or run `kb compile` to take it in"
        raise UsageError(f"{source.name} has not been read yet", hint)
    if source.state == "local":
        hint = "`kb compile --redo` has a model read it, and `kb forget` erases it"
        raise UsageError(f"{source.name} taught nothing, so it is only on this machine", hint)
    subject = f"{'Skip' if skipped else 'Queue'} {source.name}"
    if source.kind != "transcript":

        def plan(head: Snapshot) -> Change:
            edits = (ledger.skip if skipped else ledger.requeue)(head, source.name)
            return Change("sources", subject, head.commit, edits, (source.name,))

        outcome = write(ws, plan, dry_run)
    else:
        outcome = Outcome("sources", subject, dry_run=dry_run)
        if not dry_run:
            _set_transcript_skipped(ws, source.name, skipped)
    if not dry_run:
        write_handoffs(ws)  # The next session must not be told of one that was left out.
    return outcome


def _set_transcript_skipped(ws: Workspace, transcript: str, skipped: bool) -> None:
    with open_positions(ws.places) as positions:
        positions.set_skipped(Path(transcript), skipped)
    if skipped:
        drop_tail(ws, transcript)
    else:
        inbox.enqueue(ws.places, "", "SessionEnd", transcript, "", str(ws.cwd))


def _note(head: Snapshot, path: str) -> SourceState:
    if path not in head:
        return SourceState(path, "session", "local")
    by = ledger.consumed_by(head, path)
    state = {"": "pending", ledger.SKIPPED: "skipped"}.get(by, "compiled")
    kind = "session" if path.startswith("sessions/") else "document"
    return SourceState(path, kind, state, head.page(path).title, by if state == "compiled" else "")


def _with_local_part(ws: Workspace, source: SourceState) -> SourceState:
    page = local_page(ws.places, source.name)
    if page is None:
        return source
    note = read_note(page)
    return replace(
        source,
        title=source.title or note.title,
        session_title=note.title,
        context=note.context,
        exchanges=note.exchanges,
        actions=tuple(item.text for item in note.items),
    )


def _files(ws: Workspace) -> list[SourceState]:
    """Those in `raw/` that have no note yet."""
    if not any((ws.vault / "raw").glob("[!.]*")):
        return []
    from kbgit.features.ingest.dropped import dropped

    return [SourceState(path, "file", "queued") for path in dropped(ws)]


def _transcripts(ws: Workspace) -> list[SourceState]:
    entries = [] if is_paused(ws.places) else [*inbox.queued(ws.places), *unreported(ws)]
    with open_positions(ws.places, dry_run=True) as positions:
        states = dict.fromkeys(positions.skipped(), "skipped")
        for entry in entries:
            path = Path(entry.transcript).resolve()
            if path in states:
                continue
            if has_unread(ws.places, path) or has_news(ws, path, entry.cwd, positions):
                states[path] = "queued"
    return [SourceState(str(path), "transcript", state) for path, state in states.items()]


def _find(ws: Workspace, name: str) -> SourceState:
    sources, wanted = list_sources(ws), name.casefold()
    as_file = str((ws.cwd / name).resolve())
    exact = [s for s in sources if s.name in (name, as_file) or str(ws.vault / s.name) == as_file]
    found = exact or [source for source in sources if wanted and wanted in _names(source)]
    if len(found) == 1:
        return found[0]
    if found:
        paths = ", ".join(source.name for source in found[:5])
        raise UsageError(f"{name} could be any of {len(found)} sources", f"name one: {paths}")
    if Path(as_file).is_file():
        return SourceState(str(open_session(ws, Path(as_file)).transcript.path), "transcript", "")
    close = get_close_matches(wanted, [Path(source.name).stem for source in sources], 1)
    hint = f"did you mean {close[0]}?" if close else "`kb sources` lists them"
    raise NotFound(f"there is no source named {name}", hint)


def _names(source: SourceState) -> list[str]:
    path = Path(source.name)
    document = source.name.replace("raw/notes/", "raw/", 1)
    names = (path.name, path.stem, source.title, source.session_title, document)
    return [name.casefold() for name in names]

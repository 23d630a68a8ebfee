"""Turns what is new in transcripts into session notes, and commits those that teach."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from kbgit.base import inbox
from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure
from kbgit.features.capture.batches import Batch, Session, batches, edited_files, open_session
from kbgit.features.capture.dialogue import Dialogue
from kbgit.features.capture.handoff import branch_of, open_items, read_tail, write_handoffs
from kbgit.features.capture.killed import queue_unreported, unreported
from kbgit.features.capture.missing import locate
from kbgit.features.capture.note import (
    divide,
    finish_drafts,
    is_captured,
    is_live,
    keep_note,
    with_details,
)
from kbgit.features.capture.open_items import asking_about, with_closed
from kbgit.features.capture.pause import is_paused
from kbgit.features.capture.positions import Positions, open_positions
from kbgit.features.capture.projects import hand_over
from kbgit.features.capture.remedies.remembering import learn_remedies
from kbgit.features.capture.rewound import withdraw_rewound
from kbgit.features.capture.transcripts.agents import NotATranscript
from kbgit.features.capture.unread import discard_unread, has_unread, keep_unread, unread_batches
from kbgit.features.compile.extraction.extract import PROMPT_CHARS, extract_note
from kbgit.features.compile.refusal_log import record_refusals
from kbgit.features.compile.refusals import Refusal
from kbgit.features.freshness.session_code import keep_uncommitted
from kbgit.features.freshness.touched import assign_touched, keep_touched
from kbgit.llm.backends import OFFLINE
from kbgit.llm.errors import NoAnswer, Paused, Unavailable
from kbgit.vault.failures import record_failure
from kbgit.vault.outcome import Outcome
from kbgit.vault.preferences import keep_preference
from kbgit.vault.saved_replies import ReplayingModel
from kbgit.vault.workspace import Workspace
from kbgit.wiki.note import Note
from kbgit.wiki.note_parts import CLOSED
from kbgit.wiki.preferences import stated_preferences

# With no prompt to fit, a note is limited only by memory and by what a person will read.
_OFFLINE_CHARS = 200_000
# The worker leaves a transcript alone after this many failed runs, each of which costs money.
MOST_FAILURES = 3
_NOT_WORTH_A_CALL = 200


@dataclass
class Captured:
    """What one run of capture did."""

    outcomes: list[Outcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # those committed, one for each outcome
    items: int = 0
    failed: list[tuple[str, str]] = field(default_factory=list)  # transcript, message
    paused: str = ""  # why the rest has to wait
    notices: list[str] = field(default_factory=list)
    cost: float = 0.0
    local_notes: list[str] = field(default_factory=list)  # of sessions that taught nothing


def capture(
    ws: Workspace,
    transcripts: Sequence[Path | str] = (),
    dry_run: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Captured:
    """Capture `transcripts`, or with none whatever hooks have queued. Nothing is compiled."""
    ws.check_is_meant()
    # A mistyped name stops the command before it has written or paid for anything.
    sessions = [open_session(ws, ws.cwd / path) for path in transcripts]
    with open_positions(ws.places, dry_run) as positions:
        run = Run(ws, positions, dry_run=dry_run, progress=progress)
        for session in sessions:
            if not run.session(session, named=True) and not dry_run:
                # It stays pending, for the next `kb capture` or `kb compile`.
                path = str(session.transcript.path)
                inbox.enqueue(ws.places, "", "SessionEnd", path, "", session.cwd)
        if not sessions and is_paused(ws.places):
            run.result.notices.append("capture is paused; `kb capture --resume` starts it again")
        elif not sessions:
            _capture_inbox(ws, run)
        return run.finish()


def _capture_inbox(ws: Workspace, run: "Run") -> None:
    """Capture what hooks have queued, and the sessions that were killed before a hook fired."""
    if run.dry_run:
        for entry in [*inbox.queued(ws.places), *unreported(ws)]:
            run.queued(entry)
        return
    queue_unreported(ws)
    for entry in inbox.queued(ws.places):
        # A session that goes on stays queued, so that the worker still compiles it.
        if run.queued(entry) and entry.closing:
            inbox.dequeue(entry)


def is_worth_a_call(batch: Batch) -> bool:
    """Return False for a few words in which nobody asked for anything."""
    has_request = any(each.speaker == "user" or each.is_prompt for each in batch.passages)
    return has_request or batch.size >= _NOT_WORTH_A_CALL


class Run:
    """One pass over some transcripts. A failure in one does not stop the others."""

    def __init__(
        self,
        ws: Workspace,
        positions: Positions,
        *,
        dry_run: bool = False,
        unattended: bool = False,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self.ws = ws
        self.positions = positions
        self.dry_run = dry_run
        self.unattended = unattended
        self.progress = progress
        uses_model = not dry_run and ws.settings.text("backend") != OFFLINE
        self.model = ReplayingModel(ws, unattended) if uses_model else None
        self.result = Captured()
        self.is_stopped = False  # whether the model is out of reach for the rest of this run
        if positions.was_damaged:
            self.result.notices.append("the read positions were damaged, and have been rebuilt")
        if not dry_run:
            finish_drafts(ws, positions)
            if lost := inbox.discard_damaged(ws.places):
                self.result.notices.append(
                    f"{lost} queued events were damaged; `kb capture --all` finds their sessions"
                )

    def queued(self, entry: inbox.Queued, patient: bool = False) -> bool:
        """Capture a transcript that a hook reported, and return True if it needs nothing more."""
        named = Path(entry.transcript).resolve()
        if has_unread(self.ws.places, named) and not named.exists():
            return self._capture_deleted(named)
        path = locate(self.ws.places, entry, self.dry_run)
        if not path or self.positions.is_skipped(path):
            self._discard_kept(named)
            return True
        if not path.stat().st_size:
            return True
        try:
            session = open_session(self.ws, path, entry.cwd)
        except KbError as error:
            self.result.failed.append((str(path), error.message))
            return isinstance(error, NotATranscript)
        if self._has_given_up(path):
            self._learn_remedies(session, patient)
            return False
        return self.session(session, patient=patient)

    def session(self, session: Session, named: bool = False, patient: bool = False) -> bool:
        """Capture a session and its sub-agents. If `patient`, a part batch may wait for more."""
        path = session.transcript.path
        self._note_where_it_stands(session)
        self._learn_remedies(session, patient)
        if self._attempt(path, lambda: self._read_whole(session, named, patient)):
            self._discard_kept(path)
            return True
        if not self.dry_run:
            keep_unread(self.ws, session, self.positions)
        return False

    def finish(self) -> Captured:
        """Record or clear the failure that `kb status` shows, and return the result."""
        result = self.result
        if self.model:
            result.cost = self.model.cost
        if self.dry_run:
            return result
        write_handoffs(self.ws)
        if result.failed:
            path, message = result.failed[0]
            record_failure(self.ws.places, "capture", f"{Path(path).name}: {message}")
        elif result.notices and self.unattended:
            record_failure(self.ws.places, "capture", result.notices[0])
        elif result.notes or result.local_notes or not self.unattended:
            clear_failure(self.ws.places, "capture")
        return result

    def _note_where_it_stands(self, session: Session) -> None:
        """Leave the next session this one's last turns, before a model is waited for."""
        if not self.dry_run:
            with suppress(KbError, OSError):  # Capture meets the same fault, and reports it.
                if is_live(session):
                    read_tail(self.ws, session)
                    write_handoffs(self.ws)

    def _learn_remedies(self, session: Session, patient: bool) -> None:
        """Remember the session's remedies. That needs no model, so it goes on during an outage."""
        if not self.dry_run:
            with suppress(KbError):  # Capture meets the same fault, and reports it.
                subagents = [] if patient else session.subagents(self.ws)
                learn_remedies(self.ws, session, subagents, self.positions)

    def _has_given_up(self, path: Path) -> bool:
        return self.unattended and self.positions.failures(path) >= MOST_FAILURES

    def _capture_deleted(self, path: Path) -> bool:
        """Capture what was kept of a deleted transcript, and return True if that is done."""
        if not self.positions.is_skipped(path):
            if self._has_given_up(path):
                return False
            if not self._attempt(path, lambda: self._read_kept(path)):
                return False
        self._discard_kept(path)
        return True

    def _discard_kept(self, path: Path) -> None:
        """Drop the turns that were kept for a transcript which needs nothing more."""
        if not self.dry_run:
            discard_unread(self.ws.places, path)

    def _attempt(self, path: Path, read: Callable[[], None]) -> bool:
        """Call `read` unless the run has stopped. Record its failure, and return if it worked."""
        if self.is_stopped:
            return False
        is_read = False
        try:
            read()
            is_read = True
        except Paused as pause:
            self.result.paused, self.is_stopped = pause.message, True
        except KbError as error:
            self.result.failed.append(
                (str(path), "; ".join(filter(None, (error.message, error.hint))))
            )
            self.is_stopped = isinstance(error, Unavailable)
            if not self.is_stopped:
                self.positions.count_failure(path)
        if self.model and not self.is_stopped:
            self.model.discard_used()
        return is_read

    def _read_whole(self, session: Session, named: bool, patient: bool) -> None:
        if not self.dry_run:
            withdraw_rewound(self.ws, session, self.positions)
        if not patient:
            for subagent in session.subagents(self.ws):
                self._read(subagent, named=False, patient=False)
        self._read(session, named, patient)

    def _read_kept(self, path: Path) -> None:
        """Capture what was kept of a transcript that its client has deleted."""
        failed: list[NoAnswer] = []
        for session, batch in unread_batches(self.ws, path):
            if all(map(self.positions.has_seen, batch.keys)):
                continue
            try:
                self._note(session, batch, named=False, may_wait=False)
            except NoAnswer as error:
                failed.append(error)
            else:
                self.positions.mark_seen(batch.keys)
        if failed:
            raise failed[0]

    def _read(self, session: Session, named: bool, patient: bool) -> None:
        """Capture each new batch of one transcript. Raise the first error if any got no answer."""
        limit = PROMPT_CHARS if self.model else _OFFLINE_CHARS
        path = session.transcript.path
        # Each failed run lets one more batch be passed over, so that none blocks those after it.
        may_pass_over = self.positions.failures(path)
        errors: list[NoAnswer] = []
        for batch in batches(self.ws, session, self.positions, limit):
            self._copy_edited_files(session, batch)
            may_wait = patient and batch.is_last
            try:
                if batch.passages and not self._note(session, batch, named, may_wait):
                    break
            except NoAnswer as error:
                errors.append(error)
                if len(errors) > may_pass_over:
                    break
                continue
            self._mark_captured(session, batch)
            if not errors:
                self.positions.move(path, batch.resume)
        if errors:
            raise errors[0]

    def _copy_edited_files(self, session: Session, batch: Batch) -> None:
        if batch.keys and session.checkout and not self.dry_run and is_live(session):
            files = edited_files(session, batch)
            keep_touched(self.ws.places, next(iter(batch.keys)), session.root, files)

    def _mark_captured(self, session: Session, batch: Batch) -> None:
        if not self.dry_run:
            hand_over(session.transcript, batch.elsewhere)
        if batch.was_cut:
            name = session.transcript.path.name
            notice = f"{name}: a message of megabytes was read without its middle"
            self.result.notices.append(notice)
        self.positions.mark_seen(batch.keys)

    def _note(self, session: Session, batch: Batch, named: bool, may_wait: bool) -> bool:
        """Keep the batch's note, if it deserves one. Return False if it waits for more turns."""
        if is_captured(self.ws, batch):
            return True
        if may_wait:  # Even offline: the next turn may withdraw what this one decided.
            return False
        passages = batch.passages
        refused: list[Refusal] = []
        earlier = open_items(self.ws, branch_of(session, batch))
        if self.model and (named or is_worth_a_call(batch)):
            spent = self.model.cost
            note = extract_note(passages, asking_about(earlier, self.model.ask), refused=refused)
            made_by, cost = self.model.name, self.model.cost - spent
        else:
            note = extract_note(passages, None)
            made_by, cost = OFFLINE, 0.0
        note = with_closed(note, earlier, passages)
        has_news = bool(note.items) or CLOSED in note.meta
        # A sub-agent's report, or the end of a reply, needs a note only if it teaches something.
        if has_news or named or any(passage.speaker == "user" for passage in passages):
            note = with_details(self.ws, note, session, batch, made_by)
            self._store(note, session, batch, refused, cost)
        return True

    def _store(
        self, note: Note, session: Session, batch: Batch, refused: list[Refusal], cost: float
    ) -> None:
        """Save the note and what belongs with it, and add it to the result."""
        divided = divide(note)
        if not self.dry_run:
            record_refusals(self.ws.places, divided.path, "capture", refused)
            for preference in stated_preferences(note):
                keep_preference(self.ws, preference)
            assign_touched(self.ws.places, next(iter(batch.keys)), divided.path)
            if divided.shared and session.checkout and is_live(session):
                keep_uncommitted(self.ws.places, divided.path, session.root)
        said = Dialogue(divided.path, "", tuple(batch.keys), tuple(batch.passages))
        outcome = keep_note(self.ws, divided, said, cost, self.dry_run)
        if not self.dry_run:
            finish_drafts(self.ws, self.positions)
        if divided.shared:
            self.result.outcomes.append(outcome)
            self.result.notes.append(divided.path)
        else:
            self.result.local_notes.append(divided.path)
        self.result.items += len(note.items)
        if self.progress:
            self.progress(divided.path)

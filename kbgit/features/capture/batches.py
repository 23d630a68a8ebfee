"""Reads the new turns of a session, screened and redacted, in batches of one note each."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbgit.base.attendance import unattended_periods
from kbgit.base.errors import KbError
from kbgit.base.paths import VAULT_FOLDER, Checkout
from kbgit.features.capture.pause import pauses
from kbgit.features.capture.positions import Positions
from kbgit.features.capture.projects import (
    Whereabouts,
    first_folder_here,
    is_another_project,
    our_checkout,
)
from kbgit.features.capture.transcripts.agents import NotATranscript, Transcript, open_transcript
from kbgit.features.capture.transcripts.harness import as_delegated
from kbgit.features.capture.transcripts.model import Turn
from kbgit.features.capture.transcripts.records import CUT_MARK
from kbgit.features.capture.turn_screen import Screen, masked
from kbgit.features.compile.extraction.command_log import CommandLog
from kbgit.features.compile.language.sentences import Passage
from kbgit.features.compile.language.voice import closing_lead_in, is_remark
from kbgit.privacy.exclusions import Exclusions
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock

# What a turn costs besides its text, so that a flood of tiny ones still fills a batch.
_TURN_OVERHEAD = 40


@dataclass(frozen=True)
class Session:
    transcript: Transcript
    cwd: str
    checkout: Checkout | None  # where it ran, if that is still a worktree of this project
    started_in: str = ""  # empty if all its turns are for this vault, wherever they were

    @property
    def root(self) -> str:
        return self.checkout.root if self.checkout else self.cwd

    def subagents(self, ws: Workspace) -> "list[Session]":
        found = []
        for path in self.transcript.subagents():
            with suppress(NotATranscript):  # It was stopped before it wrote anything.
                found.append(open_session(ws, path, self.cwd))
        return found


@dataclass
class Batch:
    """The turns that make one note."""

    turns: dict[str, Turn] = field(default_factory=dict)
    keys: dict[str, None] = field(default_factory=dict)  # of hidden turns too, in order
    size: int = 0
    log: CommandLog | None = None
    reports: dict[str, list[Passage]] = field(default_factory=dict)  # of the turns with a command
    elsewhere: set[str] = field(default_factory=set)  # folders of other projects that it was in
    resume: int = 0  # the offset from which reading goes on, once this batch is captured
    is_last: bool = False

    @property
    def passages(self) -> list[Passage]:
        passages = []
        for name, turn in self.turns.items():
            if turn.text:
                passages.append(
                    Passage(turn.speaker, turn.text, _utc(turn.time), is_prompt=turn.is_prompt)
                )
            passages += self.reports.get(name, ())
        return passages

    @property
    def was_cut(self) -> bool:
        """Return True if a message was so long that its middle was left out."""
        return any(CUT_MARK in turn.text for turn in self.turns.values())

    def add(self, name: str, turn: Turn, root: str) -> None:
        """Add a turn that has been screened, of a session in the project at `root`."""
        self.turns[name] = turn
        self.size += len(turn.text)
        if run := turn.ran:
            self.log = self.log or CommandLog(root)
            self.reports[name] = self.log.tell(run.command, run.output, run.failed, _utc(turn.time))
            self.size += sum(len(passage.text) for passage in self.reports[name])

    def take(self, turn: "ScreenedTurn", lead_in: str, root: str) -> None:
        """Count a new turn as part of this batch, and keep what is visible of it.

        `lead_in` announced the turn as a paste. If an earlier batch has it, it is repeated here,
        since without it the paste would be read as the user's own words.
        """
        self.keys[turn.key] = None
        self.size += _TURN_OVERHEAD
        if turn.elsewhere:
            self.elsewhere.add(turn.elsewhere)
        if not turn.visible:
            return
        if lead_in and all(kept.speaker != "user" for kept in self.turns.values()):
            self.add(f"before {turn.key}", Turn("user", lead_in, time=turn.visible.time), root)
        self.add(turn.visible.id or turn.key, masked(turn.visible), root)

    def is_too_full_for(self, turn: "ScreenedTurn", limit: int) -> bool:
        """Return True if `turn` should start the next batch."""
        size = self.size
        if turn.visible:
            size += len(turn.visible.text)
        # It is better to end a little early than in the middle of an exchange.
        room = 0.75 * limit if turn.starts_exchange else limit
        return self.size > 0 and size > room


@dataclass(frozen=True, slots=True)
class ScreenedTurn:
    offset: int  # from which it can be read again
    key: str
    starts_exchange: bool
    visible: Turn | None  # not yet redacted; None if private, paused, excluded or not ours
    elsewhere: str  # a folder of the other project that it belongs to


class _LeadIns:
    """Follows the user's messages, to find each one that the message before announced."""

    def __init__(self) -> None:
        self._latest_key = ""
        self._for_latest = ""
        self._for_next = ""

    def announcing(self, screened: ScreenedTurn) -> str:
        """Return the redacted sentence that announced this turn as a paste, or ""."""
        turn = screened.visible
        if not turn or turn.speaker != "user" or not turn.text:
            return ""
        if screened.key == self._latest_key:  # Codex logs each message twice.
            return self._for_latest
        self._latest_key = screened.key
        self._for_latest, self._for_next = self._for_next, ""
        if is_remark(turn.text):
            self._for_latest = ""
        if not self._for_latest and closing_lead_in(turn.text):
            self._for_next = closing_lead_in(masked(turn).text)
        return self._for_latest


def open_session(ws: Workspace, path: Path, cwd: str = "") -> Session:
    transcript = open_transcript(path)
    cwd = transcript.header.cwd.replace("\0", "") or cwd or str(ws.code_root or ws.cwd)
    started_in = cwd
    if is_another_project(ws, cwd):
        cwd = first_folder_here(ws, transcript)
        if not cwd:  # It was never here, so a person has chosen it for this vault, whole.
            return Session(transcript, started_in, None)
    return Session(transcript, cwd, our_checkout(ws, cwd), started_in)


def screened_turns(ws: Workspace, session: Session, offset: int) -> Iterator[ScreenedTurn]:
    """Yield each turn from `offset` on, captured or not, with what this vault may keep of it.

    `offset` must be that of a turn which starts an exchange, because whether a reply may be kept
    depends on what came before it.
    """
    transcript, known_pauses = session.transcript, pauses(ws.places)
    roots = [session.root, str(ws.code_root or "")]
    screen = Screen(Exclusions(ws.settings.items("capture.exclude"), roots))
    whereabouts = Whereabouts(ws, session.started_in)
    scripted = unattended_periods(ws.places, transcript.header.session)
    for start, turn in transcript.turns(offset):
        key = turn_key(turn, transcript)
        turn = replace(turn, cwd=turn.cwd or session.cwd, recorded="")
        if _is_within(scripted, turn.time):
            turn = as_delegated(turn)
        paused = any(pause.covers(transcript.path, start, turn.time) for pause in known_pauses)
        # A prompt decides what of its reply is private, whoever wrote it.
        visible = screen.visible(replace(turn, speaker="user") if turn.is_prompt else turn, paused)
        if turn.text or turn.edited or turn.ran:
            elsewhere = whereabouts.elsewhere(turn.cwd) if session.started_in else ""
            yield _screened_turn(start, key, turn, visible, elsewhere)


def _screened_turn(
    offset: int, key: str, turn: Turn, visible: Turn | None, elsewhere: str
) -> ScreenedTurn:
    kept = None
    if visible and not elsewhere:
        kept = replace(visible, speaker=turn.speaker)
    starts_exchange = turn.speaker == "user" or turn.is_prompt
    return ScreenedTurn(offset, key, starts_exchange, kept, elsewhere)


def batches(ws: Workspace, session: Session, positions: Positions, limit: int) -> Iterator[Batch]:
    """Yield the new turns in batches of about `limit` characters. The last may be empty.

    Reading resumes at the start of an exchange, and for a paste at the message that announced it.
    Turns that are read twice are known by their keys.
    """
    batch = Batch()
    resume = positions.offset(session.transcript.path)
    lead_ins = _LeadIns()
    for turn in screened_turns(ws, session, resume):
        lead_in = lead_ins.announcing(turn)
        if turn.starts_exchange and not lead_in:
            resume = turn.offset
        if batch.is_too_full_for(turn, limit):
            yield replace(batch, resume=resume)
            batch = Batch()
        if turn.key in batch.keys:
            continue
        if not positions.has_seen(turn.key):
            batch.take(turn, lead_in, session.root)
        elif batch.turns and all(kept.ran for kept in batch.turns.values()):
            # Commands among captured turns are no news: earlier versions gave them no keys.
            batch = Batch()
    yield replace(batch, resume=resume, is_last=True)


def has_news(ws: Workspace, path: Path, cwd: str, positions: Positions) -> bool:
    """Return True if the transcript has turns that have not been captured."""
    try:
        session = open_session(ws, path, cwd)
        return any(batch.passages for batch in batches(ws, session, positions, limit=0))
    except KbError:
        return False  # Capture reports why.


def edited_files(session: Session, batch: Batch) -> list[str]:
    """Return the project's files that the batch edits, relative to its root."""
    files = []
    for turn in batch.turns.values():
        for path in turn.edited:
            full = os.path.normpath(os.path.join(turn.cwd, path.replace("\0", "")))
            # Symbolic links can be followed only if the folder is still on this machine.
            file = Path(os.path.realpath(full) if session.checkout else full)
            if file.is_relative_to(session.root):
                files.append(file.relative_to(session.root))
    ours = (file for file in files if file.parts and file.parts[0] not in (VAULT_FOLDER, ".git"))
    return list(dict.fromkeys(file.as_posix() for file in ours))


def _is_within(periods: list[tuple[float, float]], time: str) -> bool:
    if not periods:
        return False
    moment = clock.parse_time(time)
    return moment is not None and any(start <= moment.timestamp() < end for start, end in periods)


def _utc(time: str) -> str:
    """Return a client's time stamp as kb writes them, or "" if it makes no sense."""
    moment = clock.parse_time(time)
    if moment and 1970 < moment.year < 9000:
        return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
    return ""


def turn_key(turn: Turn, transcript: Transcript) -> str:
    """Identify a turn in every copy of its session. Saved positions rely on this formula."""
    identity = turn.id or f"{transcript.header.session} {turn.time}"
    command = [turn.ran.command] if turn.ran else []
    fields = "\0".join((identity, *(turn.recorded or turn.text).split(), *turn.edited, *command))
    return hashlib.sha256(fields.encode("utf-8", "replace")).hexdigest()[:20]

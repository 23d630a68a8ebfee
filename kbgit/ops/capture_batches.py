"""Reads the new turns of a session, screened and redacted, in batches of one note each."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kbgit.compile.command_log import CommandLog
from kbgit.compile.sentences import Passage
from kbgit.local.errors import KbError
from kbgit.local.paths import VAULT_FOLDER, Checkout, find_checkout
from kbgit.ops.capture_pause import pauses
from kbgit.ops.positions import Positions
from kbgit.ops.workspace import Workspace
from kbgit.sources.privacy import Exclusions, Screen, masked
from kbgit.sources.transcripts.agents import NotATranscript, Transcript, open_transcript
from kbgit.sources.transcripts.model import Turn
from kbgit.wiki import clock

# What a turn costs besides its text, so that a flood of tiny ones still fills a batch.
_TURN_OVERHEAD = 40


@dataclass(frozen=True)
class Session:
    transcript: Transcript
    cwd: str
    checkout: Checkout | None  # where it ran, if that is still a worktree of this project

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
    turns: dict[str, Turn] = field(default_factory=dict)
    keys: dict[str, None] = field(default_factory=dict)  # of hidden turns too, in order
    size: int = 0
    log: CommandLog | None = None
    reports: dict[str, list[Passage]] = field(default_factory=dict)  # of the turns with a command
    resume: int = 0
    is_last: bool = False

    @property
    def passages(self) -> list[Passage]:
        passages = []
        for name, turn in self.turns.items():
            if turn.text:
                passages.append(Passage(turn.speaker, turn.text, _utc(turn.time)))
            passages += self.reports.get(name, ())
        return passages

    def add(self, name: str, turn: Turn, root: str) -> None:
        """Add a turn that has been screened, of a session in the project at `root`."""
        self.turns[name] = turn
        self.size += len(turn.text)
        if run := turn.ran:
            self.log = self.log or CommandLog(root)
            self.reports[name] = self.log.tell(run.command, run.output, run.failed, _utc(turn.time))
            self.size += sum(len(passage.text) for passage in self.reports[name])


def open_session(ws: Workspace, path: Path, cwd: str = "") -> Session:
    transcript = open_transcript(path)
    cwd = transcript.header.cwd.replace("\0", "") or cwd or str(ws.code_root or ws.cwd)
    found = find_checkout(cwd) if os.path.isdir(cwd) else None
    is_ours = found and ws.checkout and found.common_dir == ws.checkout.common_dir
    return Session(transcript, cwd, found if is_ours else None)


def batches(ws: Workspace, session: Session, positions: Positions, limit: int) -> Iterator[Batch]:
    """Batches of about `limit` characters. The last may be empty.

    Reading resumes at the start of an exchange, because whether a reply may be kept depends on
    what came before it. The turns that are read twice are known by their keys.
    """
    transcript, known_pauses = session.transcript, pauses(ws.places)
    roots = [session.root, str(ws.code_root or "")]
    screen = Screen(Exclusions(ws.settings.items("capture.exclude"), roots))
    batch, exchange = Batch(), positions.offset(transcript.path)
    for offset, turn in transcript.turns(exchange):
        starts_exchange = turn.speaker == "user"
        exchange = offset if starts_exchange else exchange
        if batch.size and batch.size + len(turn.text) > (0.75 if starts_exchange else 1) * limit:
            yield replace(batch, resume=exchange)
            batch = Batch()
        paused = any(pause.covers(transcript.path, offset, turn.time) for pause in known_pauses)
        visible = screen.visible(replace(turn, cwd=turn.cwd or session.cwd), paused)
        key = _key(turn, transcript)
        if not (turn.text or turn.edited or turn.ran) or key in batch.keys:
            continue
        if positions.has_seen(key):
            # Commands among captured turns are no news: earlier versions gave them no keys.
            if batch.turns and all(kept.ran for kept in batch.turns.values()):
                batch = Batch()
            continue
        batch.keys[key] = None
        batch.size += _TURN_OVERHEAD
        if visible:
            batch.add(turn.id or key, masked(visible), session.root)
    yield replace(batch, resume=exchange, is_last=True)


def has_news(ws: Workspace, path: Path, cwd: str, positions: Positions) -> bool:
    try:
        session = open_session(ws, path, cwd)
        return any(batch.passages for batch in batches(ws, session, positions, limit=0))
    except KbError:
        return False  # Capture reports why.


def edited_files(session: Session, batch: Batch) -> list[str]:
    """The project's files that the batch edits, relative to its root."""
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


def _utc(time: str) -> str:
    """A client's time stamp as kb writes them, or nothing if it makes no sense."""
    moment = clock.parse_time(time)
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment and 1970 < moment.year < 9000 else ""


def _key(turn: Turn, transcript: Transcript) -> str:
    identity = turn.id or f"{transcript.header.session} {turn.time}"
    command = [turn.ran.command] if turn.ran else []
    fields = "\0".join((identity, *turn.text.split(), *turn.edited, *command))
    return hashlib.sha256(fields.encode("utf-8", "replace")).hexdigest()[:20]

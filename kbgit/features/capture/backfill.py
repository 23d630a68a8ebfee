"""Learns from the past sessions of every agent in all of the project's worktrees."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import inbox, local_files
from kbgit.base.errors import UsageError
from kbgit.base.files import remove, write_atomic
from kbgit.base.git import git_text
from kbgit.base.paths import find_checkout
from kbgit.base.wake import wake_worker
from kbgit.features.capture.batches import Batch, Session, batches, open_session
from kbgit.features.capture.note import is_captured
from kbgit.features.capture.pause import is_paused
from kbgit.features.capture.positions import Positions, open_positions
from kbgit.features.capture.read_ahead import Errors, ReadAhead
from kbgit.features.capture.run import Captured, Run, is_worth_a_call
from kbgit.features.capture.transcripts.agents import FORMATS, past_transcripts
from kbgit.features.compile.extraction.extract import PROMPT_CHARS
from kbgit.features.compile.run import Compiled, compile_sources
from kbgit.llm.errors import Unavailable
from kbgit.vault.models import estimate_cost
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.saved_replies import discard_all_replies
from kbgit.vault.workspace import Workspace

# What the worker may spend on past sessions when nobody has seen an estimate. The rest of the
# day's caps is left for the sessions to come.
UNSEEN_SHARE_OF_CAPS = 0.5
_CALLS_FOR_A_BATCH = 2  # one to capture it, and one to compile its note


@dataclass(frozen=True)
class PastSession:
    transcript: Path
    characters: int  # that have not been captured
    batches: int
    estimated_cost: float  # of capturing and compiling it


@dataclass(frozen=True)
class Backlog:
    sessions: tuple[PastSession, ...]  # those with something new, oldest first

    @property
    def characters(self) -> int:
        return sum(session.characters for session in self.sessions)

    @property
    def estimated_cost(self) -> float:
        return sum(session.estimated_cost for session in self.sessions)

    def newest_within(self, dollars: float, calls: float) -> "Backlog":
        """Return the newest sessions that fit both limits. One that is too big is passed over."""
        chosen = []
        for session in reversed(self.sessions):
            needed_calls = _CALLS_FOR_A_BATCH * session.batches
            if session.estimated_cost <= dollars and needed_calls <= calls:
                chosen.append(session)
                dollars, calls = dollars - session.estimated_cost, calls - needed_calls
        return Backlog(tuple(reversed(chosen)))


def find_past_transcripts(ws: Workspace) -> list[Path]:
    """Return the project's transcripts, oldest first. It reads only their first lines."""
    roots = _worktrees(ws)
    found = [path for agent in FORMATS for path in past_transcripts(agent, roots)]
    return sorted(found, key=lambda path: path.stat().st_mtime)


def find_backlog(ws: Workspace, on_step: OnStep = ignore_steps) -> Backlog:
    """Return the past sessions that have something new, with what each would cost."""
    ws.check_is_meant()
    transcripts, sessions = find_past_transcripts(ws), []
    with open_positions(ws.places, dry_run=True) as positions:
        for number, path in enumerate(transcripts):
            on_step("Looking at past sessions", number, len(transcripts))
            session = open_session(ws, path)
            # Another repository can lie inside one of this project's folders.
            is_foreign = (
                not session.checkout and Path(session.cwd).is_dir() and find_checkout(session.cwd)
            )
            if is_foreign or positions.is_skipped(session.transcript.path):
                continue
            if sizes := [batch.size for batch in _new_batches(ws, session, positions)]:
                cost = sum(estimate_cost(ws, size) for size in sizes)
                sessions.append(PastSession(path, sum(sizes), len(sizes), cost))
    return Backlog(tuple(sessions))


def backfill(
    ws: Workspace,
    backlog: Backlog,
    dry_run: bool = False,
    on_step: OnStep = ignore_steps,
    unattended: bool = False,
) -> Captured:
    """Capture the backlog, with several model calls at once. Nothing is compiled."""
    with open_positions(ws.places, dry_run) as positions, ExitStack() as stack:
        run = Run(ws, positions, dry_run=dry_run, unattended=unattended)
        paths = [past.transcript for past in backlog.sessions if past.transcript.exists()]
        sessions = [open_session(ws, path) for path in paths]
        readings: dict[Path, list[Future[Errors]]] = {}
        if run.model and sessions:
            on_step("Reading sessions", 0, len(sessions))
            ahead = stack.enter_context(closing(ReadAhead(ws, unattended)))
            readings = _start_reading(ws, sessions, ahead)
        for number, session in enumerate(sessions, 1):
            _capture_past(run, session, readings.get(session.transcript.path, []))
            on_step("Reading sessions", number, len(sessions))
        is_complete = not run.is_stopped and not run.result.failed
        if sessions and is_complete and not (dry_run or unattended):
            discard_all_replies(ws.places)  # Any that are left were for turns that have changed.
        return run.finish()


def compile_backfill(ws: Workspace, captured: Captured, on_step: OnStep = ignore_steps) -> Compiled:
    """Compile what a backfill captured, and what an interrupted one left pending."""
    if captured.paused or ws.settings.text("compile.when") == "manual":
        return Compiled()
    try:
        return compile_sources(ws, on_step=on_step)
    except Unavailable as error:  # What was captured must still be reported.
        return Compiled(paused=f"{error.message}; {error.hint}")


def request_backfill(ws: Workspace) -> None:
    """Have the worker learn from the newest past sessions, within its share of the caps."""
    write_atomic(ws.places.in_state(local_files.BACKFILL_REQUESTED), b"", durable=True)
    wake_worker(ws.places, str(ws.cwd))


def backfill_if_requested(ws: Workspace) -> None:
    """Do what `request_backfill` asked for. The worker compiles the notes afterwards."""
    if not os.path.exists(ws.places.in_state(local_files.BACKFILL_REQUESTED)) or is_paused(
        ws.places
    ):
        return
    backlog = find_backlog(ws)
    if ws.settings.text("backend") != "offline":
        backlog = backlog.newest_within(
            UNSEEN_SHARE_OF_CAPS * ws.settings.number("daily_cost"),
            UNSEEN_SHARE_OF_CAPS * ws.settings.number("daily_calls"),
        )
    # From here the inbox holds the choice, so a worker that is killed makes no second one.
    for past in backlog.sessions:
        inbox.enqueue(ws.places, "", "SessionEnd", str(past.transcript), "", str(ws.cwd))
    remove(ws.places.in_state(local_files.BACKFILL_REQUESTED))
    backfill(ws, backlog, unattended=True)


def _capture_past(run: Run, session: Session, readings: list[Future[Errors]]) -> None:
    """Wait for the model's readings of one session, and capture it."""
    if run.model and not run.is_stopped:
        for reading in readings:
            run.model.errors.update(reading.result())
    if not run.session(session) and run.is_stopped:
        # The worker goes on with it when the model can be reached again.
        path = str(session.transcript.path)
        inbox.enqueue(run.ws.places, "", "SessionEnd", path, "", session.cwd)


def _start_reading(
    ws: Workspace, sessions: Sequence[Session], ahead: ReadAhead
) -> dict[Path, list[Future[Errors]]]:
    """Submit every batch that the capture will ask about, and return each session's futures."""
    readings = {}
    with open_positions(ws.places, dry_run=True) as positions:
        for session in sessions:
            readings[session.transcript.path] = [
                ahead.submit(batch.passages)
                for batch in _new_batches(ws, session, positions)
                if is_worth_a_call(batch) and not is_captured(ws, batch)
            ]
    return readings


def _new_batches(ws: Workspace, session: Session, positions: Positions) -> Iterator[Batch]:
    """Yield the batches that capture would make. `positions` must be a dry run's copy."""
    for each in (*session.subagents(ws), session):
        for batch in batches(ws, each, positions, PROMPT_CHARS):
            positions.mark_seen(batch.keys)  # so that a fork's copy is not counted again
            if batch.passages:
                yield batch


def _worktrees(ws: Workspace) -> list[Path]:
    if not ws.code_root:
        raise UsageError("this vault belongs to no project", "name the transcripts to capture")
    lines = git_text(ws.code_root, "worktree", "list", "--porcelain").splitlines()
    listed = [Path(line[9:]).resolve() for line in lines if line.startswith("worktree ")]
    return list(dict.fromkeys([ws.code_root, *listed]))

"""Captures the past sessions of every agent in all of the project's worktrees."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kbgit.compile.extract import PROMPT_CHARS
from kbgit.local.errors import UsageError
from kbgit.local.git import git_text
from kbgit.local.paths import find_checkout
from kbgit.ops.capture import Captured, Run
from kbgit.ops.capture_batches import Session, batches, open_session
from kbgit.ops.models import estimate_cost
from kbgit.ops.positions import Positions, open_positions
from kbgit.ops.workspace import Workspace
from kbgit.sources.transcripts.agents import FORMATS, past_transcripts


@dataclass(frozen=True)
class Backlog:
    transcripts: tuple[Path, ...]  # those with something new, oldest first
    characters: int
    estimated_cost: float  # of capturing them; compiling their notes comes on top


def find_backlog(ws: Workspace) -> Backlog:
    ws.check_is_meant()
    roots = _worktrees(ws)
    found = [path for agent in FORMATS for path in past_transcripts(agent, roots)]
    sizes: dict[Path, list[int]] = {}
    with open_positions(ws.places, dry_run=True) as positions:
        for path in sorted(found, key=lambda path: path.stat().st_mtime):
            session = open_session(ws, path)
            # Another repository can lie inside one of this project's folders.
            is_foreign = (
                not session.checkout and Path(session.cwd).is_dir() and find_checkout(session.cwd)
            )
            if not is_foreign and not positions.is_skipped(session.transcript.path):
                sizes[path] = _new_batches(ws, session, positions)
    every = [size for each in sizes.values() for size in each]
    cost = sum(estimate_cost(ws, size) for size in every)
    return Backlog(tuple(path for path in sizes if sizes[path]), sum(every), cost)


def backfill(
    ws: Workspace,
    backlog: Backlog,
    dry_run: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Captured:
    with open_positions(ws.places, dry_run) as positions:
        run = Run(ws, positions, dry_run=dry_run, progress=progress)
        for path in backlog.transcripts:
            if path.exists():
                run.session(open_session(ws, path))
        return run.finish()


def _new_batches(ws: Workspace, session: Session, positions: Positions) -> list[int]:
    sizes = []
    for each in (session, *session.subagents(ws)):
        for batch in batches(ws, each, positions, PROMPT_CHARS):
            positions.mark_seen(batch.keys)  # so that a fork's copy is not counted again
            sizes += [batch.size] if batch.passages else []
    return sizes


def _worktrees(ws: Workspace) -> list[Path]:
    if not ws.code_root:
        raise UsageError("this vault belongs to no project", "name the transcripts to capture")
    lines = git_text(ws.code_root, "worktree", "list", "--porcelain").splitlines()
    listed = [Path(line[9:]).resolve() for line in lines if line.startswith("worktree ")]
    return list(dict.fromkeys([ws.code_root, *listed]))

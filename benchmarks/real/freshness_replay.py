"""Moves a vault through a project's commits, adding each page when its session's work arrives."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.harness import Command, Sandbox, kb
from benchmarks.real.freshness_judge import git
from benchmarks.real.playing import check_out, move_checkout
from benchmarks.real.sessions import commits_of_sessions, sessions
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace, open_workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.writing import new_page, set_meta

_NOTE_TIME = re.compile(r"sessions/(\d{4}-\d\d-\d\d)/(\d{6})")


@dataclass(frozen=True)
class Commit:
    id: str
    time: int


@dataclass(frozen=True)
class History:
    """The default branch's commits, oldest first, and the pages with the place of each."""

    clone: Path
    commits: list[Commit]
    pages: Mapping[str, Page]
    births: Mapping[str, int]
    # By the path of a note, the commit on which its session ended.
    code_commits: Mapping[str, str]

    @property
    def places(self) -> range:
        return range(min(self.births.values()), len(self.commits))

    def pages_before(self, place: int) -> dict[str, Page]:
        return {name: page for name, page in self.pages.items() if self.births[name] < place}


def read_history(clone: Path, folder: Path) -> History:
    rows = git(clone, "rev-list", "--first-parent", "--reverse", "--timestamp", "HEAD").splitlines()
    commits = [Commit(commit, int(time)) for time, commit in map(str.split, rows)]
    files = sorted(folder.glob("*.md"))
    read = (parse_page(f"wiki/{file.name}", file.read_bytes()) for file in files)
    pages = {page.name: page for page in read if page.is_current and page.sources}
    arrivals = _arrivals(clone, commits)
    notes = {note: _arrival(note, arrivals) for page in pages.values() for note in page.sources}
    births = {name: max(notes[n].place for n in page.sources) for name, page in pages.items()}
    return History(clone, commits, pages, births, {n: each.commit for n, each in notes.items()})


class _Arrival(NamedTuple):
    place: int  # where the session had ended and been merged
    commit: str  # its own last commit, or else the one that it worked on


def _arrivals(clone: Path, commits: list[Commit]) -> dict[float, _Arrival]:
    """Return each session's arrival, by the time at which it began.

    In use, kb anchors a page to its session's own work, which the default branch gets only then.
    """
    merged_at: dict[str, int] = {}
    for place, commit in enumerate(commits[1:], 1):
        brought = git(clone, "rev-list", f"{commits[place - 1].id}..{commit.id}").split()
        merged_at |= dict.fromkeys(brought, place)
    merged, made = (commits_of_sessions(clone, history) for history in ("HEAD", "--branches"))
    arrivals = {}
    for session in sessions(clone, clone):
        start, end = (datetime.fromisoformat(t).timestamp() for t in (session.start, session.end))
        places = [place for place, commit in enumerate(commits) if commit.time <= end]
        last = commits[max(places, default=0)].id
        if own := sorted(merged[session.id] or made[session.id]):
            last = git(clone, "rev-list", "--no-walk", *own).split()[0]
        places += [merged_at.get(commit, 0) for commit in own]
        arrivals[start] = _Arrival(max(places, default=0), last)
    return arrivals


def _arrival(note: str, arrivals: Mapping[float, _Arrival]) -> _Arrival:
    """A note is named for its session's first prompt, which comes at about its start."""
    ((day, time),) = _NOTE_TIME.findall(note)
    named = datetime.strptime(day + time, "%Y-%m-%d%H%M%S").replace(tzinfo=UTC).timestamp()
    return arrivals[min(arrivals, key=lambda start: abs(start - named))]


class Replay:
    """A checkout with a vault. kb runs in this process, on the clock of the commits."""

    def __init__(self, box: Sandbox, history: History) -> None:
        self._box, self._history = box, history
        self._project = box.root / "project"
        self._time = 0

    @contextmanager
    def running(self, env: Mapping[str, str]) -> Iterator[None]:
        check_out(self._box, self._history.clone, self._project)
        self._box.git(self._project, "checkout", "-q", "-B", "main")
        self._box.run(Command(kb("init", "--yes", "--agent", "none"), b"", self._project))
        # Weeks pass in minutes, so the daily caps must not bind.
        limits = {f"KB_{name}": "3600" for name in ("DAILY_CALLS", "DAILY_COST", "MODEL_TIMEOUT")}
        with (
            patch.dict(os.environ, {**self._box.env, **limits, **env}, clear=True),
            patch.object(clock, "now", self._now),
        ):
            yield

    def move_to(self, place: int) -> Workspace:
        """Check out a commit, add the pages that begin there, and return the vault."""
        commit = self._history.commits[place]
        self._time = commit.time + 1
        move_checkout(self._box, self._project, commit.id)
        ws = open_workspace(None, self._project)
        new = [
            page
            for name, page in self._history.pages.items()
            if self._history.births[name] == place
        ]
        if new:
            edits = anchor_edits(ws, ws.head(), {page.path: self._as_new(page) for page in new})
            # Of the notes that the pages cite, kb needs only the commit.
            for note in {note for page in new for note in page.sources}:
                edits[note] = new_page({"code_commit": self._history.code_commits[note]}, "")
            faults = ("dead-link", "dead-block")
            write(ws, lambda head: Change("compile", "Add", head.commit, edits, tolerates=faults))
        return ws

    def _as_new(self, page: Page) -> bytes:
        dates = {"created": self._now(), "updated": self._now(), "verified": None}
        return set_meta(page.text.encode(), {**dates, "anchors": None})

    def _now(self) -> str:
        return datetime.fromtimestamp(self._time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

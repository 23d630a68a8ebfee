"""Remembers on this machine what worked after a failure, and shares it once it has worked twice."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kbgit.base import local_files
from kbgit.base.command_errors import comparable
from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure
from kbgit.base.files import write_atomic
from kbgit.base.paths import Places
from kbgit.features.capture.batches import Session, screened_turns
from kbgit.features.capture.positions import Positions
from kbgit.features.capture.remedies.page import remedy_memo
from kbgit.features.capture.remedies.pairs import Pair, find_pairs
from kbgit.features.capture.transcripts.model import Turn
from kbgit.features.capture.turn_screen import masked
from kbgit.inject.remedies import PROJECT_ROOT, is_same_error, load_remedies, longest_literal
from kbgit.inject.triggers import load_triggers
from kbgit.privacy.forgetting import Forgetting, digest
from kbgit.vault.failures import record_failure
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change
from kbgit.wiki.memo import write_memo
from kbgit.wiki.snapshot import Snapshot

if TYPE_CHECKING:
    from kbgit.inject.remedies import Remedy

MOST_REMEDIES = 200
_SESSIONS_FOR_A_PAGE = 2
_MOST_SESSIONS = 10


def learn_remedies(
    ws: Workspace, session: Session, subagents: Sequence[Session], positions: Positions
) -> None:
    """Pair the failures that capture has yet to pass, in a session and its sub-agents.

    This needs no model. The open `positions` keep other processes from writing at the same time.
    """
    for each in (*subagents, session):
        keys, turns = _actions(ws, each, positions.offset(each.transcript.path))
        # A transcript is read again as it grows, and a fork copies it. A pair counts only once.
        pairs = {f"remedy {keys[pair.position]}": pair for pair in find_pairs(turns)}
        new_keys = [key for key in pairs if not positions.has_seen(key)]
        if new_keys:
            header = session.transcript.header
            name = header.parent or header.session or session.transcript.path.stem
            _remember(ws, [pairs[key] for key in new_keys], name, each.root)
            positions.mark_seen(new_keys)


def without_forgotten(ws: Workspace, forgetting: Forgetting) -> bytes:
    """The file of remedies without those that hold forgotten text, or whose page or note goes."""
    head = ws.head()
    gone = {path for path in head.paths if digest(path) in forgetting.paths}
    sessions = {head.page(path).value("session") for path in gone if path.startswith("sessions/")}
    lines = [
        _as_line(remedy)
        for remedy in load_remedies(ws.places)
        if remedy["page"] not in gone and sessions.isdisjoint(remedy["sessions"])
    ]
    return b"".join(line for line in lines if forgetting.scrub("", line) == line)


def _actions(ws: Workspace, session: Session, offset: int) -> tuple[list[str], list[Turn | None]]:
    """The keys and turns of the commands and edits, with None for each turn that is hidden."""
    found: dict[str, Turn | None] = {}
    for screened in screened_turns(ws, session, offset):
        turn = screened.visible
        if turn is None or turn.ran or turn.edited:
            found.setdefault(screened.key, turn and masked(turn))
    return list(found), list(found.values())


def _remember(ws: Workspace, pairs: Sequence[Pair], session_id: str, root: str) -> None:
    remedies = load_remedies(ws.places)
    for pair in pairs:
        remedy = _remedy(pair, session_id, root)
        if known := next((each for each in remedies if _is_same(each, remedy)), None):
            remedies.remove(known)
            sessions = dict.fromkeys((*known["sessions"], session_id))
            remedy = {**known, "sessions": [*sessions][-_MOST_SESSIONS:], "time": remedy["time"]}
        remedies.append(remedy)
    _save(ws.places, remedies)
    for remedy in remedies[-len(pairs) :]:
        if len(remedy["sessions"]) >= _SESSIONS_FOR_A_PAGE and not remedy["page"]:
            remedy["page"] = _write_page(ws, remedy)
            _save(ws.places, remedies)


def _remedy(pair: Pair, session_id: str, root: str) -> "Remedy":
    def portable(text: str) -> str:
        """The next session may be in another worktree."""
        return re.sub(rf"{re.escape(root)}(?![\w.-])", PROJECT_ROOT, text) if root[1:] else text

    return {
        "literals": [comparable(longest_literal(line)) for line in pair.errors],
        "errors": list(pair.errors),
        "programs": list(pair.programs),
        "failed": portable(pair.failed),
        "steps": [portable(step) for step in pair.steps],
        "worked": portable(pair.worked),
        "change": portable(pair.change),
        "sessions": [session_id],
        "time": clock.now(),
        "page": "",
    }


def _is_same(known: "Remedy", new: "Remedy") -> bool:
    shares_error = any(is_same_error(a, b) for a in known["errors"] for b in new["errors"])
    return shares_error and known["change"] == new["change"]


def _save(places: Places, remedies: "list[Remedy]") -> None:
    """Keep those that worked most recently."""
    lines = map(_as_line, remedies[-MOST_REMEDIES:])
    write_atomic(places.in_state(local_files.REMEDIES), b"".join(lines), durable=True)


def _as_line(remedy: "Remedy") -> bytes:
    return json.dumps(remedy).encode() + b"\n"


def _write_page(ws: Workspace, remedy: "Remedy") -> str:
    """Commit the remedy's page and return its path, or "" if it is to stay on this machine."""
    memo = remedy_memo(remedy)
    errors = comparable(" ".join(remedy["errors"]))
    has_a_page = any(comparable(known) in errors for known in load_triggers(ws.places, "errors"))
    if memo is None or has_a_page:
        return ""
    path = ""

    def plan(snapshot: Snapshot) -> Change:
        nonlocal path
        path, data = write_memo(snapshot, memo)
        reason = f"Remember {path}\n\nThe same remedy worked in two sessions."
        return Change("remember", reason, snapshot.commit, {path: data})

    try:
        is_committed = bool(write(ws, plan).commit)
    except KbError as error:  # The remedy is still offered, and capture goes on.
        record_failure(ws.places, "remedy page", error.message)
        return ""
    clear_failure(ws.places, "remedy page")
    return path if is_committed else ""

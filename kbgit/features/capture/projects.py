"""Decides which project a turn belongs to, since one session can move between several."""

import os
from functools import cache

from kbgit.base import inbox
from kbgit.base.paths import Checkout, find_checkout
from kbgit.base.relocation import project_places
from kbgit.base.wake import wake_worker
from kbgit.features.capture.transcripts.agents import Transcript
from kbgit.vault.workspace import Workspace


def our_checkout(ws: Workspace, folder: str) -> Checkout | None:
    """Return the worktree of this vault's project that holds `folder`, if one does."""
    found = _checkout(folder)
    is_ours = found and ws.checkout and found.common_dir == ws.checkout.common_dir
    return found if is_ours else None


def is_another_project(ws: Workspace, folder: str) -> bool:
    """Return True if `folder` is in another repository. One inside ours needs a vault to count."""
    found = _checkout(folder)
    if not found or not ws.checkout or our_checkout(ws, folder):
        return False
    if places := project_places(found):
        return places.id != ws.places.id
    return not our_checkout(ws, os.path.dirname(found.root))


def first_folder_here(ws: Workspace, transcript: Transcript) -> str:
    """Return the first folder of this project that a session was in, or nothing."""
    is_ours = cache(lambda folder: bool(our_checkout(ws, folder)))
    return next((turn.cwd for _, turn in transcript.turns() if is_ours(turn.cwd)), "")


class Whereabouts:
    """Follows a session from folder to folder."""

    def __init__(self, ws: Workspace, started_in: str) -> None:
        self._ws = ws
        self._started_in = started_in
        self._known: dict[str, str] = {}

    def elsewhere(self, folder: str) -> str:
        """Return a folder of the other project that a turn in `folder` belongs to, or nothing."""
        if folder not in self._known:
            # A folder of no project, such as /tmp, is worked in for the project of the session.
            owner = folder if _checkout(folder) else self._started_in
            self._known[folder] = owner if is_another_project(self._ws, owner) else ""
        return self._known[folder]


def hand_over(transcript: Transcript, folders: set[str]) -> None:
    """Queue a session for the other projects that it was in. A hook tells only the latest one."""
    for folder in sorted(folders):
        checkout = _checkout(folder)
        if checkout and (places := project_places(checkout)):
            agent, session = transcript.format.agent, transcript.header.session
            inbox.enqueue(places, agent, "SessionEnd", str(transcript.path), session, folder)
            wake_worker(places, folder)


def _checkout(folder: str) -> Checkout | None:
    if os.path.isabs(folder) and os.path.isdir(folder):
        return find_checkout(folder)
    return None

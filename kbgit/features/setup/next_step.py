"""Picks the one thing that a user should do next."""

from kbgit.base.errors import KbError
from kbgit.features.history.inbox import outdated_pages
from kbgit.features.setup.status import Status
from kbgit.features.setup.wiring.install import AGENTS, missing_entries
from kbgit.features.sync.remote import open_offer
from kbgit.vault.workspace import Workspace


def next_step(ws: Workspace, status: Status) -> str:
    """Return the most pressing step: first what is broken, then what waits, then sharing."""
    if not status.enabled:
        return "run `kb init` to turn the hooks on"
    if step := _unfinished_setup(ws, status):
        return step
    has_work_to_share = status.pages and status.unpushed and not status.pull_request
    is_waiting = status.pending and not (status.worker_running or status.capture_paused)
    steps = (
        (status.failures, "run `kb doctor` to see what failed"),
        (status.removal_command, f"run `{status.removal_command}`"),
        (status.held_edits, "run `kb lint` to see why your edits are held"),
        (status.proposals or status.disputes, "run `kb review`"),
        (status.commit and outdated_pages(ws), "run `kb review` for pages that the code has left"),
        (status.hand_edits, "run `kb commit` to save your edits"),
        (is_waiting, "run `kb compile`"),
        (status.capture_paused, "run `kb capture --resume` when kb may listen again"),
        (status.behind, "run `kb pull`"),
        (has_work_to_share, "run `kb push` to share what was learned"),
        (not status.agents, "run `kb init --agent claude`, or `codex` or `gemini`"),
    )
    for applies, step in steps:
        if applies:
            return step
    return "work with your agent as usual"


def _unfinished_setup(ws: Workspace, status: Status) -> str:
    """Return the step that an upgrade or a teammate's remote still needs, or ""."""
    try:
        if any(missing_entries(AGENTS[name]) for name in AGENTS if name in status.agents):
            return "run `kb init` to bring your agent's hooks up to date"
        if offer := open_offer(ws):
            return f"run `{offer.join_command}` if that is your team's memory"
    except KbError:
        return "run `kb doctor` to see which file kb cannot read"
    return ""

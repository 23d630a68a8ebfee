"""Picks the one thing that a user should do next."""

from kbgit.features.setup.status import Status


def next_step(status: Status) -> str:
    """Return the most pressing step: first what is broken, then what waits, then sharing."""
    is_waiting = status.pending and not (status.worker_running or status.capture_paused)
    steps = (
        (not status.enabled, "run `kb init` to turn the hooks on"),
        (status.failures, "run `kb doctor` to see what failed"),
        (status.removal_command, f"run `{status.removal_command}`"),
        (status.held_edits, "run `kb lint` to see why your edits are held"),
        (status.proposals or status.disputes, "run `kb review`"),
        (status.hand_edits, "run `kb commit` to save your edits"),
        (is_waiting, "run `kb compile`"),
        (status.capture_paused, "run `kb capture --resume` when kb may listen again"),
        (status.behind, "run `kb pull`"),
        (status.unpushed and not status.pull_request, "run `kb push` to share what was learned"),
        (not status.agents, "run `kb init --agent claude`, or `codex` or `gemini`"),
    )
    for applies, step in steps:
        if applies:
            return step
    return "work with your agent as usual"

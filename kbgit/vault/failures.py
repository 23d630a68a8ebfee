"""Records a background task's failure. Hooks show it to agents, so it is screened first."""

from kbgit.base import failures
from kbgit.base.paths import Places
from kbgit.privacy.screen import screened_mixture


def record_failure(places: Places, task: str, message: str) -> None:
    failures.record_failure(places, task, screened_mixture(message))

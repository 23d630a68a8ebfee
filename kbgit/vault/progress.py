"""How a long operation tells its caller how far it is."""

from collections.abc import Callable

# Called with what is being done, how many of its parts are finished, and how many there are.
OnStep = Callable[[str, int, int], None]


def ignore_steps(stage: str, done: int, total: int) -> None:
    """The `OnStep` for a caller that shows nothing."""

"""Marks each commit with the clone that made it, and whether a person asked for it.

A name and an address cannot tell this: one person's two machines share them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kbgit.store.message import Trailers

CLONE = "Kb-Clone"
BACKGROUND = "Kb-Background"

_is_background = ContextVar("is_background", default=False)


@contextmanager
def in_background() -> Iterator[None]:
    """Mark the commits made inside as kb's own work, which a bare rollback passes over."""
    token = _is_background.set(True)
    try:
        yield
    finally:
        _is_background.reset(token)


def clone_mark(vault_id: str) -> str:
    return vault_id[:8]


def authorship_trailers(vault_id: str) -> Trailers:
    trailers = [(CLONE, clone_mark(vault_id))]
    if _is_background.get():
        trailers.append((BACKGROUND, "true"))
    return tuple(trailers)

"""A text's words as search sees them, for comparing what two texts are about."""

import threading
from functools import lru_cache

from kbgit.rank.terms import Analyzer


@lru_cache(maxsize=8)
def _analyzer(_thread: int) -> Analyzer:
    """One for each thread, since it holds a SQLite connection."""
    return Analyzer()


@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_analyzer(threading.get_ident()).query_terms(text)))

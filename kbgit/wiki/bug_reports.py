"""Matches the report of a fix with the report of the bug that it ends."""

from kbgit.wiki.stems import stems

_REPORT_WORDS = "bug issue problem known open still fix fixed found left unfixed yet root cause"
_LEAST_SHARED = 0.6


def fixes(fix: str, bug: str) -> bool:
    """Return True if the two reports are plainly about the same thing."""
    fixed, broken = (set(stems(text)).difference(stems(_REPORT_WORDS)) for text in (fix, bug))
    shared = len(fixed & broken)
    return shared >= 2 and shared >= _LEAST_SHARED * min(len(fixed), len(broken))

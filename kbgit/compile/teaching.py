"""What a page must never teach: a tool's own advice, or a command that is not safe."""

import re
from collections.abc import Sequence

from kbgit.compile.instructions import is_directive
from kbgit.local.command_safety import why_unsafe
from kbgit.wiki.evidence import Evidence

_CODE_SPAN = re.compile(r"(`+) ?(.+?) ?\1")
_WARNING = re.compile(
    r"(?i)\b(?:never|not|don['’]t|avoid|instead of|rather than|forbidden|blocked|refuse[sd])\b"
)


def code_spans(text: str) -> list[str]:
    return [found[2] for found in _CODE_SPAN.finditer(text)]


def takes_advice(text: str, advice: Sequence[Evidence], others: Sequence[Evidence]) -> bool:
    """Return True if `text` gives a command that a tool's `advice` has and no other quote does."""
    advised = " ".join(quote.text for quote in advice)
    shown = " ".join(quote.text for quote in others)
    for span in code_spans(text):
        is_the_error_itself = is_directive(span) and not why_unsafe(span)
        if span in advised and span not in shown and not is_the_error_itself:
            return True
    return False


def why_not_teachable(text: str) -> str:
    """Return what is wrong with a command that `text` recommends, or "" if nothing is.

    A sentence that warns against the command may name it.
    """
    for found in _CODE_SPAN.finditer(text):
        problem = why_unsafe(found[2])
        clause = re.split(r"[.;:,] ", _CODE_SPAN.sub("", text[: found.start()]))[-1]
        if problem and not _WARNING.search(clause):
            return f"`{found[2]}` {problem}"
    return ""

"""What a page must never teach: a tool's own advice, or a command that is not safe."""

import re
from collections.abc import Sequence

from kbgit.base.command_safety import why_unsafe
from kbgit.features.compile.checks.instructions import is_directive
from kbgit.wiki.evidence import Evidence

_CODE_SPAN = re.compile(r"(`+) ?(.+?) ?\1")
_WARNING = re.compile(
    r"(?i)\b(?:never|not|don['’]t|avoid|instead of|rather than|forbidden|blocked|refuse[sd])\b"
)
_RECOMMENDING = re.compile(
    r"(?i)\b(?:run|ran|rerun|use[sd]?|pass|add|set|try|do|with|by|via|then|needs?|must|should|fix)"
    r"(?:n?ing)?\b|^\W*$"
)
_DESCRIBING = re.compile(
    r"(?i) (?:deletes|removes|destroys|drops|skips|fails|does not|doesn['’]t)\b"
)
_HELPING = re.compile(r"(?i)\b(?:work(?:s|ed|around)|fix(?:e[sd])?|solve[sd]|helps|gets past)\b")
# A program with arguments, a setting before one, or a bare option. Not a symbol or a message.
_COMMAND_SHAPE = re.compile(r"[a-z./][\w./-]* (?![(=])|[A-Z_]+=|--?[a-z]")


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

    A sentence may name such a command to warn against it, or to say what harm it does.
    """
    for found in _CODE_SPAN.finditer(text):
        command, after = found[2], text[found.end() :]
        before = re.split(r"[.;:,] ", _CODE_SPAN.sub("", text[: found.start()]))[-1]
        if not _COMMAND_SHAPE.match(command) or _WARNING.search(before):
            continue
        is_advice = _RECOMMENDING.search(before) and not _DESCRIBING.match(after)
        problem = why_unsafe(f"program {command}" if command.startswith("-") else command)
        if problem and (is_advice or _HELPING.search(after)):
            return f"`{command}` {problem}"
    return ""

"""Matches paths against `.gitignore` patterns. `fnmatch` would import `re`, too slow for hooks."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def covers(patterns: "Sequence[str]", path: str) -> bool:
    """Return True if the patterns cover a file or folder, which need not exist.

    The last pattern that matches the longest part of the path decides, so `!` can make an
    exception even inside a folder that is covered.
    """
    names = path.strip("/").split("/")
    for depth in range(len(names), 0, -1):
        for pattern in reversed(patterns):
            if _matches(pattern.removeprefix("!"), names[:depth]):
                return not pattern.startswith("!")
    return False


def plain_part(pattern: str) -> str:
    """Return text that is in every path which the pattern matches. It may be empty."""
    text = pattern.removeprefix("!").partition("[")[0]
    for mark in "*?\\":
        text = text.replace(mark, "/")
    return max([piece for piece in text.split("/") if piece != "."], key=len, default="")


def _matches(pattern: str, names: list[str]) -> bool:
    """Return True if the pattern names this very path. With no inner slash, it may be anywhere."""
    pattern = pattern.rstrip("/")
    steps = [step for step in pattern.split("/") if step not in ("", ".")]
    if not steps:
        return False
    if "/" not in pattern:
        steps.insert(0, "**")
    reached = {0}  # How many names the steps so far can have used up.
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _is_name(step, names[at])}
        if not reached:
            return False
    return len(names) in reached


def _is_name(step: str, name: str) -> bool:
    """Return True if one step of a pattern matches one file or folder name."""
    reached = {0}  # How many characters of the name the step so far can have used up.
    while step and reached:
        token = _first_token(step)
        step = step[len(token) :]
        if token == "*":
            reached = set(range(min(reached), len(name) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(name) and _is_char(token, name[at])}
    return len(name) in reached


def _first_token(step: str) -> str:
    """Return the step's first character, escaped character or `[...]` class."""
    if step[0] == "\\":
        return step[:2]
    if step[0] == "[" and (end := step.find("]", 2)) > 0:
        return step[: end + 1]
    return step[0]


def _is_char(token: str, char: str) -> bool:
    if token == "?":
        return True
    if len(token) < 3:
        return token[-1] == char
    members = token[1:-1]
    if members[0] in "!^":
        return not _is_in_class(members[1:], char)
    return _is_in_class(members, char)


def _is_in_class(members: str, char: str) -> bool:
    while members:
        if len(members) > 2 and members[1] == "-":
            low, high, members = members[0], members[2], members[3:]
        else:
            low, high, members = members[0], members[0], members[1:]
        if low <= char <= high:
            return True
    return False

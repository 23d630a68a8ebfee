"""Finds a value that a page quotes, alone as `staging` or with its key as `--project staging`."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from kbgit.code.file_kinds import TEST_FILE, only_mentions_names
from kbgit.code.syntax.languages import language_of
from kbgit.wiki.quoted_names import VALUE_SPELLING, key_and_value

_QUOTE = r"""["'`]"""
_END = r"(?![\w-]|[.:/@+]\w)"
_AFTER_OPTION = re.compile(rf"--[\w-]+[ =]{_QUOTE}?$")
_WHOLE_STRING = re.compile(r"""(["'`])([\w.:/@+-]+)\1""")
_NEARLY = 0.9
_AFTER_KEY = re.compile(r"(?:=|:\s|^\s*-\s)\s*$")


def value_pattern(text: str) -> re.Pattern[str]:
    """Return a pattern for the value in a line of code. Its group 1 is the value itself."""
    key, value = key_and_value(text)
    lead = r"(?<![\w-])"
    if key.startswith("--"):
        # The option and its value may be two items of a list.
        lead += rf"{re.escape(key)}(?:\s+|=|{_QUOTE},\s*){_QUOTE}?"
    elif key:
        declared_type = r"(?::\s*\w+\s*|\s\w+\s*)?"
        lead += rf"{re.escape(key)}{_QUOTE}?{declared_type}\s*(?:[:?]?=|:)\s*{_QUOTE}?"
    return re.compile(f"{lead}({re.escape(value)}){_END}")


def is_set(text: str, path: str, line: str) -> bool:
    """Return whether the line gives this as a whole value: in quotes, or to an option or a key."""
    if TEST_FILE.search(path) or only_mentions_names(path):
        return False
    key, _ = key_and_value(text)
    for match in value_pattern(text).finditer(line):
        before, after = line[: match.start(1)], line[match.end(1) :]
        is_in_quotes = before.endswith(tuple("\"'`")) and after.startswith(before[-1])
        is_in_settings = not language_of(path) and _AFTER_KEY.search(before)
        if key or is_in_quotes or is_in_settings or _AFTER_OPTION.search(before):
            return True
    return False


def must_be_set(text: str) -> bool:
    """Return True for a value such as `team/reports`, which no code has by chance or as a symbol.

    Where the code only speaks of it, in help or in a test, it may well be out of date there too.
    """
    return not key_and_value(text)[0] and bool(re.search("[/:@-]", text))


def is_constant(text: str, lines: Iterable[str]) -> bool:
    """Return whether one of the lines makes this value a constant, and so the project's own."""
    constant = re.compile(
        rf"\s*(?:[a-z]+\s)*[A-Z]\w*(?::?\s+\w+)?\s*=\s*{_QUOTE}{re.escape(text)}{_QUOTE}"
    )
    return any(map(constant.match, lines))


def changed_value(text: str, old: list[str], new: list[str]) -> str:
    """Return `text` with the one value that took its value's place in these lines, or ""."""
    successors = set()
    for match in filter(None, map(value_pattern(text).search, old)):
        before, after = match.string[: match.start(1)], match.string[match.end(1) :]
        place = re.compile(
            rf"\s*{re.escape(before.lstrip())}({VALUE_SPELLING}){re.escape(after[:1])}"
        )
        successors |= _values_at(place, new) - _values_at(place, old)
    if len(successors) != 1 and must_be_set(text):
        # Its lines do not tell, but a new string that is nearly the same is its correction.
        successors = set(get_close_matches(text, _strings(new) - _strings(old), cutoff=_NEARLY))
    if len(successors) != 1:
        return ""
    start, _, end = text.rpartition(key_and_value(text)[1])
    return start + successors.pop() + end


def _strings(lines: list[str]) -> set[str]:
    return {match[2] for line in lines for match in _WHOLE_STRING.finditer(line)}


def _values_at(place: re.Pattern[str], lines: list[str]) -> set[str]:
    return {match[1] for match in map(place.match, lines) if match}

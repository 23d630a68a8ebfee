"""Edits JSON that has comments, one member at a time, so that the rest stays as it was typed."""

import json
import re
from dataclasses import dataclass
from typing import Any

_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """An object's key and value, or an array's item, with its offsets in the text."""

    key: str | int
    value: Any
    start: int
    value_start: int
    end: int


def comments(text: str) -> list[str]:
    """Return the comments in `text`, in order."""
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def without_comments(text: str) -> str:
    """Return `text` with spaces in place of its comments, so that every offset still holds."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    return _STRING_OR_COMMENT.sub(blank, text)


def rewritten(text: str, wanted: Any, indent: str) -> str:
    """Return `text`, whose line ends are LF, edited so that its value is `wanted`."""
    if not without_comments(text).strip():
        text += "\n{}\n"
    while json.loads(plain := without_comments(text)) != wanted:
        text = _edit_once(text, _skip(plain, 0), wanted, indent, depth=0)
    return text


def _edit_once(text: str, start: int, wanted: Any, indent: str, depth: int) -> str:
    """Remove the first difference between `wanted` and the value at `start`."""
    plain = without_comments(text)
    present, end = _DECODER.raw_decode(plain, start)
    if type(present) is not type(wanted) or not isinstance(wanted, dict | list):
        kept = _comment_lines(text[start:end])
        return text[:start] + kept + _dump(wanted, indent, depth) + text[end:]
    members = _members(plain, start)
    wanted_values = wanted if isinstance(wanted, dict) else dict(enumerate(wanted))
    # Of two members with one key, the last counts.
    for member in {member.key: member for member in members}.values():
        if member.key not in wanted_values:
            return _delete(text, member)
        if member.value == wanted_values[member.key]:
            continue
        if isinstance(wanted, list) and (member.value in wanted or len(present) > len(wanted)):
            return _delete(text, member)  # The items after it have moved up.
        return _edit_once(text, member.value_start, wanted_values[member.key], indent, depth + 1)
    if isinstance(wanted, list):
        addition = _dump(wanted[len(present)], indent, depth + 1)
    else:
        key = next(key for key in wanted if key not in present)
        addition = f"{json.dumps(key)}: {_dump(wanted[key], indent, depth + 1)}"
    return _append(text, members, end - 1, addition, indent, depth)


def _members(plain: str, start: int) -> list[_Member]:
    """Return the members of the object or array that opens at `start`."""
    members: list[_Member] = []
    position = _skip(plain, start + 1)
    while plain[position] not in "]}":
        key, value_start = len(members), position
        if plain[start] == "{":
            key, key_end = _DECODER.raw_decode(plain, position)
            value_start = _skip(plain, key_end)
        value, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, value, position, value_start, end))
        position = _skip(plain, end)
    return members


def _append(
    text: str, members: list[_Member], closer: int, addition: str, indent: str, depth: int
) -> str:
    """Add a last member on a line of its own, below any comment before the closing bracket."""
    before = text[:closer].rstrip()
    if members:
        before = before[: members[-1].end] + "," + before[members[-1].end :]
    return f"{before}\n{indent * (depth + 1)}{addition}\n{indent * depth}{text[closer:]}"


def _delete(text: str, member: _Member) -> str:
    """Remove a member and one comma beside it. Comments inside it stay."""
    plain = without_comments(text)
    before, after = text[: member.start], text[member.end :]
    following = plain[member.end :].lstrip()
    preceding = plain[: member.start].rstrip()
    if following.startswith(","):
        comma = len(after) - len(following)
        after = after[:comma] + after[comma + 1 :]
    elif preceding.endswith(","):
        before = before[: len(preceding) - 1] + before[len(preceding) :]
    kept = _comment_lines(text[member.start : member.end])
    if after.startswith("\n") and not kept:
        before = before.rstrip()
    return before + kept + after


def _comment_lines(text: str) -> str:
    return "".join(comment + "\n" for comment in comments(text))


def _dump(value: Any, indent: str, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)


def _skip(plain: str, position: int) -> int:
    """Return the offset of the next key, value or closing bracket."""
    separators = _SEPARATORS.match(plain, position)
    assert separators is not None
    return separators.end()

"""Removes secrets and private passages from text, before it is stored, shown or sent."""

import re
from collections.abc import Iterator
from typing import Any

from kbgit.privacy.passages import PRIVATE, public_part, readable_text
from kbgit.privacy.redact import redact
from kbgit.privacy.tags import cut_elements, find_elements

_UP_TO_LAST_CLOSING_TAG = re.compile(rf".*</{PRIVATE}>", re.IGNORECASE | re.DOTALL)


def screened(text: str) -> str:
    """Return one person's text, such as a document, without secrets and private passages."""
    return redact(cut_elements(text, PRIVATE)[0])


def screened_mixture(text: str) -> str:
    """Screen text of several authors, such as a prompt, a report or source code.

    Unlike in `screened`, a tag that is never closed stays, as it would take others' words with it.
    """
    kept, position = [], 0
    for element in find_elements(text, PRIVATE):
        if element.is_closed:
            end = element.end
        elif closing := _UP_TO_LAST_CLOSING_TAG.match(text, element.start):
            end = closing.end()
        else:
            break
        kept.append(text[position : element.start])
        position = end
    return redact("".join([*kept, text[position:]]))


def screened_values(value: Any) -> Any:
    """Return JSON data with `screened_mixture` applied to each of its strings."""
    strings = set(_strings(value))
    # One pass over everything is far faster than one for each string, and usually finds nothing.
    everything = "\n\n".join(sorted(strings))
    if screened_mixture(everything) == everything:
        return value
    return _replaced(value, {text: screened_mixture(text) for text in strings})


def screened_file(data: bytes) -> bytes:
    """Return a file as it may be shown. One with nothing to hide comes back byte for byte."""
    public = public_part(data) or b""
    text = readable_text(public)
    masked = redact(text)
    return public if masked == text else masked.encode("utf-8", "replace")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)


def _replaced(value: object, replacements: dict[str, str]) -> object:
    if isinstance(value, str):
        return replacements[value]
    if isinstance(value, dict):
        return {
            _replaced(key, replacements): _replaced(item, replacements)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_replaced(item, replacements) for item in value]
    return value

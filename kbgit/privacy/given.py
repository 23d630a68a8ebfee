"""Cleans words that a person or an agent hands to kb directly, rather than through a session."""

import re

from kbgit.privacy.screen import screened
from kbgit.wiki.decoding import decode

_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def plain_text(text: str) -> str:
    """Without what would make a page a binary file, or its properties unreadable."""
    try:
        data = text.encode("utf-8", "surrogateescape")  # An argument that was not UTF-8.
    except UnicodeEncodeError:
        data = text.encode("utf-8", "replace")
    return _CONTROL.sub("", decode(data))


def keepable(text: str) -> str:
    """Plain text with nothing private or secret."""
    return screened(plain_text(text))

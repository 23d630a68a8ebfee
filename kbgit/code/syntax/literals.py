"""Gives each string literal one spelling, whichever quotes it was written with."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPE = re.compile(rb"\\([xu][0-9A-Fa-f]{2}(?:(?<=u..)[0-9A-Fa-f]{2})?|.)", re.DOTALL)
_NEEDLESS = {b"\\'": b"'", b'\\"': b'"', b"\\\n": b""}


def string_parts(language: str, node: Node) -> list[bytes | Node] | None:
    """Return a string's text and the code embedded in it, or None if its source must do."""
    if language == "python":
        return _python_parts(node)
    text = node.text or b""
    if node.type != "string" or text[:1] not in (b"'", b'"'):
        return None
    if language == "ruby":
        # Between single quotes, Ruby reads neither escapes nor `#{}`.
        if any(child.type == "interpolation" for child in node.children):
            return None
        if text[:1] == b"'":
            return [_unquote(re.sub(rb"\\\\|\\(?!')", rb"\\\\", text[1:-1]))]
    return [_unquote(text[1:-1])]


def _unquote(content: bytes) -> bytes:
    """Remove the escapes that depend only on quoting and line length, and the case of hex ones."""

    def plain(match: re.Match[bytes]) -> bytes:
        escape, is_hex = match[0], len(match[1]) > 1
        if is_hex:
            return escape.lower()
        return _NEEDLESS.get(escape, escape)

    return _ESCAPE.sub(plain, content).replace(b"\n", rb"\n")


def _python_parts(node: Node) -> list[bytes | Node]:
    """Return a Python string's kind, then its text split at each `{expression}`.

    Adjacent strings are joined, as Python joins them.
    """
    strings = [node]
    if node.type != "string":
        strings = [child for child in node.named_children if child.type == "string"]
    parts: list[bytes | Node] = []
    text = prefix = b""
    for string in strings:
        source, offset = string.text or b"", string.start_byte
        prefix = (string.children[0].text or b"").lower()
        # The closing token of a raw string can swallow backslashes, so count the quotes.
        end = len(source) - len(prefix.lstrip(b"bfrtu"))
        start = len(prefix)
        for child in string.children:
            if child.type == "interpolation":
                text += _python_text(source[start : child.start_byte - offset], prefix)
                parts += (text, child)
                text, start = b"", child.end_byte - offset
        text += _python_text(source[start:end], prefix)
    # Of the prefixes, only `b` and `t` give a value of another type.
    kind = bytes(letter for letter in prefix if letter in b"bt")
    return [kind, *parts, text]


def _python_text(content: bytes, prefix: bytes) -> bytes:
    if b"f" in prefix or b"t" in prefix:
        content = content.replace(b"{{", b"{").replace(b"}}", b"}")
    if b"r" in prefix:
        content = content.replace(b"\\", b"\\\\")
    return _unquote(content)

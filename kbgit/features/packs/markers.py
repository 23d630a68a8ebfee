"""Puts a pack's block between markers in a file such as CLAUDE.md. The rest stays byte for byte."""

import re


def with_block(data: bytes, name: str, text: str | None) -> bytes:
    """`data` with the block set, or with None removed."""
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    start, end = (f"<!-- kb:{name} {word} -->".encode() for word in ("start", "end"))
    block = newline.join([start, *_inert(text).encode().split(b"\n"), end]) if text else b""
    if start not in data and end not in data:
        return data + (newline if data else b"") + block + newline if block else data
    before, _, rest = data.partition(start)
    if data.count(start) != 1 or data.count(end) != 1 or end not in rest:
        raise ValueError(f"does not have one start and one end marker for {name}")
    after = rest.partition(end)[2]
    if not block:
        return before.removesuffix(newline) + after.removeprefix(newline)
    return before + block + after


def _inert(text: str) -> str:
    """Agents load `@path` in these files as an import, and a comment could forge a marker."""
    return re.sub(r"(?<![\w`])@(?=\S)", "@ ", text).replace("<!--", "<! --")

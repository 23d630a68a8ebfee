"""Puts a pack's block between markers in a file such as CLAUDE.md. The rest stays byte for byte."""

import re


def with_block(data: bytes, name: str, text: str | None) -> bytes:
    """Return `data` with the pack's block set to `text`, or removed if there is no text.

    Raises ValueError if the file's markers do not pair up.
    """
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    start = f"<!-- kb:{name} start -->".encode()
    end = f"<!-- kb:{name} end -->".encode()
    block = b""
    if text:
        block = newline.join([start, *_inert(text).encode().split(b"\n"), end])
    if start not in data and end not in data:
        return _appended(data, block, newline)
    before, _, rest = data.partition(start)
    if data.count(start) != 1 or data.count(end) != 1 or end not in rest:
        raise ValueError(f"does not have one start and one end marker for {name}")
    after = rest.partition(end)[2]
    if not block:
        return before.removesuffix(newline) + after.removeprefix(newline)
    return before + block + after


def _appended(data: bytes, block: bytes, newline: bytes) -> bytes:
    if not block:
        return data
    if data:
        data += newline
    return data + block + newline


def _inert(text: str) -> str:
    """Break up `@path`, which agents load as an import, and `<!--`, which could forge a marker."""
    return re.sub(r"(?<![\w`])@(?=\S)", "@ ", text).replace("<!--", "<! --")

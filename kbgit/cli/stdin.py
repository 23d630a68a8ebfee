"""Reads the text that is piped to a command."""

import sys

from kbgit.base.errors import KbError
from kbgit.wiki.decoding import decode
from kbgit.wiki.limits import FILE_BYTES


def read_stdin() -> str:
    """Return the text on stdin. If it is too long, raise without reading the rest."""
    data = sys.stdin.buffer.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        raise KbError(f"stdin is over {FILE_BYTES >> 20} MiB", "pipe in only the part that matters")
    return decode(data)

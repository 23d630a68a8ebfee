"""Removes what a reader of a document would not see, and refuses binary files."""

import re
import unicodedata

from kbgit.features.ingest.readers.document import Unsupported
from kbgit.wiki.decoding import decode

# Bells, backspaces and terminal colours are left out, since logs are full of them.
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
_LINE_END = re.compile("\r*\n|[\r\x0b\x0c\x85\u2028\u2029]")
_SAMPLE_CHARS = 8192


def clean_text(data: bytes, declared: str = "") -> str:
    """Return a document's text, cleaned. `declared` is the encoding that a header claims."""
    text = decode(data, declared)
    if is_binary(text):
        raise Unsupported(
            "it is a binary file", "convert it to UTF-8 text, HTML, PDF or .docx first"
        )
    return clean(text)


def is_binary(text: str) -> bool:
    """Return True if more than one in a hundred of the first characters are control codes."""
    sample = text.rstrip("\0")[:_SAMPLE_CHARS]
    return len(_CONTROL.findall(sample)) > max(1, len(sample) // 100)


def clean(text: str) -> str:
    """Return the text with LF line ends, composed accents and no invisible characters."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))

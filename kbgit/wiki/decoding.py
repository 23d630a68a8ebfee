"""Turns the bytes of a file that a person or another program saved into text."""

import logging
import re

# The library may guess these from a few accents or signs, though hardly anyone still saves text
# in them. It reads such a file as Windows-1252 instead, as browsers do with ISO-8859-1.
_UNLIKELY_ENCODINGS = """
    cp273 cp424 cp437 cp500 cp720 cp737 cp775 cp850 cp852 cp856 cp857 cp858 cp860 cp861 cp862
    cp863 cp864 cp865 cp869 cp875 cp1006 cp1026 cp1125 cp1140 hp-roman8 ibm855 johab koi8-t kz1048
    ptcp154 iso-8859-1 iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-16
    maccyrillic macgreek maciceland maclatin2 macroman macturkish
""".split()
# A file that was converted to Windows line ends twice has two carriage returns.
_LINE_END = re.compile(r"\r\r?\n|\r")

# The library would print a warning about each file in which it replaces a byte.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes, declared: str = "") -> str:
    """Return a file's text, with LF line ends and without a byte order mark.

    Valid UTF-8 is always read as UTF-8, even if a header has `declared` another encoding.
    """
    from bs4 import UnicodeDammit  # Slow to import, and a search never needs it.

    text = UnicodeDammit(
        data,
        user_encodings=["utf-8", declared or "utf-8"],
        exclude_encodings=_UNLIKELY_ENCODINGS,
        is_html=True,
    ).unicode_markup
    return with_lf(text or "")


def with_lf(text: str) -> str:
    """Return the text with Windows and old Mac line ends changed to LF."""
    if "\r" not in text:
        return text
    return _LINE_END.sub("\n", text)


def as_text(data: bytes) -> str:
    """Return any file's text, or "" if the file is binary."""
    head = data[:8000]
    # Wide encodings have zero bytes too, but no zero characters.
    if data.startswith(b"%PDF") or (b"\0" in head and "\0" in decode(head)):
        return ""
    return decode(data)

"""The only place where commands print. Text is screened here, and cannot steer the terminal."""

import json
import os
import re
import sys
from typing import TextIO

from kbgit.privacy.screen import screened_mixture, screened_values

_COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
# Control characters, and the marks that reverse the direction of text.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Those of them that JSON does not escape by itself.
_CONTROL_IN_JSON = re.compile(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# No page can hold this mark, so kb's own colours can be told from a page's escapes.
_COLOUR_MARK = f"\0{os.urandom(4).hex()}:"
_OWN_COLOUR = re.compile(rf"{_COLOUR_MARK}(\d+);")


def painted(text: str, colour: str) -> str:
    """Return `text` marked so that `print_text` prints it in colour."""
    return f"{_COLOUR_MARK}{_COLOURS[colour]};{text}{_COLOUR_MARK}0;"


def print_text(text: str, stream: TextIO | None = None, end: str = "\n") -> None:
    """Print to `stream`, which is stdout by default."""
    first, *rest = _OWN_COLOUR.split(text)
    shown = [_printable(first)]
    for code, piece in zip(rest[::2], rest[1::2], strict=True):
        shown.append(f"\x1b[{code}m{_printable(piece)}")
    print("".join(shown), end=end, file=stream or sys.stdout, flush=True)


def print_json(data: object, indent: int | None = 2) -> None:
    """Print plain data, such as dicts, lists and strings, as JSON."""
    text = json.dumps(screened_values(data), ensure_ascii=False, indent=indent)
    print(_CONTROL_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def _printable(text: str) -> str:
    return screened_mixture(_CONTROL.sub("", text))

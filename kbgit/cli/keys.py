"""Reads single key presses from the terminal."""

import os
import sys

import typer

_END_OF_INPUT = (b"", b"\0", b"\x04")


def read_key() -> str:
    """Wait for one key, with no Enter. Return "" at the end of input."""
    if sys.platform == "win32":
        return typer.getchar()
    import termios
    import tty

    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    try:
        # typer's own reader would drop what was typed ahead.
        tty.setcbreak(terminal, termios.TCSANOW)
        key = os.read(terminal, 1)
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, settings)
    return "" if key in _END_OF_INPUT else key.decode("latin-1")

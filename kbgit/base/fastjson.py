"""JSON for hooks. The `json` package imports `re`, which costs more than a whole hook."""

from _json import encode_basestring_ascii, make_scanner


class _Options:
    """What the C scanner reads from a `json.JSONDecoder`."""

    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> object:
    """Return the first value in `text`. Raises ValueError if it is not JSON."""
    try:
        return make_scanner(_Options())(text.lstrip("\ufeff \t\r\n"), 0)[0]  # type: ignore[arg-type]
    # The scanner's own error class lives in `json`; without it, some versions raise SystemError.
    except (StopIteration, SystemError, RecursionError):
        raise ValueError("not valid JSON") from None


def quote(text: str) -> str:
    """Return `text` as a JSON string in ASCII, which no locale can garble."""
    return encode_basestring_ascii(text)

"""Estimates tokens without a tokenizer, erring high so that a budget holds."""

_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGITS = b"0123456789"
_SYMBOLS = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
# In UTF-8 the first byte gives a character's length.
_TWO_BYTE_STARTS = bytes(range(0xC0, 0xE0))
_THREE_BYTE_STARTS = bytes(range(0xE0, 0xF0))
_FOUR_BYTE_STARTS = bytes(range(0xF0, 0x100))

# Hundredths of a token for each character of a class.
_COSTS = (
    (_LETTERS, 22),
    (_LETTERS[26:], 20),
    (_DIGITS, 70),
    (_SYMBOLS, 75),
    (b" \t", 20),
    (b"\n", 100),
    (_TWO_BYTE_STARTS, 70),
    (_THREE_BYTE_STARTS, 140),
)
_FOUR_BYTE_COST = 300  # More than the table below can hold.


def _cost_of_each_byte() -> bytearray:
    table = bytearray(256)
    for kind, cost in _COSTS:
        for byte in kind:
            table[byte] += cost
    return table


_COST_OF_BYTE = _cost_of_each_byte()


def count_tokens(text: str) -> int:
    data = text.encode("utf-8", "replace")
    cost = sum(data.translate(_COST_OF_BYTE))
    if not text.isascii():
        cost += _FOUR_BYTE_COST * (len(data) - len(data.translate(None, _FOUR_BYTE_STARTS)))
    return (cost + 99) // 100


def clip(text: str, tokens: int) -> str:
    """Return as much of `text` as fits in `tokens`, with an ellipsis if some was cut."""
    if count_tokens(text) <= tokens:
        return text
    fits, too_long = 0, min(len(text), max(tokens, 0) * 5 + 1)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        if count_tokens(text[:middle] + "…") <= tokens:
            fits = middle
        else:
            too_long = middle
    word_end = max(text.rfind(" ", 0, fits + 1), text.rfind("\n", 0, fits + 1))
    # Chinese and Japanese have no spaces, so the last one may be a whole sentence back.
    if word_end > max(fits - 20, 0) and text[fits - 1] < "\u2e80":
        fits = word_end
    kept = text[:fits].rstrip()
    if not kept:
        return ""
    return kept + "…"

"""Reduces text to the letters that people type when they search for it."""

import unicodedata

# Marks that writers may leave out: accents, Hebrew points, Arabic and Syriac vowels, and the nukta.
# Other marks, such as the vowels of Indic scripts and Thai, are part of a word's spelling.
_OPTIONAL_MARKS = (
    ("\u0300", "\u036f"),
    ("\u0483", "\u0487"),
    ("\u0591", "\u074a"),
    ("\u093c", "\u093c"),
    ("\u1ab0", "\u1aff"),
    ("\u1dc0", "\u1dff"),
)
# Letters that Unicode does not take apart, each with what is typed for it.
_LETTERS = "łl øo đd ðd ħh ŧt ŋn əe ɓb ɗd ƙk æae œoe þth ґг"
_PLAIN = {
    **{ord(entry[0]): entry[1:] for entry in _LETTERS.split()},
    **{ord(entry[0].upper()): entry[1:].title() for entry in _LETTERS.split()},
    ord("ı"): "i",
    ord("’"): "'",
    ord("ʼ"): "'",
    # Arabic and Persian keyboards have different forms of alef, yeh, kaf and heh.
    0x0671: "\u0627",
    0x0649: "\u064a",
    0x06CC: "\u064a",
    0x06A9: "\u0643",
    0x0629: "\u0647",
    # A soft hyphen, a word joiner and the Arabic tatweel only shape a word.
    0x00AD: "",
    0x2060: "",
    0x0640: "",
}


def as_typed(text: str) -> tuple[str, set[str]]:
    """Return the text in plain letters and digits, and the marks that belong to its words."""
    parted = unicodedata.normalize("NFKD", text).translate(_PLAIN)
    plain = unicodedata.normalize("NFC", "".join(map(_typed_character, parted)))
    marks = {char for char in plain if _is_mark(char)}
    return plain, {char for char in marks if not "\ufe00" <= char <= "\ufe0f"}


def _typed_character(char: str) -> str:
    if char.isdecimal():
        return str(int(char))
    if _is_mark(char) and any(first <= char <= last for first, last in _OPTIONAL_MARKS):
        return ""
    return char


def _is_mark(char: str) -> bool:
    return unicodedata.category(char)[0] == "M"

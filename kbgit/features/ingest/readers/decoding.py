"""Bytes in any common encoding, with any line ends, to clean text."""

import codecs
import re
import unicodedata

from kbgit.features.ingest.readers.document import Unsupported

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r"),
    *("cp932", "euc_jp", "gb18030", "big5", "cp949", "mac_roman", "cp850"),
]
_CONTROL_BYTES = re.compile(rb"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
_LINE_END = re.compile("\r*\n|[\r\x0b\x0c\x85\u2028\u2029]")
_WESTERN_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüßœ"
_WESTERN_SIGNS = "€£¥©®™°±×÷µ§«»¿¡‘’“”„…–—•·½¼²\xa0"


def decode(data: bytes, declared: str = "") -> str:
    """The text of a file. `declared` is the encoding that a header claims."""
    return clean(_decode(data, declared))


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))


def _decode(data: bytes, declared: str) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if wide := _unmarked_utf16(data):
        return data.decode(wide, "replace")
    head = data.rstrip(b"\0")[:8192]
    if len(_CONTROL_BYTES.findall(head)) > max(1, len(head) // 100):
        raise Unsupported("it is a binary file", "convert it to text, HTML, PDF or .docx first")
    # Headers often claim Latin-1 for UTF-8, while legacy text is almost never valid UTF-8.
    order = (declared, "utf-8") if "2022" in declared else ("utf-8", declared)
    for encoding in filter(None, order):
        try:
            name = codecs.lookup(encoding).name
            return data.decode("cp1252" if name == "iso8859-1" else name)
        except (UnicodeError, LookupError):
            continue
    return _guess(data)


def _unmarked_utf16(data: bytes) -> str:
    even, odd = data[0:2000:2], data[1:2000:2]
    for zeros, letters, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > 0.6 * len(zeros) and letters.count(0) <= 0.02 * len(letters):
            return encoding
    return ""


def _guess(data: bytes) -> str:
    lenient = data.decode("utf-8", "replace")
    broken = lenient.count("\ufffd")
    if sum(not c.isascii() for c in lenient) > 10 * broken:
        return lenient  # UTF-8 with a stray byte.
    # Statistics misjudge text that has only a few accents, so try the usual cases first.
    for encoding in ("cp1252", "mac_roman"):
        if _looks_western(text := data.decode(encoding, "replace")):
            return text
    import charset_normalizer

    best = charset_normalizer.from_bytes(data, cp_isolation=_LEGACY).best()
    return data.decode("cp1252", "replace") if best is None else str(best)


def _looks_western(text: str) -> bool:
    foreign = [c for c in text if not c.isascii()]
    known = all(c.lower() in _WESTERN_LETTERS or c in _WESTERN_SIGNS for c in foreign)
    garbled = re.search(r"[À-ÿ]{4}|[a-z][À-Ý]|[a-z][“”„…•·«»][a-z]", text)
    return known and not garbled and len(foreign) < 0.3 * len(text)

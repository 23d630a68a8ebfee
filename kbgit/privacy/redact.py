"""Finds and masks secrets: by their shape, by the name or syntax around them, or as random text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kbgit.privacy.cues import CueFinder
from kbgit.privacy.detectors import labels, names, phrases, syntax
from kbgit.privacy.detectors.randomness import random_strings
from kbgit.privacy.detectors.shapes import LOOSE_SHAPES, TOKEN_SHAPES, has_token_shape
from kbgit.privacy.detectors.tables import secrets_in_tables

MASK = "[REDACTED]"

_MOST_PASSES = 3
_SHORTEST_LOOSE_TOKEN = 37

_Span = tuple[int, int, str]

# Most texts need few of the patterns, and compiling all of them would slow every write.
_ANY_TOKEN = (
    # A token may follow an escaped line end or a percent-encoded character, but not a word.
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))" f"(?:{'|'.join(TOKEN_SHAPES.values())})"
)

_KEY_START = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d: [\w-]{1,30}"
)
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|Private-MAC: \w+")
# A long run of base64, or a line that holds nothing else.
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{16}|(?:\n|\\n)[A-Za-z0-9+/=]{4,}+(?:\r?\n|\\[rn])")
# What is left of a key whose end was cut off: header lines, then lines of base64.
_KEY_REST = re.compile(
    r"(?:(?:[\s>\"',+]|\\[nr]|\d{1,6}[\t→])*+"
    r"(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\r?\n|\\n|\Z)|[A-Z][\w-]{3,20}: [^\n\\]*+))++"
)

# No token holds a "?", which is also what a character outside ASCII is encoded as.
_TOKEN_BYTES = set(range(ord("!"), ord("~") + 1)) - {ord("?")}
_X_OR_BLANK = b"".join([b"x" if byte in _TOKEN_BYTES else b" " for byte in range(256)])
_SHORTEST_TOKEN = b"x" * 17
# Text that is pasted from a web page or a chat often has no-break spaces between its words.
_ODD_SPACE = r"[\xa0\u2000-\u200a\u202f\u205f\u3000]"
_FOREIGN_LETTER = r"[\u00c0-\u1fff\u3040-\ud7ff]"
_END_OF_LINK = r"[A-Za-z]{1,30}\|[^\[\]|\n]{0,200} [^\[\]|\n]{0,200}\]\]"

_CUE_FINDER = CueFinder([*labels.CUES, *names.CUES, *phrases.CUES, *syntax.CUES])


@dataclass(frozen=True)
class Secret:
    kind: str
    start: int
    end: int
    line: int


def redact(text: str) -> str:
    """Return `text` with each secret replaced, whole, by the mask."""
    # Where two secrets are run together, masking one can be what reveals the other.
    for _ in range(_MOST_PASSES):
        if not (secrets := find_secrets(text)):
            break
        text = _masked(text, secrets)
    return text


def _masked(text: str, secrets: list[Secret]) -> str:
    pieces, position = [], 0
    for secret in secrets:
        pieces += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*pieces, text[position:]])


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in `text`, in order. Ones that overlap are joined."""
    if not text.isascii():
        text = re.sub(_ODD_SPACE, " ", text)  # One character for one, so no position moves.
    lower = _lower_case(text)
    long_words = list(_long_words(text))
    spans = [*_private_keys(text)]
    if long_words:
        spans += _by_shape(text, long_words)
    if cues := _CUE_FINDER.cues_in(lower):
        spans += syntax.secrets_by_syntax(text, cues)
        spans += names.named_secrets(text, lower, cues)
        spans += phrases.passphrases(text, cues)
        # The broader rules know less well where a value ends, so they only fill in what is left.
        spans += _outside(spans, labels.labelled_passwords(text, lower, cues))
        spans += _outside(spans, secrets_in_tables(text, lower, labels.labels_among(cues)))
        spans = [span for span in spans if not _is_across_a_links_bar(text, span)]
    if long_words:
        spans += _outside(spans, random_strings(text, long_words))
    return _joined(text, spans)


def _is_across_a_links_bar(text: str, span: _Span) -> bool:
    """In `[[Password policy|2. Policy]]`, what looks like a password is two plain words."""
    start, _, kind = span
    return kind == "password" and bool(re.compile(_END_OF_LINK).match(text, start))


def _long_words(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each run of printable ASCII that is long enough to hold a token."""
    # Plain searches in this outline of the text are ten times faster than a pattern.
    outline = text.encode("ascii", "replace").translate(_X_OR_BLANK) + b" "
    end = 0
    while (start := outline.find(_SHORTEST_TOKEN, end)) >= 0:
        end = outline.index(b" ", start)
        yield start, end


def _joined(text: str, spans: list[_Span]) -> list[Secret]:
    found: list[Secret] = []
    line, counted = 1, 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if found and start <= found[-1].end:
            last = found[-1]
            found[-1] = Secret(last.kind, last.start, max(end, last.end), last.line)
        else:
            line += text.count("\n", counted, start)
            counted = start
            found.append(Secret(kind, start, end, line))
    return found


def _lower_case(text: str) -> str:
    """Return `text` in lower case and of the same length, to search for words in."""
    if text.isascii() or not re.search(_FOREIGN_LETTER, text):
        # ASCII is searched several times faster.
        return text.encode("ascii", "replace").lower().decode()
    return text.replace("İ", "I").lower()  # That letter's lower case is two characters.


def _outside(known: list[_Span], candidates: Iterable[_Span]) -> list[_Span]:
    """Return the candidates that overlap none of the known spans."""
    starts, ends = sorted(span[0] for span in known), sorted(span[1] for span in known)
    return [
        span for span in candidates if bisect_left(starts, span[1]) == bisect_right(ends, span[0])
    ]


def _by_shape(text: str, long_words: list[tuple[int, int]]) -> Iterator[_Span]:
    may_hold_token = has_token_shape(" ".join([text[start:end] for start, end in long_words]))
    for start, end in long_words:
        if may_hold_token:
            yield from _tokens(text, start, end)
        if end - start < _SHORTEST_LOOSE_TOKEN:
            continue
        for kind, shape in LOOSE_SHAPES.items():
            for match in re.compile(shape, re.ASCII).finditer(text, start, end):
                yield *match.span(), kind


def _tokens(text: str, start: int, end: int) -> Iterator[_Span]:
    for match in re.compile(_ANY_TOKEN, re.ASCII).finditer(text, start, end):
        kinds = (k for k, shape in TOKEN_SHAPES.items() if re.match(shape, match[0], re.ASCII))
        yield *match.span(), next(kinds)


def _private_keys(text: str) -> Iterator[_Span]:
    if "PRIVATE KEY" not in text and "PuTTY" not in text:
        return
    starts = list(_KEY_START.finditer(text))
    limits = [*(start.start() for start in starts[1:]), len(text)]
    for start, limit in zip(starts, limits, strict=False):
        end = _KEY_END.search(text, start.end(), limit) or _KEY_REST.match(text, start.end(), limit)
        # Prose that only mentions the markers holds no key.
        if end and _KEY_MATERIAL.search(text, start.end(), end.end()):
            yield start.start(), end.end(), "private-key"

"""Finds and masks secrets: by their shape, and by the name or syntax around them.

Randomness alone is never a reason, so commit ids, UUIDs and checksums survive.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kbgit.privacy.redact_names import named_secrets, stands_for_a_secret
from kbgit.privacy.redact_phrases import passphrases
from kbgit.privacy.redact_shapes import LOOSE_SHAPES, TOKEN_SHAPES

MASK = "[REDACTED]"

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

_VALUE = r"""(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`]++)"""
_COMMAND = r"[^\n|;&]{0,200}?"
# Kind, words of which the text must hold one for the pattern to be worth running, and pattern.
_BY_SYNTAX = (
    # The last @ ends the password, which people paste without escaping.
    ("url-password", ["://"],
     r"://[^\s/:@\"'`]{0,100}+:(?!\d{1,5}[/?#])(?P<value>[^\s\"'`]{1,200})@[\w\[]"),
    ("url-token", ["://"], r"://(?P<value>[\w-]{24,200}+)@[\w\[]"),
    ("url-signature", ["sig=", "signature="],
     r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=(?P<value>[\w%+/=-]{20,}+)"),
    ("authorization", ["authorization"],
     r"(?i:authorization)\\?[\"']?\]?\s{0,3}[:=,]\s{0,3}\\?[\"']?"
     r"(?i:basic|bearer|token|apikey|bot) (?P<value>[\w.~+/=-]{8,}+)"),
    ("bearer-token", ["bearer "], r"[Bb]earer (?=[\w.~+/=-]{0,40}\d)(?P<value>[\w.~+/=-]{16,}+)"),
    ("cookie", ["cookie: "],
     r"(?i:cookie): (?P<value>[\w.-]{1,60}+=[^\s;\"'`]{8,}+(?:; ?[^\s;\"'`]++)*+)"),
    ("command-password", [" -p"], rf"\b(?:mysql|mariadb)\w{{0,5}} {_COMMAND}(?<= )-p{_VALUE}"),
    ("command-password", [" -p"],
     rf"\b(?:sshpass|(?:docker|podman|az) login) {_COMMAND}(?<= )-p ?{_VALUE}"),
    ("command-password", ["redis-cli"], rf"\bredis-cli {_COMMAND}(?<= )-a {_VALUE}"),
    ("command-password", ["curl "],
     rf"\bcurl {_COMMAND}(?<= )(?:-u|--user)[ =]?[^\s:]{{0,80}}:{_VALUE}"),
    ("command-password", ["setx ", "setenv ", "set -"],
     rf"\b(?:setx|setenv|set -[gU]?x) \w{{0,60}}(?:PASSWORD|SECRET|TOKEN|_KEY) {_VALUE}"),
    ("command-password", ["mongo"], rf"\bmongo(?:sh|dump|restore)? {_COMMAND}(?<= )-p {_VALUE}"),
    ("command-password", ["sqlcmd ", "zip "],
     rf"\b(?:sqlcmd|(?:un)?zip) {_COMMAND}(?<= )-P {_VALUE}"),
    ("command-password", ["ssh-keygen "],
     rf"\bssh-keygen {_COMMAND}(?<= )-[NP] (?![\"']{{2}}){_VALUE}"),
    ("command-password", ["htpasswd "],
     rf"\bhtpasswd -[aci-zA-Z]{{0,3}}b[cB]{{0,2}} \S++ \S++ {_VALUE}"),
    ("command-password", [" pass:"], rf" -pass(?:in|out|word)? pass:{_VALUE}"),
    ("command-password", ["-storepass ", "-keypass "], rf" -(?:store|key)pass {_VALUE}"),
    ("command-password", ["--password-stdin"],
     rf"\becho (?:-n )?{_VALUE} ?\|{_COMMAND}--password-stdin"),
    ("command-password", ["gh secret set "],
     rf"\bgh secret set {_COMMAND}(?<= )(?:--body|-b) {_VALUE}"),
    ("password", ["requirepass ", "masterauth "],
     rf"(?m)(?:^[ \t]{{0,20}}|--)(?:requirepass|masterauth) {_VALUE}(?=[ \t]*+\r?$| --)"),
    ("password", ["psk="], rf"(?m)^[ \t]{{0,20}}(?:wpa_)?psk={_VALUE}\r?$"),
    ("pgpass-password", [":5432:"],
     r"(?m)^[\w.*-]{1,100}:5432:[\w*-]++:[\w-]++:(?P<value>\S++)\r?$"),
    ("password", ["define("],
     r"\bdefine\( ?['\"]\w{0,60}(?:PASSWORD|_PASS|SECRET)['\"], ?['\"](?P<value>[^'\"\n]{3,200})"),
    ("password", ["auth=(", "basicauth("],
     r"(?:\bauth=|BasicAuth)\(['\"][^'\"\n]{1,80}['\"], ?['\"](?P<value>[^'\"\n]{3,200})['\"]\)"),
    ("password", [" / "],
     r"(?i:login|creds|credentials)(?: is| are|:) [\w.@-]{2,60} / "
     r"(?P<value>(?=[^\s\d]{0,60}\d)[^\s\"'`]{5,60}[\w!])"),
    ("pin", ["pin is ", "pin: ", "pin code"], r"\bPIN(?: code)?(?: is|:) (?P<value>\d{4,8})\b"),
    ("sql-password", ["identified by ", "password '"],
     r"(?:(?i:identified by|with password)|PASSWORD) (?P<value>'[^'\n]++'|\"[^\"\n]++\")"),
    # Values with spaces, which only their surroundings delimit.
    ("password", [";password=", ";pwd="], r"(?i:;(?:password|pwd))=(?P<value>[^;\n\"'`]{3,80});"),
    ("password", ["password: |", "password: >"],
     r"(?i:password): [|>]-?\r?\n[ \t]++(?P<value>[^\r\n]++)"),
    ("password", ["_password |", "_secret |", "_token |", "_key |"],
     r"\| \w{1,60}_(?:PASSWORD|SECRET|TOKEN|API_KEY) \| (?P<value>(?=[^\s|]*\d)[^\s|]{6,}+) \|"),
    # A shell word goes on through quotes and escapes, and over a continued line.
    ("password", ["export "],
     r"\bexport \w{0,60}(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET)="
     r"(?:\\\r?\n ?)?(?P<value>(?:\\ |[^\s\"'`\\;]|(?<=\w)[\"'](?=\w))++)(?<![.,)])"),
    ("netrc-password", ["password "], r"\blogin \S{1,100}\s{1,20}password (?P<value>\S++)"),
)  # fmt: skip
_PRINTABLE_TO_X = b" " * 33 + b"x" * 94 + b" " * 129
_LONG_WORD = re.compile(r"[!-~]{17,}")


@dataclass(frozen=True)
class Secret:
    kind: str
    start: int
    end: int
    line: int


def redact(text: str) -> str:
    """`text` with each secret replaced, whole, by the mask."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], MASK]
        position = secret.end
    return "".join([*pieces, text[position:]])


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order. Ones that overlap are joined."""
    # Lower case by ASCII alone, because `str.lower` can change the length.
    plain = text.encode("ascii", "replace")
    lower = plain.lower().decode()
    spans = [*_private_keys(text)]
    # Most pages have no word as long as a token, which this finds ten times faster than a pattern.
    if b"x" * 17 in plain.translate(_PRINTABLE_TO_X):
        spans += _by_shape(text)
    spans += [*_by_syntax(text, lower), *named_secrets(text, lower), *passphrases(text, lower)]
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


def _by_shape(text: str) -> Iterator[_Span]:
    any_token = re.compile(_ANY_TOKEN, re.ASCII)
    for word in _LONG_WORD.finditer(text):
        for match in any_token.finditer(text, *word.span()):
            kinds = (k for k, shape in TOKEN_SHAPES.items() if re.match(shape, match[0], re.ASCII))
            yield *match.span(), next(kinds)
        for kind, shape in LOOSE_SHAPES.items() if len(word[0]) > 36 else ():
            for match in re.compile(shape, re.ASCII).finditer(text, *word.span()):
                yield *match.span(), kind


def _by_syntax(text: str, lower: str) -> Iterator[_Span]:
    for kind, words, pattern in _BY_SYNTAX:
        for match in re.finditer(pattern, text) if any(map(lower.__contains__, words)) else ():
            value = match["value"].strip("\"'")
            if MASK not in value and not stands_for_a_secret(value):
                yield *match.span("value"), kind


def _private_keys(text: str) -> Iterator[_Span]:
    starts = list(_KEY_START.finditer(text)) if "PRIVATE KEY" in text or "PuTTY" in text else []
    limits = [*(start.start() for start in starts[1:]), len(text)]
    for start, limit in zip(starts, limits, strict=False):
        end = _KEY_END.search(text, start.end(), limit) or _KEY_REST.match(text, start.end(), limit)
        # Prose that only mentions the markers holds no key.
        if end and _KEY_MATERIAL.search(text, start.end(), end.end()):
            yield start.start(), end.end(), "private-key"

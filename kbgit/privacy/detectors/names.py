"""Secrets that only their name gives away: `DB_PASSWORD=...`, `"apiKey": "..."`, and prose.

The hard part is what to leave: `token = read_token()`, `password: str` and `$API_KEY` are code.
"""

import re
from collections.abc import Iterator

_CODES = ("auth", "authorization", "authorisation", "verification", "recovery", "device", "access")
# Every name starts with one of these.
CUES = ("pass", "pw", "secret", "token", "credential", "key", "pat", "salt", "_sk", *_CODES)
_NAME = re.compile(
    rf"(?:(?:{'|'.join(_CODES)})[ _-]?code"
    r"|pass(?:word|wd|phrase|code)?|pwd?|secret(?:[_-]?key[_-]?base)?|token|credentials?"
    r"|auth|key(?:-data)?|pat|salt|(?<=_)sk)(?:_?\d{1,2}|_(?:prod|production|staging|dev|test|old|new))?"
    r"(?![a-z0-9_-])",
    re.IGNORECASE | re.ASCII,
)
_NAME_START = re.compile(r"[\w.-]{0,60}\Z")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(r"pass(?:word|wd|phrase|code)|secret$|(?:db|pg|sql|smtp|admin)pass$")
_SECRET_KEY = re.compile(
    r"api|access|secret|private|signing|encryption|master|account|license|auth|app|client|session"
    r"|shared|service|admin|deploy|subscription|hmac|jwt|aes|crypto|consumer|role|webhook"
)
# Tokens that lexers, paging and tokenizers use.
_HARMLESS_TOKEN = re.compile(r"page|next|prev|eos|bos|pad|unk|sep|cls|mask|stop|start|end")

_VALUE = (
    r"""(?:\\"(?P<escaped>[^"\n]{1,4000}?)\\"|"(?P<double>(?:[^"\\\n]|\\.){1,4000}+)"|"""
    r"[“‘„«「](?P<curly>[^”’“»」\n]{1,400}+)[”’“»」]|"
    r"""'(?P<single>[^'\n]{1,4000}+)'|`(?P<ticks>[^`\n]{1,4000}+)`|["']?(?P<bare>[^\s"'`]{1,120}+))"""
)
# A value is judged by its start, so that one long word full of names is not read once for each.
_REST_OF_WORD = re.compile(r"""[^\s"'`]*""")
_ASSIGNED = re.compile(
    r"""(?:\\?["'`]\]?|\*\*)?(?P<before>[ \t]{0,20})(?:: ?(?:str|string|String) ?(?==))?"""
    rf"(?P<sign>=>|:=|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?(?P<after>[ \t]{{0,20}}){_VALUE}"
)
_FLAG_VALUE = re.compile(rf" (?!-){_VALUE}")
_ELEMENT = re.compile(r">(?P<double>[^<\n]{1,4000}+)</")
_NEXT_LINE = re.compile(rf"""["']?,?\s{{1,40}}"?value"?: ?{_VALUE}""")
_SPOKEN = re.compile(
    r"(?:(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,4}?)?"
    rf"(?P<verb> (?:is|was|to)(?: now| just| still)?:?|:))? {_VALUE}"
)

_STAND_IN = re.compile(
    r"""\[REDACTED | \(?\[\[ | \$[({] | \$[A-Z_][A-Z0-9_]*$ | \$[a-z_]+$ | \$\d$ | \{\{
    | %\w+%$ | %[s(]
    | \\?<[\w -]+(?:>|$) | \{[\w.:\[\]]*(?:\}|$) | \#\{ | [*x.…•_-]+$
    | .{0,12}(?:\.\.\.|…|\*\*\*|xxxx)[.*x]*$
    | (?i:your)[_-](?:[a-z_-]+|[A-Z_-]+)$
    | (?i:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|string|str|secret
      |token|password|pass|pwd|key|redacted|write|read|inherit|include|omit|same-origin)$""",
    re.VERBOSE,
)
_EXPRESSION = re.compile(
    r"(?:[A-Za-z_$][A-Za-z_]*+|[a-z]++\d++(?=\.))(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+(?:[()\[<].*|!?)"
)
_CALL = re.compile(r"[a-z_]\w*+(?:\.[a-z_]\w*+)++\(")
_PATH = re.compile(r"(?:~|\.{0,2})/[a-z.][\w.-]*+(?:/[\w.-]++)*+/?|https?://[^@]*")
_PLAIN_WORDS = re.compile(
    r"[A-Za-z][a-z]*+(?:(?:API|URL|ID)?[A-Z][a-z]{2,}+|[_.:/-][A-Za-z][a-z]*+)*+|[A-Z_]++"
)
_HASH = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Words with digits that follow "the password is" and are not one: algorithms, sizes and calls.
_TERM = re.compile(r"(?i)(?:base|sha|argon|pbkdf|md|aes|utf|oauth)-?\d.*|\d+[-+]\w.*|[\w.]+\(.*")
# Other words with digits: amounts, versions, dates, addresses, files, settings, markup, patterns.
_NOT_A_PASSWORD = re.compile(
    r"""[~<>=+-]*\d[\d.,:/x%-]*(?:[A-Za-z]{1,2}|bits?|chars?|days?|min|sec)?\)?
    | v\d+(?:[.-][\w.+-]*)?
    | \d{4}-\d\d-\d\d.* | [\w.+-]+@[\w-]+(?:\.[\w-]+)+ | [\w./-]+\.[a-z]{1,5}(?::\d+)*:?
    | [a-z_]+[=:].* | [(\[{<\\-].* | [A-Za-z_.]+[\[<].* | [A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+
    | [Tt]est[A-Z_].{12,} | (?i:u?int|float|bytes|varchar|[HRE]S|sha|rfc|pep|cve|iso)-?\d[\d-]*
    | \d+→.* | 1[Pp]assword | .*\\[sSwd][*+].*""",
    re.VERBOSE,
)


def stands_for_a_secret(value: str) -> bool:
    """Whether `value` is a variable, a template or a placeholder."""
    return not value or bool(_STAND_IN.match(value))


def looks_like_a_password(value: str) -> bool:
    """Return True for one word that mixes letters with digits or symbols, and is nothing else."""
    if len(value) < 6 or not re.fullmatch(r"[!-~]+", value) or stands_for_a_secret(value):
        return False
    is_mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|\w[!@#$%^&]\w", value)
    is_other = _TERM.fullmatch(value) or _PATH.fullmatch(value) or _NOT_A_PASSWORD.fullmatch(value)
    return bool(is_mixed) and not is_other and "[REDACTED]" not in value


def named_secrets(text: str, lower: str, cues: set[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each value whose name says that it is a secret."""
    position = 0
    for start in sorted(_name_starts(lower, cues)):
        if start < position or not (name := _NAME.match(text, start)):
            continue
        position = name.end()
        if secret := _secret_after(text, lower, name):
            _, position, _ = secret
            yield secret


def _secret_after(text: str, lower: str, match: re.Match[str]) -> tuple[int, int, str] | None:
    """Return the start, end and kind of the secret that follows a name, if one does."""
    value = _value_after(text, match)
    if not value:
        return None
    name = _whole_name(text, match)
    name_start = match.end() - len(name)
    before = lower[max(0, name_start - 30) : name_start]
    is_file = value.re is _SPOKEN and before.endswith("/")
    if is_file or (name.lower() == "key" and "cache" in before):
        return None
    kind = _kind_of(name)
    if not kind or not (span := _secret_span(name, kind, value)):
        return None
    start, end = span
    if value.lastgroup == "bare" and end == value.end():
        end += len(_without_punctuation(_rest_of_word(text, end), in_shell=False))
    return start, end, kind


def _whole_name(text: str, match: re.Match[str]) -> str:
    """Return `DB_PASSWORD` for a match of its `PASSWORD`."""
    prefix = _NAME_START.search(text[max(0, match.start() - 60) : match.start()])
    return prefix[0] + match[0] if prefix else match[0]


def _rest_of_word(text: str, start: int) -> str:
    rest = _REST_OF_WORD.match(text, start)
    return rest[0] if rest else ""


def _name_starts(lower: str, cues: set[str]) -> Iterator[int]:
    """Yield each place where a name could be. Plain searches are far faster than the pattern."""
    for stem in cues.intersection(CUES):
        underscores = len(stem) - len(stem.lstrip("_"))
        start = lower.find(stem)
        while start >= 0:
            yield start + underscores
            start = lower.find(stem, start + 1)


def _value_after(text: str, name: re.Match[str]) -> re.Match[str] | None:
    for pattern in (_ASSIGNED, _ELEMENT, _NEXT_LINE, _SPOKEN):
        if value := pattern.match(text, name.end()):
            return value
    return None


def _kind_of(name: str) -> str:
    """Return which values are secret under this name, or "" if none is.

    Under a `password` any value is, under a `token` all but words, and under a `key` random ones.
    """
    words = [word.lower() for word in _WORDS.findall(name)]
    if words[-1].endswith("code") and not words[-1].endswith("passcode"):
        return "key"
    if words[-1] == "sk":
        return "token"
    if name == "Pwd":  # As in a connection string. `PWD` and `pwd` are the working directory.
        return "password"
    while len(words) > 1 and not _NAME.search(words[-1]):
        words.pop()
    before = words[-2] if len(words) > 1 else ""
    return _kind_of_last_words(before, words[-1])


def _kind_of_last_words(before: str, last: str) -> str:
    if _PASSWORD.search(last) or (last in ("pass", "pwd", "pw") and before):
        return "password"
    if last.endswith("token"):
        return "" if _HARMLESS_TOKEN.fullmatch(before) else "token"
    if last.endswith("key"):
        return _kind_of_key(last.removesuffix("key"), before)
    return "key" if _NAME.fullmatch(last) else ""


def _kind_of_key(prefix: str, word_before: str) -> str:
    """Tell `apikey` and `api_key` from `cache_key`."""
    if _SECRET_KEY.fullmatch(prefix or word_before):
        return "token"
    if word_before in ("public", "cache", "primary", "foreign"):
        return ""
    return "key"


def _secret_span(name: str, kind: str, match: re.Match[str]) -> tuple[int, int] | None:
    """Return where the matched value starts and ends, or None if it is no secret."""
    quoting = match.lastgroup or "bare"
    value, start = match[quoting], match.start(quoting)
    in_shell = _is_shell_variable(name, match)
    if quoting == "bare":
        value = _without_punctuation(value, in_shell)
    # In "`password:` or `token:`", what seems quoted is the text between two spans of code.
    if quoting == "ticks" and value != value.strip():
        return None
    if stands_for_a_secret(value) or _PATH.fullmatch(value) or "[REDACTED]" in value:
        return None
    if not _is_secret_value(value, name, kind, match, in_shell):
        return None
    return start, start + len(value)


def _is_shell_variable(name: str, match: re.Match[str]) -> bool:
    """Return True for `NAME=value`: capitals, and no space around the sign."""
    if match.re is not _ASSIGNED or match["before"] or match["after"]:
        return False
    return match["sign"] == "=" and name.isupper()


def _is_secret_value(
    value: str, name: str, kind: str, match: re.Match[str], in_shell: bool
) -> bool:
    is_flag = name.startswith("--") and _FLAG_VALUE.fullmatch(match[0])
    if match.re is _SPOKEN and not is_flag:
        return _is_spoken_secret(kind, value, match)
    if kind == "key":
        return _is_secret_key(value)
    if match.lastgroup == "bare" and not in_shell and _is_code(value, name, kind, match):
        return False
    if kind == "password":
        return _is_secret_password(value)
    return _is_secret_token(value, in_shell)


def _is_secret_key(value: str) -> bool:
    return _is_random(value, 20) and not _HASH.fullmatch(value) and not _CALL.match(value)


def _is_secret_password(value: str) -> bool:
    is_label = " " in value and "pass" in value.lower()  # Such as "Enter your password".
    return len(value) >= 3 and not is_label


def _is_secret_token(value: str, in_shell: bool) -> bool:
    is_word = bool(_PLAIN_WORDS.fullmatch(value)) or " " in value or value.isdigit()
    return len(value) >= 8 and (in_shell or not is_word)


def _without_punctuation(value: str, in_shell: bool) -> str:
    """Cut off what belongs to the text around a value: the next setting, a bracket, a stop."""
    value = re.split(r"\\n|\)\]\(|[;&](?=[A-Za-z_ ]{2,30}=)|&(?=[a-z]=)", value, maxsplit=1)[0]
    return value.rstrip(".,;\\" if in_shell else ".,;\\)]}")


def _is_code(value: str, name: str, kind: str, match: re.Match[str]) -> bool:
    """Whether an unquoted value is an expression, a type or the start of a sentence."""
    if value[0] in "([{|>=":
        return len(value) < 3 or not _is_random(value, 8)
    if not _EXPRESSION.fullmatch(value):
        return False
    if not value.isalpha():
        return True
    if _NAME.search(value) or value[0].isupper():
        return bool(_PLAIN_WORDS.fullmatch(value))
    if name.lower() == "secret":
        return True
    # `password: swordfish` is a setting when nothing follows it on the line.
    ends_line = match.string[match.end() : match.end() + 1] in "\r\n\"'`" and match["bare"] == value
    return not (ends_line or name.startswith("--") or match[0].startswith("=" + value))


def _is_spoken_secret(kind: str, value: str, match: re.Match[str]) -> bool:
    if kind != "password":
        return _is_random(value, 16) and not (kind == "key" and _HASH.fullmatch(value))
    if match["verb"] and match.lastgroup in ("double", "single", "curly"):
        return True
    if not match["verb"] and len(value) == 40 and _HASH.fullmatch(value):
        return False
    return looks_like_a_password(value) or (len(value) >= 6 and value.isdigit())


def _is_random(value: str, shortest: int) -> bool:
    """Whether `value` has a long run in which letters and digits keep alternating."""
    if len(value) < shortest or not re.fullmatch(r"[!-~]+", value):
        return False
    runs = re.split(r"[_.:/-]", value)
    switches = sum(len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}", run)) for run in runs)
    return switches >= 3

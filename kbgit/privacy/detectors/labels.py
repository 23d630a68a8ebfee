"""Passwords as people write them down: in any language or quotes, before or after the label."""

import re
from collections.abc import Iterator

from kbgit.privacy.detectors.names import looks_like_a_password, stands_for_a_secret

# Words that mean "password" and nothing else.
_PASSWORD_WORDS = (
    *("password", "passphrase", "passwort", "kennwort", "mot de passe", "contraseña", "contrasena"),
    *("senha", "palavra-passe", "wachtwoord", "lösenord", "adgangskode", "passord", "salasana"),
    *("hasło", "haslo", "heslo", "jelszó", "şifre", "sifre", "lozinka", "parolă", "kata sandi"),
    *("mật khẩu", "пароль", "парола", "κωδικός", "סיסמה", "كلمة المرور", "كلمة السر", "رمز عبور"),
    *("पासवर्ड", "รหัสผ่าน", "密码", "密碼", "口令", "パスワード", "暗証番号", "비밀번호", "비번"),
)
# Short forms, and words that have other meanings. After these, a plain word is left.
_OTHER_WORDS = (
    *("pw", "pass", "p/w", "mdp", "clave", "parola", "암호", "密钥", "密鑰", "秘钥", "令牌"),
    *("トークン", "токен", "ключ", "schlüssel", "geheimnis", "jeton", "clé", "chave", "secreto"),
)
# Names whose value on the same line is left to the rules for settings and code.
_KEY_WORDS = ("pwd", "passwd", "secret", "token", "api key", "api_key", "api-key", "apikey")
_LABELS = (*_PASSWORD_WORDS, *_OTHER_WORDS, *_KEY_WORDS)
# Every label that may follow its value holds one of these.
_CUES_AFTER_VALUE = ("pass", "key", "secret", "token")
CUES = (*_LABELS, *_CUES_AFTER_VALUE)

_IS = "is|ist|lautet|est|es|é|è|är|er|on|jest|to|je|adalah|là|это"
_FOR = "for|of|to|für|zum|zur|pour|de|du|des|del|para|do|da|per|voor|van|för|til|dla|для|от"
_QUOTES = ("“”", "‘’", "„“", "„”", "«»", "»«", "「」", "『』", '""', "''", "``")
_QUOTED = "|".join(rf"{pair[0]}[^{pair[1]}\n]{{1,200}}+{pair[1]}" for pair in _QUOTES)
_AFTER_LABEL = (
    # The label may have a grammatical ending, and say what the password is for.
    rf"(?:e?t|[^\W\d])??(?:\*\*|__|[\"'`])?"
    rf"(?: (?:{_FOR})(?: [\w.@'’-]{{1,40}}){{1,4}}?(?= ?[:：=]| (?:{_IS})\b))?"
    rf"(?P<link>[ \xa0]?[:：=＝](?![:=])| (?:{_IS})\b ?:?| [–—→-] | ?->"
    r"| ?[是为為はが는은][:：]?| ?)"
    r"(?:\*\*)?[ \t\xa0\u3000]{0,20}+"
    r"(?P<next_line>(?:\r?\n[ \t>]{0,20}+){1,2}+(?:```\w{0,10}\r?\n)?)?"
    rf"(?P<value>{_QUOTED}|[!#-&(-_a-~\u00c0-\u052f]{{3,120}}+)"
)
_BEFORE_LABEL = (
    rf"(?<![^\s(])(?<!commit )(?P<value>{_QUOTED}|[!#-&(-_a-~]{{6,120}}+) "
    r"(?:as|is) (?:the|my|our|your|an?) (?:(?!of |for |to )[\w-]{1,20} ){0,2}?\Z"
)
_LABEL_AFTER_VALUE = (
    r"(?:password|passphrase|api[ _-]?key|access key|secret(?: key)?|token)"
    r"(?=[.,;:!?)]|[ \t]*(?:\r?\n|\Z)| (?:for|and|to|in|on|when|if|but|please|now)\b)"
)
_OTHER_ACRONYM = re.compile(r"pw(?![ds])[a-z]")  # PWA and PWM are no "pw" with an ending.
_TEST_RESULT = re.compile(r" \(\d")
_LINE_END = re.compile(r"[ \t]*(?:\r?\n|\Z)")


def labelled_passwords(text: str, lower: str, cues: set[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each value that a word for "password" stands next to."""
    for label in labels_among(cues):
        for position in _label_ends(lower, label):
            match = re.compile(_AFTER_LABEL).match(text, position)
            if match and _is_password(label, match):
                yield *_unquoted(match), "password"
    if cues.intersection(_CUES_AFTER_VALUE):
        yield from _values_before_labels(text, lower)


def labels_among(cues: set[str]) -> list[str]:
    """Return those of a text's cues that are words for "password"."""
    return [label for label in _LABELS if label in cues]


def _label_ends(lower: str, label: str) -> Iterator[int]:
    start = lower.find(label)
    while start >= 0:
        before = lower[start - 1 : start]
        # A long label may end a compound, as in "Datenbankpasswort". "bypass" is no label.
        is_in_word = before.isalnum() and label.isascii() and label in _OTHER_WORDS
        is_other_acronym = label == "pw" and _OTHER_ACRONYM.match(lower, start)
        if not (is_in_word or is_other_acronym) and before not in ("/", "."):
            yield start + len(label)
        start = lower.find(label, start + len(label))


def _is_password(label: str, match: re.Match[str]) -> bool:
    """Return True if the value that follows a label is a password."""
    start, end = _unquoted(match)
    value = match.string[start:end]
    if stands_for_a_secret(value):
        return False
    if not match["next_line"] and label in (*_PASSWORD_WORDS, "pw"):
        return _is_password_after_clear_label(label, value, match)
    if not _is_mixed(value):
        return False
    has_link = bool(match["link"].strip())
    if match["next_line"]:
        return _ends_line(match) and (has_link or label in _PASSWORD_WORDS)
    if label in _KEY_WORDS or not has_link:
        return False
    # A test runner's "PASS: TestName (0.1s)" goes on after the name.
    return _ends_line(match) or not _TEST_RESULT.match(match.string, end)


def _is_password_after_clear_label(label: str, value: str, match: re.Match[str]) -> bool:
    """Judge a value on the same line as a word that can only mean "password"."""
    link = match["link"].strip()
    if not link:
        return _is_mixed(value) and (not label.isascii() or match["link"] == " ")
    is_in_curly_quotes = match["value"][0] in "“‘„«»「『"
    if _is_mixed(value) or is_in_curly_quotes or (value.isdigit() and len(value) > 3):
        return True
    # The rules for English know which plain words describe a password. Others go by the layout.
    if label in ("password", "passphrase"):
        return False
    return _ends_line(match) and link in (":", "：", "=") and value.rstrip("!").isalnum()


def _is_mixed(value: str) -> bool:
    """Like `looks_like_a_password`, but accented, Greek and Cyrillic letters count as letters."""
    return looks_like_a_password(re.sub(r"[\u00c0-\u052f]", "x", value))


def _ends_line(match: re.Match[str]) -> bool:
    return bool(_LINE_END.match(match.string, match.end()))


def _values_before_labels(text: str, lower: str) -> Iterator[tuple[int, int, str]]:
    """Find "use X as the password" and "X is the api key"."""
    for label in re.finditer(_LABEL_AFTER_VALUE, lower):
        window = max(0, label.start() - 200)
        if match := re.compile(_BEFORE_LABEL).search(text, window, label.start()):
            start, end = _unquoted(match)
            value = text[start:end]
            shortest = 6 if label[0].startswith("pass") else 16
            if len(value) >= shortest and looks_like_a_password(value):
                yield start, end, "password"


def _unquoted(match: re.Match[str]) -> tuple[int, int]:
    """Return the span of a value without its quotes, or without the punctuation after it."""
    value, start = match["value"], match.start("value")
    if value[0] + value[-1] in _QUOTES:
        padding = len(value[1:]) - len(value[1:].lstrip())
        return start + 1 + padding, start + len(value[:-1].rstrip())
    value = re.split(r"\\n|[;&,](?=[A-Za-z_ ]{2,30}[=:])", value, maxsplit=1)[0]
    return start, start + len(value.rstrip(".,;:\\)]}"))

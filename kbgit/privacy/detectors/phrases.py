"""Passphrases of several words, with no quotes around them.

"The password is blue heron rising" gives one away, and "the password is stored in the vault" does
not. Only the words tell them apart, so a phrase that reads as talk about a password is left.
"""

import re
from collections.abc import Iterator

from kbgit.privacy.detectors.names import stands_for_a_secret

_NAMES = ("password", "passphrase", "pass phrase", "passwd", "_pass=", "_pwd=")
_SEED_NAMES = ("mnemonic", "seed", "recovery")
CUES = (*_NAMES, *_SEED_NAMES)
_WORD = r"[^\W_][\w'’!$%*+@-]*+"
_PHRASE = rf"(?P<value>{_WORD}(?: {_WORD}){{1,11}}+)"
_LINE_END = r"(?=\.?[ \t]*+(?:$|\r|(?<=[ \t])#))"
_VARIABLE = r"[A-Z0-9_]{0,60}(?:PASSWORD|PASSPHRASE|PASSWD|_PASS|_PWD)"
_NAME = r"pass(?:word|wd| ?phrase)"

# With no space around the sign, and no code after it, this is a line of a settings file.
_SETTING = rf"(?m)(?:^[ \t>-]{{0,20}}(?:export )?|(?<=`)){_VARIABLE}={_PHRASE}(?:{_LINE_END}|(?=`))"
_INLINE_SETTING = rf"(?<= ){_VARIABLE}={_PHRASE}"
_LABELLED = (
    rf"(?im)(?:^[ \t>*-]{{0,20}}|(?<=[,.] ))(?P<qualifiers>(?:[\w-]{{1,20}} ){{0,3}})"
    rf"(?:\w{{1,40}}_)?{_NAME}(?:\*\*)?:(?:\*\*)? {_PHRASE}(?:{_LINE_END}|(?=, ))"
)
_SPOKEN = (
    rf"(?im)\b{_NAME}(?: (?:for|of|on|to)(?: [\w.@-]{{1,40}}){{1,4}}?)? is(?: now| just| still)?:? "
    rf"{_PHRASE}(?=[.,;)](?:\s|$)| [—–(-]|[ \t]*+\r?$)"
)
_SPOKEN_WORD = (
    rf"(?im)\b(?:the|my|our|your|his|her|their) (?:[\w'’-]{{1,20}} ){{0,2}}{_NAME}"
    r"(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,4}?)? is(?: now| just| still)?:? (?P<value>[a-z]++)"
    r"(?=[.,;!)](?:\s|$)| [—–(-]| (?:and|but|btw|so|if|for|please)\b|[ \t]*+\r?$)"
)
_SEED = (
    r"(?i:mnemonic|(?:seed|recovery)[ _](?:phrase|words))[\"']?(?: is:?|:| ?=) ?[\"']?"
    r"(?P<value>[a-z]{3,8}(?: [a-z]{3,8}){11,23}+)(?![\w ]*\w)"
)

# What follows a value in a sentence, and what a sentence about a password goes on with.
_LINKS = frozenset(
    """about after again also always an and any anyway are as at be because been before being both
    btw but by can could did do does each either else ever every for from had has have here how if
    in inside instead into is it its just may might must never no not now of on once only or our out
    over please should since so some still than that their them then there these they this those
    though to too under unless until up very via was we were what whatever when where whether which
    while will with within without would yet you your the a""".split()
)
_TALK = re.compile(
    r"pass(?:word|phrase|wd|key)\w*|char(?:acter)?s?|digits?|letters?|symbols?|length|string|str"
    r"|text|plain\w*|hash\w*|salt\w*|bcrypt|argon\w*|encrypt\w*|\w*valid\w*|required?|optional|min"
    r"(?:imum)?|max(?:imum)?|default|same|different|empty|blank|null|none|missing|wrong|incorrect"
    r"|weak|strong|secure|enough|sensitive|user(?:name)?(?:'s|s)?|accounts?|login|auth\w*|field"
    r"|input|form|value|variable|env\w*|config\w*|file|vault|manager|keychain|database|server|token"
    r"|key|secret|e-?mail|link|reset|enter|leave|use|see|check|ask|choose|provided|generated|stored"
    r"|set|sent|kept|shown|hidden|written|read|left|error|failed|denied|confirm\w*|type"
)
# What is said of a password, where a password might stand: by its ending, or the word itself.
_DESCRIPTION = re.compile(
    r"\w+(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|ent|ant|ary|ory|ical|ial|ic|ate|ete|est)"
    r"|(?:un|in|non)(?:safe|secure|known|set|clear|correct)|correct|right|good|bad|fine|ok(?:ay)?|short|long"
    r"|old|new|gone|lost|stale|safe|public|local|global|random|unique|simple|easy|hard|fake|real"
    r"|true|false|ready|done|broken|forgotten|given|known|taken|stolen|chosen|built|reset|shared"
    r"|(?:some|any|no|else|every)(?:where|thing|one)|mine|yours|ours|theirs|his|hers|part|one|two"
    r"|clear|visible|numeric|ascii|unicode|bytes|binary|(?:lower|upper)case|nil|longer|shorter|off"
    r"|below|above|next|last|first|twice|half|only|like|either|neither|n/a|tbd|todo|no|yes|n|y"
)
# In `PGPASSWORD=tiger psql shop`, only the first word is the value.
_COMMAND = re.compile(
    r"psql|pg_\w+|mysql\w*|make|npm|npx|pnpm|yarn|bun|node|python\d?|pytest|uv|docker|podman|sudo"
    r"|go|cargo|mix|bundle|rails|rake|java|mvn|gradle|dotnet|php|bash|sh|restic|borg|sshpass|git"
    r"|createdb|dropdb|terraform|ansible\S*|docker-compose"
)
_DETERMINERS = ("the", "my", "our")


def passphrases(text: str, cues: set[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each seed phrase, and each password of plain words."""
    if cues.intersection(_SEED_NAMES):
        yield from _seed_phrases(text)
    if cues.intersection(_NAMES):
        yield from _worded_passwords(text)


def _seed_phrases(text: str) -> Iterator[tuple[int, int, str]]:
    for match in re.finditer(_SEED, text):
        if sum(word in _LINKS for word in match["value"].split()) < 3:
            yield *match.span("value"), "seed-phrase"


def _worded_passwords(text: str) -> Iterator[tuple[int, int, str]]:
    for match in re.finditer(_SPOKEN_WORD, text):
        if is_plain_password(match["value"]):
            yield *match.span("value"), "password"
    for pattern, length in (
        (_SETTING, _length_in_setting),
        (_INLINE_SETTING, _length_in_inline_setting),
        (_LABELLED, _length_after_label),
        (_SPOKEN, _length_in_prose),
    ):
        for match in re.finditer(pattern, text):
            words = match["value"].split()
            if (count := length([word.lower() for word in words], match)) >= 2:
                start = match.start("value")
                yield start, start + len(" ".join(words[:count])), "passphrase"


def is_plain_password(word: str) -> bool:
    """Return True for a word that stands where a password would, and does not describe one."""
    word = word.lower()
    is_talk = word in _LINKS or _TALK.fullmatch(word) or _DESCRIPTION.fullmatch(word)
    return word.isalnum() and len(word) >= 4 and not is_talk and not stands_for_a_secret(word)


def _length_in_setting(words: list[str], _match: re.Match[str]) -> int:
    """Return how many of the words are the passphrase, as its three siblings below do."""
    is_remark = not words[0].isalpha() and words[1] in _LINKS
    return 0 if is_remark or _COMMAND.fullmatch(words[1]) else len(words)


def _length_in_inline_setting(words: list[str], match: re.Match[str]) -> int:
    if not words[0].isalpha() or match.string[match.end() : match.end() + 1] == "=":
        return 0
    if not _length_in_setting(words, match):
        return 0
    return _before_link(words, 1)


def _length_after_label(words: list[str], match: re.Match[str]) -> int:
    # "Reset the password: ..." and "Wrong password: ..." introduce something else.
    before = match["qualifiers"].lower().split()
    is_sentence = any(word in _LINKS for word in before[1:])
    is_message = bool(before) and before[-1] in ("wrong", "invalid", "incorrect", "forgot", "weak")
    return 0 if is_sentence or is_message else _length_in_prose(words, match)


def _length_in_prose(words: list[str], _match: re.Match[str]) -> int:
    opening = 1 if words[0] in _DETERMINERS else 0
    count = _before_link(words, opening)
    # An article after the first word belongs to the phrase, as in "open the door".
    if count == 1 and words[1] in _DETERMINERS and is_plain_password(words[0]):
        count = _before_link(words, 2)
    # A participle or an adverb starts a description, and a lone password needs no phrase.
    if re.search(r"(?:[^e]ed|ing|ly)$|\d.*[a-z]|[a-z].*\d", words[0]) or count < 2 + opening * 2:
        return 0
    if any(map(_TALK.fullmatch, words[: count + 2])):
        return 0
    is_aside = count < len(words) and words[count] in ("and", "but", "btw", "if", "so", "please")
    return count if is_aside else len(words)


def _before_link(words: list[str], start: int) -> int:
    """Return how many words come before the first linking word, looking from `start`."""
    return next((n for n in range(start, len(words)) if words[n] in _LINKS), len(words))

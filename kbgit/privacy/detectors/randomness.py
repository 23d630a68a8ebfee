"""Long random strings, which are secrets unless their form or their place says what else they are.

Commit ids, UUIDs, hashes, identifiers, object ids, paths and addresses are left.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

_SHORTEST = 20
_RUN = re.compile(rf"(?<![\w+/-])[\w+/-]{{{_SHORTEST},}}+(?:={{1,2}}(?![\w=\"']))?", re.ASCII)
_SEPARATOR = re.compile(r"[_+/=-]")
_CONTEXT_CHARS = 160
# A string is judged by this much of it, however long it is.
_JUDGED_CHARS = 400

# Each letter, then those that commonly follow it in English and in code: 96% of all pairs in words.
_COMMON_PAIRS = (
    "a:abcdgiklmnprstuvwxy b:aeijlorsuy c:acehiklmorstu d:adeilorstu e:abcdefgilmnopqrstvwxy"
    " f:aefilorstu g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:e k:eis l:adefilopstuy"
    " m:abdeilmopsu n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:adehiloprstuy q:u"
    " r:acdefgiklmnoprstuvy s:acehiklopstuy t:acdefhilmoprstuwy u:abcdefgilmnprst v:aei w:aehinors"
    " x:ceipt y:npst z:e"
)
# Log odds that two neighbouring characters come from a random string rather than from a name.
# The keys say what each is: lower case, upper case or a digit.
_CHANGE_ODDS = {
    "aa": -0.7,
    "aA": 1.0,
    "a0": 2.1,
    "Aa": -0.4,
    "AA": 0.3,
    "A0": 1.7,
    "0a": 1.0,
    "0A": 0.7,
    "00": -1.4,
}
_COMMON_PAIR_ODDS, _RARE_PAIR_ODDS = -0.9, 2.3
# A random string gains about 1 for each character, and a name loses about as much.
_LEAST_ODDS = -8.0
# How much more a string needs if it is all words.
_ODDS_OF_WORDS = 30.0
# By chance, four in ten pairs of letters are common ones. Each number in a string allows more.
_MOST_COMMON, _MORE_FOR_A_NUMBER = 0.58, 0.07

_HEX = re.compile(r"(?:0x|[a-z])?(?:[0-9a-f]+|[0-9A-F]+)")
_LOWER_TO_UPPER = re.compile(r"[a-z]\d*[A-Z]")
_LONG_WORD = re.compile(r"[A-Z][a-z]{2,}|[a-z]{4,}|[A-Z]{4,}(?![a-z])")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}\d{0,2}|[A-Z]{3,}\d{0,2}")
# Lengths that hexadecimal keys have, and that no common hash or commit id has.
_HEX_KEY_LENGTHS = (48, 72, 80)
_OBJECT_ID = re.compile(
    r"""(?:(?:srv|mcp)?toolu|call|fc|rs|msg|msgbatch|resp|req|run|step|thread|asst|batch|file|vs|org
        |user|proj|prj|team|dpl|conv|task|agent|env|cse|session|ses|prt|acct|cus|price|prod|plan|sub
        |si|in|ii|ch|py|pi|pm|re|txn|evt|po|tr|card|seti|cs|pk|chatcmpl|cmpl|ftjob)
      [_-](?:(?:live|test|vrtx|bdrk)_)?[A-Za-z0-9]+                       # a kind of object
    | tooluse_.+ | [A-Z]{1,5}_[kl][Awg]D[NO].+                            # Bedrock's and GitHub's
    | (?:[a-z]+_)?0[0-7][0-9A-HJKMNP-TV-Z]{24}                            # ULID
    | c[k-m][a-z0-9]{23}                                                  # CUID
    | Qm[1-9A-HJ-NP-Za-km-z]{44} | baf[a-z2-7]{50,}                       # content ids
    | (?i:sha|md|blake)[0-9a-z]{1,5}[_-].+                                # a hash with its name
    | AAAA[BCE][23][NV].+                                                 # an SSH public key
    | [\dMLHVZmlhvz-]+                                                    # a path in a drawing
    | _ZN?\d.+                                                            # a mangled C++ name
    """,
    re.VERBOSE,
)
_ALPHABET = re.compile(r"(?i:abcdefgh|qwertyui)|01234567|12345678")
# What stands just before a string that is no secret.
_HARMLESS_LABEL = re.compile(
    r"""(?:(?:(?<![A-Za-z])(?i:u?u?ids?|guid|ulid|cid|oid|sha-?\d*(?:sum)?|md5|h1|etag|cursor|commit
                |revision|integrity|public[ _-]?key|pubkey|site[ _-]?key)
            |(?<=[a-z])(?:Ids?|IDs?|Cursor|Sha\d*|PublicKey)
            |(?i:hash|digest|checksum|fingerprint|thumbprint|identifier|boundary
                |(?:page|next|continuation)[_-]?token))
          [\s"'`*:=\\\[(|]{1,8}(?:(?:is|was)\s["'`]?)?
       | ;base64, | \[\[ | \w\#\^? | (?m:^session:\ )
    )\Z""",
    re.VERBOSE,
)
_SECRET_LABEL = re.compile(r"(?i)(?:sess(?:ion)?|key|secret|token)[ _-]?id\W+\Z")
_URL = re.compile(r"(?:://|\bwww\.|\w\.(?:com|org|net|io|dev|ai)(?=/))[^\s\"'`<>]*+\Z")
# An address that works for whoever has it: a webhook, an invitation, an endpoint with its key.
_SECRET_PATH = re.compile(
    r"(?i)(?:hooks?|invit\w+|reset\w*|magic\w*|verify)\b|(?:key|token|/v\d)s?/\Z"
)
# A parameter that says what to show, or where the reader came from.
_HARMLESS_PARAMETER = re.compile(
    r"(?i)(?:(?<!app)(?<!session)(?<!session_)(?<![?&]s)ids?|hash|sha|cursor|page_?token"
    r"|[?&](?:v|q|list|page|after|before|ref|si|usp|utm_\w+))=\Z"
)
_FILE_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{0,7}){1,3}\b(?![+/-])")
_PUBLIC_BLOCK = re.compile(
    r"-----BEGIN (?![A-Z0-9 ]*PRIVATE)[A-Z0-9 ]{1,40}-----(?:\s++[A-Z][\w-]{3,20}: [^\n]*+)*+"
    r"(?:[\w+/=]{16,}+|[\w+/=]++(?=\s*+[=-])|\s|\\[nr])*+"
    r"|```compressed-json[\w+/=\s]*+"
)


def random_strings(text: str, words: list[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each random string in `words` that nothing explains."""
    if _is_binary(text):
        return
    public_blocks = _PUBLIC_BLOCK.finditer(text)
    block: tuple[int, int] = (0, 0)
    for run in (run for word in words for run in _RUN.finditer(text, *word)):
        start, end = run.span()
        if text[start - 1 : start] == "\\" and run[0][0] in "nrt":
            start += 1
        if text[start - 1 : start] == "%":
            start += 2
        if not is_random(text[start:end]):
            continue
        while block[1] <= start:
            following = next(public_blocks, None)
            block = following.span() if following else (len(text), len(text))
        if start < block[0] and (span := _unexplained(text, start, end)):
            yield *span, "random-string"


def is_random(value: str) -> bool:
    """Return True if `value`, less its words and hashes, is long and looks drawn by chance."""
    parts = _SEPARATOR.split(value[:_JUDGED_CHARS])
    longest = max(parts, key=len)
    if len(longest) < 8:
        return False
    if _HEX.fullmatch(longest) and len(longest) >= _SHORTEST:
        return len(longest) in _HEX_KEY_LENGTHS and not longest.isdigit() and len(set(longest)) > 10
    unexplained = [part for part in parts if len(part) < 3 or not _is_word_or_number(part)]
    if len(longest) < _SHORTEST and not _are_long_together(unexplained):
        return False
    return _look_drawn_by_chance(unexplained)


def _are_long_together(parts: list[str]) -> bool:
    # Short parts in one case are a resource's name, such as a pod's or a model's.
    is_mixed_case = sum(len(_LOWER_TO_UPPER.findall(part)) for part in parts) >= 2
    return is_mixed_case and sum(map(len, parts)) >= _SHORTEST - 2


def _look_drawn_by_chance(parts: list[str]) -> bool:
    characters = "".join(parts)
    if len(set(characters)) < 10 or _ALPHABET.search(characters):
        return False
    if characters.islower() or characters.isupper():
        return _is_random_in_one_case(characters.lower())
    # Chance can make a string look half like a name, but it seldom fills it with words.
    in_words = sum(len(word) for word in _LONG_WORD.findall(characters) if _is_pronounceable(word))
    needed = _LEAST_ODDS + _ODDS_OF_WORDS * in_words / len(characters)
    return sum(map(_odds, parts)) >= needed


def _is_random_in_one_case(characters: str) -> bool:
    """Return True unless common pairs of letters and few numbers show words run together."""
    pairs = [pair for pair in pairwise(characters) if "".join(pair).isalpha()]
    common = sum(_pair_odds()[pair] < 0 for pair in pairs)
    numbers = len(re.findall(r"\d+", characters))
    return common <= len(pairs) * (_MOST_COMMON + _MORE_FOR_A_NUMBER * numbers)


def _is_pronounceable(word: str) -> bool:
    return _odds(word.lower()) <= -len(word)


def _is_word_or_number(part: str) -> bool:
    return bool(_HEX.fullmatch(part)) or _odds(part) <= -len(part) / 2


def _odds(part: str) -> float:
    return sum(map(_pair_odds().__getitem__, pairwise(part)))


@cache
def _pair_odds() -> dict[tuple[str, str], float]:
    common = {group[0] + second for group in _COMMON_PAIRS.split() for second in group[2:]}
    classes = {
        **dict.fromkeys(string.ascii_lowercase, "a"),
        **dict.fromkeys(string.ascii_uppercase, "A"),
        **dict.fromkeys(string.digits, "0"),
    }
    table = {}
    for first, first_class in classes.items():
        for second, second_class in classes.items():
            change = first_class + second_class
            odds = _CHANGE_ODDS[change]
            if change in ("aa", "Aa", "AA"):
                is_common = (first + second).lower() in common
                odds += _COMMON_PAIR_ODDS if is_common else _RARE_PAIR_ODDS
            table[first, second] = odds
    return table


def _unexplained(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the part of a random run to mask, or None if its place says that it is no secret."""
    value, before = text[start:end], text[max(0, start - _CONTEXT_CHARS) : start]
    if url := _URL.search(before + value[:1]):
        return _secret_in_url(url[0][:-1], value, start)
    if _OBJECT_ID.fullmatch(value) and "secret" not in value:
        return None
    label = before[-40:]
    if _HARMLESS_LABEL.search(label) and not _SECRET_LABEL.search(label):
        return None
    if _FILE_EXTENSION.match(text, end) or _is_path(value, before):
        return None
    return start, end


def _secret_in_url(url: str, value: str, start: int) -> tuple[int, int] | None:
    """Return the span of a credential in an address, given the `url` up to the random `value`."""
    if "?" in url or "#" in url:
        is_secret = url.endswith("=") and not _HARMLESS_PARAMETER.search(url)
        return (start, start + len(value)) if is_secret else None
    for step in re.finditer(r"[^/]+", value[:_JUDGED_CHARS]):
        if is_random(step[0]) and _SECRET_PATH.search(url + value[: step.start()]):
            return start + step.start(), start + step.end()
    return None


def _is_path(value: str, before: str) -> bool:
    """Return True if a folder is named with a word. Base64 has slashes too, but no words."""
    is_relative = value.startswith("/") and before.endswith(("~", "."))
    if is_relative or re.search(r"\\\w*\\\Z", before):
        return True
    folders = value[:_JUDGED_CHARS].split("/")[:-1]
    first = next(filter(None, folders), "")
    words = [word for word in _SEPARATOR.split(first) if _WORD.fullmatch(word)]
    is_named = any(word == "tmp" or (len(word) > 2 and _odds(word) < 0) for word in words)
    return is_named and "+" not in value


def _is_binary(text: str) -> bool:
    """Return True for the bytes of an attachment, in which encoded data is to be expected."""
    head = text[:8000]
    return head.startswith("%PDF-") or ("\0" in head and bool(re.search("[\1-\6]", head)))

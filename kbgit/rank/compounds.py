"""Spells a query's compounds as the vault does: "timezone" or "time zone", "login" or "log in"."""

from __future__ import annotations

from kbgit.rank.english import STOP_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.terms import Analyzer

_MOST_WORDS = 60
_SHORTEST_HALF, _LONGEST_WORD = 3, 16


def respelled(db: Connection, analyzer: Analyzer, text: str) -> str:
    """`text` with unknown words split, and with neighbours also joined, where pages do so."""
    chunks = text.split()
    if len(chunks) > _MOST_WORDS:
        return text
    words = [chunk.rstrip(".,:;!?").lower() for chunk in chunks]
    joined = {
        word: word + after
        for word, chunk, after in zip(words, chunks, words[1:], strict=False)
        if _is_half(word) and len(word) == len(chunk) and len(after) > 1 and after.isalpha()
    }
    known = _known(db, analyzer, [*words, *joined.values()])
    spelling = {word: f"{both} {word}" for word, both in joined.items() if both in known}
    for word in filter(_is_half, set(words) - known):
        spelling[word] = _split(db, analyzer, word) or spelling.get(word, word)
    if all(word == spelled for word, spelled in spelling.items()):
        return text
    lines = (line.split() for line in text.split("\n"))
    return "\n".join([" ".join([_spelled(chunk, spelling) for chunk in line]) for line in lines])


def _spelled(chunk: str, spelling: dict[str, str]) -> str:
    bare = chunk.rstrip(".,:;!?")
    spelled = spelling.get(bare.lower(), "")
    return spelled + chunk[len(bare) :] if " " in spelled else chunk


def _is_half(word: str) -> bool:
    is_plain = word.isascii() and word.isalpha() and word not in STOP_WORDS
    return is_plain and _SHORTEST_HALF <= len(word) <= _LONGEST_WORD


def _known(db: Connection, analyzer: Analyzer, words: list[str]) -> set[str]:
    analyzer.learn(words)
    terms = {word: analyzer.terms(word) for word in words}
    sql = f"SELECT term FROM terms WHERE term IN ({','.join('?' * len(terms))})"
    found = {term for (term,) in db.execute(sql, list(terms.values()))}
    return {word for word, term in terms.items() if term in found}


def _split(db: Connection, analyzer: Analyzer, word: str) -> str:
    cuts = range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1)
    known = _known(db, analyzer, [half for at in cuts for half in (word[:at], word[at:])])
    for at in cuts:
        if word[:at] in known and word[at:] in known:
            phrase = analyzer.terms(spelled := f"{word[:at]} {word[at:]}")
            if db.execute("SELECT 1 FROM search(?) LIMIT 1", (f'"{phrase}"',)).fetchone():
                return spelled
    return ""

"""Spells a query's compounds as the vault does: "timezone" or "time zone", "login" or "log in"."""

from kbgit.rank.english import STOP_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.terms import Analyzer

_MOST_WORDS = 60
_SHORTEST_HALF, _LONGEST_WORD = 3, 16


def respelled(db: "Connection", analyzer: "Analyzer", text: str) -> str:
    """Return `text` with unknown words split, and neighbours also joined, where pages do so."""
    chunks = text.split()
    if len(chunks) > _MOST_WORDS:
        return text
    spelling = _spellings(db, analyzer, chunks)
    if not spelling:
        return text
    lines = (line.split() for line in text.split("\n"))
    return "\n".join([" ".join([_spelled(chunk, spelling) for chunk in line]) for line in lines])


def _spellings(db: "Connection", analyzer: "Analyzer", chunks: list[str]) -> dict[str, str]:
    """Return what to search for in place of each word that the vault spells differently."""
    words = [chunk.rstrip(".,:;!?").lower() for chunk in chunks]
    joined = {}
    for word, chunk, after in zip(words, chunks, words[1:], strict=False):
        if _is_half(word) and len(word) == len(chunk) and len(after) > 1 and after.isalpha():
            joined[word] = word + after
    known = _known(db, analyzer, [*words, *joined.values()])
    spelling = {word: f"{both} {word}" for word, both in joined.items() if both in known}
    for word in filter(_is_half, set(words) - known):
        if halves := _split(db, analyzer, word):
            spelling[word] = halves
    return spelling


def _spelled(chunk: str, spelling: dict[str, str]) -> str:
    bare = chunk.rstrip(".,:;!?")
    return spelling.get(bare.lower(), bare) + chunk[len(bare) :]


def _is_half(word: str) -> bool:
    is_plain = word.isascii() and word.isalpha() and word not in STOP_WORDS
    return is_plain and _SHORTEST_HALF <= len(word) <= _LONGEST_WORD


def _known(db: "Connection", analyzer: "Analyzer", words: list[str]) -> set[str]:
    """Return those of `words` that some page has."""
    analyzer.learn(words)
    terms = {word: analyzer.terms(word) for word in words}
    sql = f"SELECT term FROM terms WHERE term IN ({','.join('?' * len(terms))})"
    found = {term for (term,) in db.execute(sql, list(terms.values()))}
    return {word for word, term in terms.items() if term in found}


def _split(db: "Connection", analyzer: "Analyzer", word: str) -> str:
    """Return `word` as two words that stand together in some page, or ""."""
    cuts = range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1)
    known = _known(db, analyzer, [half for at in cuts for half in (word[:at], word[at:])])
    for at in cuts:
        if word[:at] in known and word[at:] in known:
            phrase = analyzer.terms(spelled := f"{word[:at]} {word[at:]}")
            if db.execute("SELECT 1 FROM search(?) LIMIT 1", (f'"{phrase}"',)).fetchone():
                return spelled
    return ""

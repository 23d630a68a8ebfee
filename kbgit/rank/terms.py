"""Turns text into index terms: stems, identifiers whole and in parts, and CJK bigrams.

Pages and queries pass through the same code, so nothing typed is ever read as query syntax.
"""

import _sqlite3  # `sqlite3` adds datetime and collections, which cost a hook several ms.

from kbgit.rank.english import BASE_FORMS, STOP_WORDS

# Stop words serve only a query that has nothing else. The mark tells "us" from the stem of "use".
STOP_MARK = "_"
TOKENIZER = "ascii tokenchars '_+#.'"

_LONGEST_WORD = 64
_LONGEST_SERIES = 3  # numbers
_MOST_VERSION_WORDS = 16  # A longer run of numbers is data, and reading it all would be slow.
_MOST_REMEMBERED = 300_000
_VOWELS = "аеиоуыэюяіьαεηιουωσ"
_JOINERS = "_-."
_EDGES = "\"'`*_-.,:;!?()[]{}<>"
# Scripts without spaces, beside common Han: Thai and Lao, Myanmar, Khmer, kana, Hangul, rare Han.
_UNSPACED = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3040", "\u30ff"),
    ("\uac00", "\ud7af"),
    ("\U00020000", "\U000323af"),
)


class Analyzer:
    """Remembers the terms of each blank-separated chunk, since most chunks recur."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._stops: dict[str, list[str]] = {}
        self._stems: dict[str, str] = {}
        self._db = _sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._db.executescript(
            "CREATE VIRTUAL TABLE words USING"
            " fts5(text, tokenize='porter ascii', content='', columnsize=0);"
            "CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance);"
        )

    def __del__(self) -> None:
        self._db.close()

    def terms(self, text: str, stops: set[str] | None = None) -> str:
        """The terms of `text` in order, separated by blanks. Stop terms go to `stops` instead."""
        return self.terms_of(text.split(), stops)

    def terms_of(self, chunks: list[str], stops: set[str] | None = None) -> str:
        """As `terms`, for text that is split already."""
        try:
            found = " ".join(filter(None, map(self._known.__getitem__, chunks)))
        except KeyError:
            self.learn(chunks)
            found = " ".join(filter(None, map(self._known.__getitem__, chunks)))
        if stops is not None:
            stops.update(*filter(None, map(self._stops.get, chunks)))
        return found

    def analyse(self, texts: list[list[str]]) -> list[tuple[str, set[str]]]:
        """Return, for each list of lines, its lines of terms and its stop terms.

        Unlike `learn` and then `terms`, this looks each chunk up once, and that is the slow part.
        """
        drafts, gaps = [], []
        for lines in texts:
            rows, stops = [], set[str]()
            for chunks in map(str.split, lines):
                row = list(map(self._known.get, chunks))
                rows.append(row)
                stops.update(*filter(None, map(self._stops.get, chunks)))
                if None in row:
                    gaps += [(chunks[at], row, at, stops) for at, t in enumerate(row) if t is None]
            drafts.append((rows, stops))
        self.learn([chunk for chunk, _, _, _ in gaps])
        for chunk, row, at, stops in gaps:
            row[at] = self._known[chunk]
            stops.update(self._stops.get(chunk, ()))
        return [
            ("\n".join([" ".join(filter(None, row)) for row in rows]), stops)
            for rows, stops in drafts
        ]

    def learn(self, chunks: list[str]) -> None:
        """Analyse the new chunks together, which is faster than one by one."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known, self._stops, self._stems = {}, {}, {}
        known = self._known
        new = {chunk: split_words(chunk) for chunk in {c for c in chunks if c not in known}}
        self._stem({word for words in new.values() for word in words}.difference(self._stems))
        for chunk, words in new.items():
            if not STOP_WORDS.isdisjoint(words):
                self._stops[chunk] = [STOP_MARK + word for word in STOP_WORDS.intersection(words)]
                words = [word for word in words if word not in STOP_WORDS]
            self._known[chunk] = " ".join(map(self._stems.get, words, words))

    def query_terms(self, text: str) -> list[str]:
        """The terms to look for: no CJK character that a bigram covers, and no version's series."""
        found = self.terms(text).split()
        found = [
            term
            for term, after in zip(found, [*found[1:], ""], strict=False)
            if not ("." in term and after.startswith(f"{term}."))
        ]
        paired = {char for t in found if len(t) == 2 and is_unspaced(t[0]) for char in t}
        return [term for term in found if term not in paired]

    def _stem(self, words: set[str]) -> None:
        english = [word for word in words - STOP_WORDS if word.isascii() and word.isalpha()]
        for word in words:
            # Cyrillic and Greek words inflect at the end, so their first letters serve as a stem.
            if "\u0370" <= word[0] <= "\u04ff" and len(stem := word[:6].rstrip(_VOWELS)) > 2:
                self._stems[word] = stem
        if english:
            text = " ".join([BASE_FORMS.get(word, word) for word in english])
            self._db.execute("BEGIN")
            self._db.execute("INSERT INTO words(rowid, text) VALUES (1, ?)", (text,))
            for offset, stem in self._db.execute("SELECT offset, term FROM stems").fetchall():
                self._stems[english[offset]] = stem
            self._db.execute("ROLLBACK")


def ends_of(text: str, limit: int) -> str:
    """Return `text` cut to its two ends, which is where a long paste has its request."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n{text[-limit // 2 :]}"


def is_unspaced(char: str) -> bool:
    """Whether the character is of a script that puts no spaces between words."""
    if char < "\u0e00":
        return False
    return "\u3400" <= char <= "\u9fff" or any(a <= char <= b for a, b in _UNSPACED)


def split_words(chunk: str) -> list[str]:
    """Return the lower-case words of a blank-separated chunk, before stemming."""
    bare = chunk.strip(_EDGES)
    if bare.isascii() and bare.isalpha() and (bare.islower() or bare.istitle()):
        return [bare.lower()[:_LONGEST_WORD]]
    is_one_run = bare.isascii() and all(map(str.isalnum, bare.replace("-", "_").split("_")))
    runs = [bare] if is_one_run else _runs(chunk)
    words = []
    for run in runs:
        if is_unspaced(run[0]):
            words += _characters_and_pairs(run)
        else:
            words += _identifier_words(run)
    return [word[:_LONGEST_WORD] for word in words]


def _characters_and_pairs(run: str) -> list[str]:
    words = []
    for at in range(len(run) - 1):
        words += [run[at], run[at : at + 2]]
    return [*words, run[-1]]


def _runs(chunk: str) -> list[str]:
    """Stretches of one word or identifier, or of one unspaced script."""
    marks: set[str] = set()
    if not chunk.isascii():
        from kbgit.rank.letters import as_typed

        chunk, marks = as_typed(chunk)
    runs = [""]
    for at, char in enumerate(chunk):
        run, after = runs[-1], chunk[at + 1 : at + 2]
        if char.isalnum() or char in marks:
            if run and (run[-1] in "+#" or is_unspaced(char) != is_unspaced(run[0])):
                runs.append("")
            runs[-1] += char
        elif run and not is_unspaced(run[0]) and _continues(run, char, after):
            runs[-1] += char
        elif run:
            runs.append("")
    return [run for run in runs if run]


def _continues(run: str, char: str, after: str) -> bool:
    if char in _JOINERS or char == "'":
        return after.isalnum()
    if char == "#":  # C# and F#, but not page#heading.
        return len(run) == 1 and run.isalpha() and not after.isalpha()
    return char == "+" and ((after == "+" and run.isalpha()) or run[-1] == "+" != run[-2])


def _identifier_words(run: str) -> list[str]:
    if run[-2:] in ("'s", "'S"):
        run = run[:-2]
    run = run.replace("'", "")
    words: list[str] = []
    while len(words) < _MOST_VERSION_WORDS and (version := _first_version(run)):
        before, _, run = run.partition(version)
        if before[-1:] in ("v", "V") and not before[-2:-1].isalpha():
            before = before[:-1]
        words += _name_words(before) + _version_words(version)
    return words + _name_words(run)


def _first_version(run: str) -> str:
    """Return the first number with a dot inside, such as the 3.12.4 of python3.12.4rc1, or ""."""
    if "." not in run:
        return ""
    numbers = "".join([char if char.isdigit() or char == "." else " " for char in run])
    for number in numbers.split():
        if "." in number.strip("."):
            return number.strip(".")
    return ""


def _version_words(version: str) -> list[str]:
    """Return 3.12 and 3.12.4 for 3.12.4, so that a release is found by its series."""
    numbers = version.split(".", _LONGEST_SERIES)
    return [".".join(numbers[:count]) for count in range(2, len(numbers) + 1)]


def _name_words(run: str) -> list[str]:
    """Return the parts of each dotted name, and after them the whole name if it has several."""
    words = []
    for name in run.split("."):
        parts = [part for piece in name.replace("-", "_").split("_") for part in _humps(piece)]
        words += [part.casefold() for part in parts]
        if len(parts) > 1:
            words.append("".join(parts).casefold())
    return words


def _humps(piece: str) -> list[str]:
    """getHTTPResponse as get, HTTP and Response. The plural in IDs is not a hump."""
    if piece.islower() or piece.isdigit():
        return [piece]
    starts = [0]
    for at in range(1, len(piece)):
        before, rest = piece[at - 1], piece[at + 1 : at + 3]
        if piece[at].isupper() and (before.islower() or (rest[:1].islower() and rest != "s")):
            starts.append(at)
    return [piece[a:b] for a, b in zip(starts, [*starts[1:], len(piece)], strict=True) if a < b]

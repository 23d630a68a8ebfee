"""Ranks pages: FTS5 picks candidates by the rarest terms, and all terms then score them.

A score adds BM25 over the page, the terms in its title, how much of the title they are, the best
short window of its text, and neighbouring query terms that are neighbours in the page too.
"""

from math import log

from kbgit.rank.store import GENERATED_TERM, passages, select_cards
from kbgit.rank.terms import STOP_MARK, Analyzer, ends_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from kbgit.rank.card import Card, Passage

_K1, _B = 2.0, 0.8
_IDF_POWER = 0.8  # In a small vault, rarity is partly luck.
_TITLE_WEIGHT = 0.5
_WHOLE_TITLE_WEIGHT = 2.5
_SAME_TITLE_FACTOR = 2  # Enough to pass any page that only mentions the words.
_WINDOW = 12
_WINDOW_WEIGHT = 0.7
_PAIR_WEIGHT = 0.6
_MOST_TERMS = 48


class Query:
    """Terms with their weights, pooled over several indexes so that scores compare."""

    __slots__ = (
        "average",
        "counts",
        "distinct",
        "length",
        "only_stops",
        "pairs",
        "size",
        "weights",
    )

    def __init__(self, dbs: "list[Connection]", terms: list[str]) -> None:
        self.only_stops = any(term[0] == STOP_MARK for term in terms[:1])
        self.pairs = {(a, b) for a, b in zip(terms, terms[1:], strict=False) if a != b}  # noqa: RUF007
        self.counts: dict[str, int] = {}
        self.size = self.length = 0
        repeats: dict[str, int] = {}
        for term in terms:
            repeats[term] = repeats.get(term, 0) + 1
        distinct = list(repeats)[:20_000]
        self.distinct = len(distinct)
        for db in dbs:
            parts, total = db.execute("SELECT parts, length FROM totals").fetchone()
            self.size, self.length = self.size + parts, self.length + total
            for term, count in _page_counts(db, distinct).items():
                self.counts[term] = self.counts.get(term, 0) + count
        self.average = max(self.length, 1) / max(self.size, 1)
        weights = {term: self.weight(term) for term in self.counts}
        best = sorted(weights, key=lambda term: -weights[term] * (1 + log(repeats[term])))
        self.weights = {term: weights[term] for term in best[:_MOST_TERMS]}

    def weight(self, term: str) -> float:
        """An unknown term weighs as the rarest does, or in a tiny vault it would outweigh all."""
        count = min(self.counts.get(term, 1), self.size)
        return float(log(1 + (self.size - count + 0.5) / (count + 0.5)) ** _IDF_POWER)


def _page_counts(db: "Connection", terms: list[str]) -> dict[str, int]:
    sql = f"SELECT term, parts FROM terms WHERE term IN ({','.join('?' * len(terms))})"
    counts: dict[str, int] = dict(db.execute(sql, terms))
    unknown = _expression([term for term in terms if term not in counts][:8], " OR ")
    if unknown and db.execute("SELECT 1 FROM search(?) LIMIT 1", (unknown,)).fetchone():
        raise ValueError("the index has lost a term's count")  # SQLite misses some damage.
    return counts


class Match:
    """One part of a page, scored. Only a long page has several parts."""

    __slots__ = ("_passages", "body", "db", "page", "part", "position", "score", "title")

    def __init__(self, db: "Connection", part: int, page: int, title: str, body: str) -> None:
        self.db = db
        self.part = part
        self.page = page
        self.title = title  # One line of terms for the title, then one for each alias.
        self.body = body  # One line of terms for the properties, then one for each passage.
        self.score = 0.0
        self.position = 0  # of the last term of the best window
        self._passages: list[Passage] | None = None

    def passages(self) -> "list[Passage]":
        if self._passages is None:
            self._passages = passages(self.db, self.part)
        return self._passages

    def card(self) -> "Card":
        return select_cards(self.db, "WHERE id = ?", self.page)[0]

    def best_passage(self, query: Query) -> int:
        """The index of the passage with the most weight; the best window breaks a tie."""
        best, best_key, seen = 0, (0.0, False), 0
        for number, line in enumerate(self.body.split("\n")):
            words = line.split()
            weight = sum([query.weights[term] for term in query.weights.keys() & words])
            key = (round(weight, 6), seen <= self.position < seen + len(words))
            if number and weight and key > best_key:
                best, best_key = number - 1, key
            seen += len(words)
        return best


def read_query(analyzer: Analyzer, text: str, limit: int) -> list[str]:
    """The terms of at most `limit` characters of `text`. Stop words count only when alone."""
    text = ends_of(text, limit)
    stops: set[str] = set()
    analyzer.terms(text, stops)
    return analyzer.query_terms(text) or sorted(stops)


def rarest(query: Query, postings: int, at_least: int = 0) -> list[str]:
    """The rarest terms that together occur in about `postings` pages, which bounds the work."""
    chosen: list[str] = []
    for term in sorted(query.weights, key=query.counts.__getitem__):
        postings -= query.counts[term]
        if postings < 0 and len(chosen) >= at_least:
            break
        chosen.append(term)
    return chosen


def candidates(
    db: "Connection",
    terms: list[str],
    pool: int,
    where: str = "",
    values: tuple[str, ...] = (),
    least_share: float = 0.0,
    generated: bool = True,
) -> list[int]:
    """The parts that best match any of `terms`, down to `least_share` of the best one's score.

    `where` is a clause on the `pages` table. `generated` admits pages made from a repository.
    """
    if not terms:
        return []
    expression = _expression(terms, " OR ", generated)
    sql = f"SELECT rowid, -bm25(search, 4.0) FROM search(?) {_only(where)} ORDER BY 2 DESC LIMIT ?"
    rows = db.execute(sql, (expression, *values, pool)).fetchall()
    parts = [part for part, score in rows if score >= least_share * rows[0][1]]
    if not parts:
        _check_term(db, terms[0])
    return parts


def _check_term(db: "Connection", term: str) -> None:
    """Raise if the index counts pages for the term but finds none."""
    is_counted = db.execute("SELECT 1 FROM terms WHERE term = ?", (term,)).fetchone()
    if is_counted and not holding_all(db, [term], 1):
        raise ValueError("the index has lost a term's pages")


def titled(
    db: "Connection", query: Query, pool: int, where: str = "", values: tuple[str, ...] = ()
) -> list[int]:
    """The parts with the shortest titles among those whose title or aliases hold every term."""
    expression = f"title: ({_expression(list(query.weights), ' AND ')})"
    sql = f"""SELECT min(id) FROM parts WHERE id IN (SELECT rowid FROM search(?) {_only(where)})
        GROUP BY page ORDER BY instr(title || char(10), char(10)) LIMIT ?"""
    return [part for (part,) in db.execute(sql, (expression, *values, pool))]


def _only(where: str) -> str:
    """Turn a clause on the `pages` table into one on the `search` table."""
    if not where:
        return ""
    return f"WHERE +rowid IN (SELECT parts.id FROM pages JOIN parts ON page = pages.id {where})"


def holding_all(db: "Connection", terms: list[str], pool: int, generated: bool = True) -> list[int]:
    """The newest parts that hold every term: unranked, so its cost does not grow with the vault."""
    sql = f"SELECT rowid FROM search(?) ORDER BY rowid DESC LIMIT {pool}"
    return [part for (part,) in db.execute(sql, (_expression(terms, " AND ", generated),))]


def _expression(terms: list[str], operator: str, generated: bool = True) -> str:
    expression = operator.join([f'"{term}"' for term in terms])  # A term never holds a quote.
    return expression if generated else f'({expression}) NOT "{GENERATED_TERM}"'


def score_parts(db: "Connection", query: Query, parts: list[int]) -> list[Match]:
    """The best-scoring part of each page, best first."""
    sql = (
        f"SELECT id, page, title, body, stops FROM parts WHERE id IN ({','.join(map(str, parts))})"
    )
    matches = []
    for part, page, title, body, stops in db.execute(sql):
        if query.only_stops:
            body = f"{stops} {body}"
        matches.append(Match(db, part, page, title, body))
        _score(query, matches[-1])
    if len(matches) < len(set(parts)):
        raise ValueError("the index has lost a page's text")
    matches.sort(key=lambda match: (-match.score, match.title))
    pages: dict[int, Match] = {}
    for match in matches:
        pages.setdefault(match.page, match)
    return list(pages.values())


def _score(query: Query, match: Match) -> None:
    """Set the match's score, and the position of its best window."""
    weights = query.weights
    words = match.body.split()
    hits = [(at, word) for at, word in enumerate(words) if word in weights]
    in_title = weights.keys() & match.title.split()
    counts = dict.fromkeys(in_title, 1)
    pairs = set()
    for at, word in hits:
        counts[word] = counts.get(word, 0) + 1
        if at and (words[at - 1], word) in query.pairs:
            pairs.add((words[at - 1], word))
    norm = _K1 * (1 - _B + _B * len(words) / query.average)
    bm25 = sum([weights[term] * n * (_K1 + 1) / (n + norm) for term, n in counts.items()])
    names = [set(line.split()) for line in match.title.split("\n") if line]
    title = _TITLE_WEIGHT * sum([weights[term] for term in in_title])
    title += _WHOLE_TITLE_WEIGHT * max([_covered(name, weights) for name in names], default=0)
    window, match.position = _best_window(hits, weights)
    neighbours = _PAIR_WEIGHT * sum([min(weights.get(a, 0), weights[b]) for a, b in pairs])
    score = bm25 + title + _WINDOW_WEIGHT * window + neighbours
    if set(weights) in names:
        score *= _SAME_TITLE_FACTOR
    match.score = round(score, 6)


def _covered(name: set[str], weights: dict[str, float]) -> float:
    """Return the weight of the query's terms in a title or alias, times their share of it."""
    shared = name & weights.keys()
    return sum([weights[term] for term in shared]) * len(shared) / len(name)


def _best_window(hits: list[tuple[int, str]], weights: dict[str, float]) -> tuple[float, int]:
    """Return the most weight of different terms within one window, and where that window ends."""
    last_seen: dict[str, int] = {}
    window = best = 0.0
    first = best_end = 0
    for at, word in hits:
        while hits[first][0] <= at - _WINDOW:
            old_at, old = hits[first]
            first += 1
            if last_seen[old] == old_at:
                window -= weights[old]
        if last_seen.get(word, -_WINDOW) <= at - _WINDOW:
            window += weights[word]
        last_seen[word] = at
        if window > best + 1e-9:
            best, best_end = window, at
    return best, best_end

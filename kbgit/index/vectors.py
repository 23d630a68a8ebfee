"""Embeddings of the pages, cached by content, so that only new text is ever embedded."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from kbgit.index.embedder import Embedder
from kbgit.index.index import Index
from kbgit.rank import store
from kbgit.rank.card import Passage

_Chunks = tuple[list[int], NDArray[np.float16]]  # where each starts, and its vector

_CHUNK_SIZE = 250
_MOST_CHUNKS = 200
_NEAREST = 3
_ROWS_AT_ONCE = 256
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, record BLOB);
"""


def chunks(passages: list[Passage]) -> Iterator[tuple[int, str]]:
    """Short passages joined and long ones cut, each with the number of its first passage."""
    first, held = 0, ""
    for number, passage in enumerate(passages):
        text = passage["text"]
        for at in range(0, len(text), 2 * _CHUNK_SIZE):
            piece = text[at : at + 2 * _CHUNK_SIZE]
            if held and len(held) + len(piece) > _CHUNK_SIZE:
                yield first, held
                held = ""
            first = first if held else number
            held += piece + "\n"
    yield first, held


def chunk_from(passages: list[Passage], number: int) -> str:
    return next(chunks(passages[number:]))[1]


def similar_pages(
    index: Index, embedder: Embedder, text: str, first: Iterable[str], seconds: float
) -> tuple[list[tuple[str, float, int]], int]:
    """Each page's path, similarity and nearest passage; and how many pages are not embedded yet.

    New pages are embedded for at most `seconds`, those in `first` before the others.
    """
    pages, waiting = _page_vectors(index, embedder, first, seconds)
    query = embedder.embed(text)
    found = []
    for path, (starts, rows) in pages.items():
        similarities = rows.astype(np.float32) @ query
        best = int(similarities.argmax())
        found.append((path, float(similarities[best]), starts[best]))
    return found, waiting


def nearest_pairs(index: Index, embedder: Embedder, seconds: float) -> dict[tuple[str, str], float]:
    """Return each page paired with the few whose openings are most like its own, and how alike."""
    pages, _ = _page_vectors(index, embedder, (), seconds)
    paths = list(pages)
    openings = np.array([rows[0] for _, rows in pages.values()], np.float32)
    pairs = {}
    for start in range(0, len(paths), _ROWS_AT_ONCE):
        block = openings[start : start + _ROWS_AT_ONCE] @ openings.T
        for number, similarities in enumerate(block, start):
            nearest_first = np.argpartition(-similarities, min(_NEAREST, len(paths) - 1))
            for other in nearest_first[: _NEAREST + 1]:  # One of them is the page itself.
                if other != number:
                    pairs[paths[number], paths[other]] = float(similarities[other])
    return pairs


def _page_vectors(
    index: Index, embedder: Embedder, first: Iterable[str], seconds: float
) -> tuple[dict[str, _Chunks], int]:
    name = hashlib.sha256(embedder.identity.encode()).hexdigest()[:12]
    file = f"{index.file}.vectors-{name}"
    try:
        return _load(file, index, embedder, first, seconds)
    except store.DAMAGE as error:
        if store.is_unavailable(error) or not os.path.exists(file):
            return _load(":memory:", index, embedder, first, seconds)
        store.discard(file)
        return _load(file, index, embedder, first, seconds)


def _load(
    file: str, index: Index, embedder: Embedder, first: Iterable[str], seconds: float
) -> tuple[dict[str, _Chunks], int]:
    digests: dict[str, str] = dict(index.db.execute("SELECT path, digest FROM pages"))
    deadline = time.monotonic() + seconds
    with closing(sqlite3.connect(file, timeout=30, isolation_level=None)) as db:
        db.executescript(_SCHEMA)
        records: dict[str, bytes] = dict(db.execute("SELECT digest, record FROM vectors"))
        gone = records.keys() - digests.values()
        db.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in gone])
        for path in (*first, *digests):
            if digests[path] not in records and time.monotonic() < deadline:
                record = records[digests[path]] = _embed(index, embedder, path)
                db.execute("REPLACE INTO vectors VALUES (?, ?)", (digests[path], record))
    found = {path: _read(records[digest]) for path, digest in digests.items() if digest in records}
    return found, len(digests) - len(found)


def _embed(index: Index, embedder: Embedder, path: str) -> bytes:
    card = index.card(path)
    pieces = list(chunks(index.passages(path)))[:_MOST_CHUNKS]
    rows = [embedder.embed(f"{card['title'] if card else ''}\n{text}") for _, text in pieces]
    return store.pack(([start for start, _ in pieces], np.array(rows, np.float16).tobytes()))


def _read(record: bytes) -> _Chunks:
    starts, data = store.unpack(record)
    return starts, np.frombuffer(data, np.float16).reshape(len(starts), -1)

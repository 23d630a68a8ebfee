"""How a source's text is kept in raw/, and how it is recognised when it comes again."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.regenerate import with_pages
from kbgit.wiki.clock import now
from kbgit.wiki.names import file_name
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

RAW = "raw/"
NOTES = "raw/notes/"


@dataclass(frozen=True)
class Shelf:
    """Where one source's text and note are."""

    raw: str
    note: str
    hash: str = ""  # of the text that its pages were made from


class Catalog:
    """The sources in a vault. It reads the notes, which are small, rather than the texts."""

    def __init__(self, snapshot: Snapshot, uncommitted: Iterable[str]) -> None:
        """A new text must not take the name of an `uncommitted` file either."""
        self._taken = {*uncommitted, *(path for path in snapshot.paths if path.endswith(".md"))}
        self._by_origin: dict[str, Shelf] = {}
        self._by_hash: dict[str, Shelf] = {}
        noted, standing = set(), with_pages(snapshot, snapshot.page_paths(NOTES))
        for note in snapshot.pages(NOTES):
            if (raw := note.value("raw")).startswith(RAW) and raw in snapshot:
                digest = note.value("hash") if note.path in standing else ""
                self._enter(note.value("origin"), Shelf(raw, note.path, digest))
                noted.add(raw)
        for path in snapshot.page_paths(RAW):
            is_waiting = path not in noted and not path.startswith(NOTES)
            if is_waiting and (document := read_raw(snapshot.page(path))):
                self._enter(document.origin, Shelf(path, self._note_for(path)))

    def holding(self, document: Document) -> Shelf | None:
        """The shelf that has this very text, unless its origin's own shelf has another."""
        digest = hash_text(document.text)
        shelf = self._by_origin.get(document.origin) or self._by_hash.get(digest)
        return shelf if shelf and shelf.hash == digest else None

    def shelve(self, origin: str, title: str, digest: str, raw: str = "") -> Shelf:
        """The origin's shelf, made if it has none. `raw` is a file that is already in place."""
        if known := self._by_origin.get(origin):
            self._by_hash.pop(known.hash, None)
            shelf = Shelf(known.raw, known.note, digest)
        else:
            raw = raw or file_name(title, self._taken, RAW)
            shelf = Shelf(raw, self._note_for(raw), digest)
        self._enter(origin, shelf)
        return shelf

    def _note_for(self, raw: str) -> str:
        notes = (path for path in self._taken if path.startswith(NOTES))
        return file_name(raw.removeprefix(RAW).removesuffix(".md"), notes, NOTES)

    def _enter(self, origin: str, shelf: Shelf) -> None:
        self._by_origin[origin] = self._by_hash[shelf.hash] = shelf
        self._taken |= {shelf.raw, shelf.note}


def hash_text(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def render_raw(document: Document) -> bytes:
    meta = {
        "title": document.title,
        "origin": document.origin,
        "hash": hash_text(document.text),
        "format": document.format,
        "web": document.from_web or None,
        "created": now(),
    }
    return new_page(meta, document.text)


def read_raw(page: Page) -> Document | None:
    """The inverse of `render_raw`; None for a file that kb did not write."""
    if not (page.value("origin") and page.value("hash")):
        return None
    origin, format = page.value("origin"), page.value("format")
    return Document(page.title, page.body, origin, format, page.flag("web"))


def note_meta(document: Document, shelf: Shelf) -> dict[str, object]:
    return {
        "type": "source",
        "raw": shelf.raw,
        "origin": document.origin,
        "hash": shelf.hash,
        "web": document.from_web or None,
        "created": now(),
    }

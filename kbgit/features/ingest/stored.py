"""How a source's text is kept in raw/, and how it is recognised when it comes again."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from kbgit.features.ingest.readers.document import Document
from kbgit.features.ingest.regenerate import sources_with_pages
from kbgit.wiki.clock import now
from kbgit.wiki.names import file_name
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import new_page

RAW = "raw/"
NOTES = "raw/notes/"


@dataclass(frozen=True)
class SourceFiles:
    """Where one source's text and note are."""

    raw: str
    note: str
    hash: str = ""  # of the text that its pages were made from


class Catalog:
    """The sources in a vault. It reads the notes, which are small, rather than the texts."""

    def __init__(self, snapshot: Snapshot, uncommitted: Iterable[str]) -> None:
        """A new text must not take the name of an `uncommitted` file either."""
        self._taken = {*uncommitted, *(path for path in snapshot.paths if path.endswith(".md"))}
        self._by_origin: dict[str, SourceFiles] = {}
        self._by_hash: dict[str, SourceFiles] = {}
        noted = self._enter_notes(snapshot)
        for path in snapshot.page_paths(RAW):
            is_waiting = path not in noted and not path.startswith(NOTES)
            if is_waiting and (document := read_raw(snapshot.page(path))):
                self._enter(document.origin, SourceFiles(path, self._note_for(path)))

    def _enter_notes(self, snapshot: Snapshot) -> set[str]:
        """Enter each source that has a note, and return the paths of their texts."""
        noted = set()
        standing = sources_with_pages(snapshot, snapshot.page_paths(NOTES))
        for note in snapshot.pages(NOTES):
            raw = note.value("raw")
            if raw.startswith(RAW) and raw in snapshot:
                digest = note.value("hash") if note.path in standing else ""
                self._enter(note.value("origin"), SourceFiles(raw, note.path, digest))
                noted.add(raw)
        return noted

    def find_same_text(self, document: Document) -> SourceFiles | None:
        """Return the files that hold this very text, unless its origin now holds another."""
        digest = hash_text(document.text)
        stored = self._by_origin.get(document.origin) or self._by_hash.get(digest)
        if stored and stored.hash == digest:
            return stored
        return None

    def register(self, origin: str, title: str, digest: str, raw: str = "") -> SourceFiles:
        """Return the origin's files, naming them if it is new. `raw` is one already in place."""
        if known := self._by_origin.get(origin):
            self._by_hash.pop(known.hash, None)
            stored = SourceFiles(known.raw, known.note, digest)
        else:
            raw = raw or file_name(title, self._taken, RAW)
            stored = SourceFiles(raw, self._note_for(raw), digest)
        self._enter(origin, stored)
        return stored

    def _note_for(self, raw: str) -> str:
        notes = (path for path in self._taken if path.startswith(NOTES))
        return file_name(raw.removeprefix(RAW).removesuffix(".md"), notes, NOTES)

    def _enter(self, origin: str, stored: SourceFiles) -> None:
        self._by_origin[origin] = self._by_hash[stored.hash] = stored
        self._taken |= {stored.raw, stored.note}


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


def note_meta(document: Document, stored: SourceFiles) -> dict[str, object]:
    return {
        "type": "source",
        "raw": stored.raw,
        "origin": document.origin,
        "hash": stored.hash,
        "web": document.from_web or None,
        "created": now(),
    }

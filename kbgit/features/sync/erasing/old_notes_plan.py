"""Cuts down session notes that were committed with their context and named after a prompt.

The result depends only on the notes, so every clone that cuts them makes the same commits.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kbgit.base.wrapper import one_line
from kbgit.wiki import ledger
from kbgit.wiki.note import HEADINGS, read_note
from kbgit.wiki.note_parts import (
    LOCAL_KINDS,
    UNTITLED,
    has_old_name,
    note_key,
    retitled_path,
    session_path,
    split_note,
)
from kbgit.wiki.page import Page, page_name, parse_page
from kbgit.wiki.snapshot import hash_blob
from kbgit.wiki.writing import set_body, set_meta

_LOCAL_HEADINGS = {
    "Context",
    "Key exchanges",
    "Files touched",
    *(HEADINGS[kind] for kind in LOCAL_KINDS),
}
_TITLE_IN_SUBJECT = re.compile(r"\b(Capture again|Capture|Compile): (.*)")
_SUBJECT_CHARS = 60
_NAME_LIKE = re.compile(r"[\w-]+")


@dataclass(frozen=True)
class OldNote:
    path: str
    new_path: str
    is_dropped: bool  # it taught nothing, so only this machine keeps it
    versions: tuple[bytes, ...]  # those to cut, oldest first


@dataclass(frozen=True)
class Trimming:
    """How each file, name and commit message changes. It is the form that `Rewriter` takes."""

    notes: Mapping[str, OldNote] = field(default_factory=dict)  # by their old paths

    def rename(self, path: str) -> str | None:
        """Return the last part of the file's new path, or None if the file is to go."""
        new_path = self._new_paths.get(path, path)
        return None if new_path is None else new_path.rpartition("/")[2]

    def scrub(self, path: str, data: bytes) -> bytes:
        """Return a file's new content, or with the path "" a new commit message."""
        if not self.notes:
            return data
        if path in self.notes and data in self.notes[path].versions:
            return cut_down(path, data)
        text = data.decode("utf-8", "surrogateescape")
        if not path:
            text = self._retitled(text)
        return self.with_new_names(text.encode("utf-8", "surrogateescape"))

    def with_new_names(self, data: bytes) -> bytes:
        """Return `data` with each citation, link and path of a note following its new name."""
        if not self._new_names:
            return data
        text = data.decode("utf-8", "surrogateescape")
        text = _NAME_LIKE.sub(lambda found: self._new_names.get(found[0], found[0]), text)
        for old, new in self._unusual_names:
            text = text.replace(old, new)
        return text.encode("utf-8", "surrogateescape")

    @cached_property
    def _new_names(self) -> dict[str, str]:
        renamed = (note for note in self.notes.values() if note.path != note.new_path)
        return {page_name(note.path): page_name(note.new_path) for note in renamed}

    @cached_property
    def _unusual_names(self) -> list[tuple[str, str]]:
        """Those with characters such as combining marks, which the quick search splits at."""
        return [pair for pair in self._new_names.items() if not _NAME_LIKE.fullmatch(pair[0])]

    @cached_property
    def _new_paths(self) -> dict[str, str | None]:
        """The notes, and the ledger's records that they were compiled."""
        paths: dict[str, str | None] = {}
        for note in self.notes.values():
            paths[note.path] = None if note.is_dropped else note.new_path
            for data in note.versions:
                new_blob = hash_blob(cut_down(note.path, data))
                new_record = None if note.is_dropped else ledger.record_of(note.new_path, new_blob)
                paths[ledger.record_of(note.path, hash_blob(data))] = new_record
        return paths

    @cached_property
    def _titles(self) -> dict[str, list[tuple[str, str]]]:
        """For each note, the old and the new title of each version, as subjects show them."""
        titles: dict[str, list[tuple[str, str]]] = {}
        for note in self.notes.values():
            for data in note.versions:
                old = read_note(parse_page(note.path, data))
                new = split_note(old)[0]
                pair = (one_line(old.title, _SUBJECT_CHARS), one_line(new.title, _SUBJECT_CHARS))
                titles.setdefault(note.path, []).append(pair)
        return titles

    def _retitled(self, message: str) -> str:
        """Return a commit message with the new title of the note that its subject names."""
        sources = re.findall(r"(?m)^Kb-Source: (.*)$", message)
        own = [pair for source in sources for pair in self._titles.get(source, ())]
        if sources and not own:
            return message
        # A rollback or a rejection repeats a subject, and does not name its source.
        pairs = own or [pair for titles in self._titles.values() for pair in titles]

        def retitle(found: re.Match[str]) -> str:
            verb, title = found.groups()
            for old, new in pairs:
                if title.startswith(old.removesuffix("…")):
                    return f"{verb}: {new}"
            if own:
                _, first_new_title = own[0]
                return f"{verb}: {first_new_title}"
            return found[0]

        return _TITLE_IN_SUBJECT.sub(retitle, message)


def is_old_note(page: Page) -> bool:
    """Return whether kb wrote this note before it kept a session's context off the branch."""
    if has_old_name(page.path):
        return True
    is_captured = page.type == "session" and bool(page.value("made_by"))
    return is_captured and any(section.heading in _LOCAL_HEADINGS for section in page.sections)


def plan_trimming(
    versions: Mapping[str, Sequence[bytes]], final_paths: Collection[str], pages: Iterable[bytes]
) -> Trimming:
    """Plan the cut of these `versions` of old notes, given by path, oldest first.

    A note that is among `final_paths`, under any name, gets that name. One that taught nothing
    is dropped, unless one of the `pages` links to it.
    """
    final = {note_key(path): path for path in final_paths}
    linked = b"\n".join(pages)
    notes = {}
    for path, contents in versions.items():
        parts = (split_note(read_note(parse_page(path, data)))[0] for data in contents)
        titles = [part.title for part in parts if part.items]
        new_path = final.get(note_key(path)) or _new_path(path, [*titles, UNTITLED][0])
        is_needed = titles or note_key(path) in final or page_name(path).encode() in linked
        notes[path] = OldNote(path, new_path, not is_needed, tuple(contents))
    return Trimming(notes)


def cut_down(path: str, data: bytes) -> bytes:
    """Return the note without its local part. What a person added to it stays."""
    page = parse_page(path, data)
    shared, local = split_note(read_note(page))
    quote_ends = tuple(f" ^{quote.id}" for quote in local.evidence if quote not in shared.evidence)
    lines = page.text.split("\n")
    blocks = []
    for section in page.sections:
        rows = lines[section.start_line - 1 : section.end_line]
        kept = [row for row in rows if not row.endswith(quote_ends)]
        is_emptied = kept != rows and not "".join(kept[1:]).strip()
        if section.heading not in _LOCAL_HEADINGS and not is_emptied:
            blocks.append("\n".join(kept).strip("\n"))
    if page.problem:  # Properties that cannot be read cannot be edited, and hold the old title.
        data = b"---\ntype: session\n---\n"
    updates = {"title": shared.title, **dict.fromkeys(local.meta.keys() - shared.meta.keys())}
    return set_meta(set_body(data, "\n\n".join(blocks)), updates)


def _new_path(path: str, title: str) -> str:
    if note_key(path) != path:
        return retitled_path(path, title)
    folder, _, name = path.rpartition("/")
    start = name[:6] if name[:6].isdecimal() else "000000"
    return session_path(f"{folder}/{start}", title, hashlib.sha256(path.encode()).hexdigest()[:8])

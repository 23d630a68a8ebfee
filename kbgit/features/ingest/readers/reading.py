"""Reads a source into redacted documents. What cannot be read is reported, never raised."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from kbgit.features.ingest.readers import slack
from kbgit.features.ingest.readers.archive import Members, folder_members, read_file, zip_members
from kbgit.features.ingest.readers.cleaning import clean
from kbgit.features.ingest.readers.document import (
    MAX_FILE_BYTES,
    AllPrivate,
    Blob,
    Document,
    Failure,
    Unreadable,
    Unsupported,
    too_large,
)
from kbgit.features.ingest.readers.formats import FORMATS, SUFFIXES, detect
from kbgit.privacy.exclusions import EXCLUDED, Exclusions
from kbgit.privacy.ignored import IgnoredFiles
from kbgit.privacy.passages import PRIVATE, public_part
from kbgit.privacy.redact import redact
from kbgit.privacy.screen import screened
from kbgit.privacy.tags import cut_elements
from kbgit.wiki.source import Source

MAX_TEXT_BYTES = 5_000_000
_MAX_NESTING = 2  # Notion puts its export's zip inside another.
# A zip with one of these is a spreadsheet, slides or a book, and no folder of documents.
_OFFICE_MARKERS = frozenset({"[Content_Types].xml", "mimetype"})


def read_source(
    source: Source, origin: str, excluded: Exclusions, format: str = ""
) -> Iterator[Document | Failure]:
    """Yield a source's documents, fetching it if it is a URL. `origin` is its name in the vault."""
    try:
        loaded = load(source, origin, excluded)
    except Unreadable as error:
        yield Failure(origin, error)
        return
    if isinstance(loaded, Blob):
        found = list(read_blob(loaded, format))
    else:
        found = list(_read_members(loaded, origin, format, depth=0))
    for item in found:
        if isinstance(item, Document):
            item = replace(item, from_web=item.from_web or source.is_url)
            if source.title and len(found) == 1:
                item = replace(item, title=screened(source.title))
        yield item


def load(source: Source, origin: str, excluded: Exclusions) -> Blob | Members:
    """Return a source's content. A folder comes without what is excluded or ignored by git."""
    if source.content is not None:
        return Blob("", origin, source.content)
    if source.is_url:
        from kbgit.features.ingest.readers.web import download

        return download(source.location)
    path = Path(source.location).expanduser()
    check_not_excluded(path, excluded)
    if not path.is_dir():
        return Blob(path.name, origin, read_file(path))
    ignored = IgnoredFiles(path)
    return {
        name: read
        for name, read in folder_members(path).items()
        if name not in ignored and not excluded.covers_file(path / name)
    }


def check_not_excluded(path: Path, excluded: Exclusions) -> None:
    if excluded.covers_file(path):
        raise Unreadable(EXCLUDED, "`kb config capture.exclude` shows the patterns")


def read_blob(blob: Blob, format: str = "", depth: int = 0) -> Iterator[Document | Failure]:
    """Yield the documents in one file. `depth` counts the archives that it lies in."""
    try:
        _check_readable(blob.data)
        if blob.data.startswith(b"PK\x03\x04") and format != "docx":
            members = zip_members(blob.data)
            if "word/document.xml" in members:
                format = "docx"
            elif depth < _MAX_NESTING and _OFFICE_MARKERS.isdisjoint(members):
                yield from _read_members(members, blob.origin, format, depth + 1)
                return
        reader = FORMATS[format] if format else detect(blob)
        if reader is FORMATS["html"]:  # Converted to text, the passages would lose their tags.
            blob = replace(blob, data=public_part(blob.data) or b"")
        documents = reader.read(blob)
    except Unreadable as error:
        yield Failure(blob.origin, error)
    except Exception as error:  # Parsers fail on damaged files in every way there is.
        reason = redact(str(error))[:200] or type(error).__name__
        yield Failure(blob.origin, Unreadable(f"it is damaged: {reason}", "export it again"))
    else:
        yield from map(finished, documents)


def _check_readable(data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    if data.startswith(rb"{\rtf"):
        raise Unsupported("it is an RTF file", "save it as .docx or as plain text")
    if not data.strip():
        raise Unreadable("it is empty", "check that this is the source that you meant")


def finished(document: Document) -> Document | Failure:
    """Return the document without secrets and private passages, or why it cannot be kept.

    All text passes through here before it reaches the disk or a model.
    """
    text, private = cut_elements(document.text, PRIVATE)
    text = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
    text = text.replace("\xa0", " ")
    if not any(map(str.isalnum, text)):
        if private:
            hint = "close the private passage where the public text begins"
            return Failure(document.origin, AllPrivate("all of it is private", hint))
        return Failure(document.origin, Unreadable("it is empty: it holds no text", "check it"))
    if len(text.encode()) > MAX_TEXT_BYTES:
        return Failure(document.origin, too_large(MAX_TEXT_BYTES))
    title = document.title
    if title not in text and any(title in passage for passage in private):
        title = PurePosixPath(document.origin).stem
    title = " ".join(screened(clean(title)).split())[:120] or "Untitled"
    origin = redact(clean(document.origin))
    masked = redact(text)
    was_screened = bool(private) or masked != text
    return replace(
        document, title=title, text=masked + "\n", origin=origin, was_screened=was_screened
    )


def _read_members(
    members: Members, origin: str, format: str, depth: int
) -> Iterator[Document | Failure]:
    if format == "slack" or slack.is_export(members):
        yield from _read_slack_export(members, origin)
        return
    wanted = set(FORMATS[format].suffixes.split()) if format else SUFFIXES | {".zip"}
    for name, read in members.items():
        inner = name if origin == "." else f"{origin}/{name}"
        path = PurePosixPath(name)
        try:
            if path.suffix.lower() not in wanted and path.name not in ("mbox", "README"):
                raise Unsupported("it is not a document", "name the file itself to read it as text")
            yield from read_blob(Blob(path.name, inner, read()), format, depth)
        except Unreadable as error:
            yield Failure(inner, error)


def _read_slack_export(members: Members, origin: str) -> Iterator[Document | Failure]:
    for item in slack.read_export(members, origin):
        if isinstance(item, Document):
            yield finished(item)
        else:
            yield item

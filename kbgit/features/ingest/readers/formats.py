"""Which reader a file gets. A new format is one module and one line here."""

import codecs
import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from kbgit.features.ingest.readers.document import Blob, Document


@dataclass(frozen=True)
class Format:
    name: str
    reader: str  # "module.function", imported on use: some readers are slow to load.
    suffixes: str
    media_types: str = ""
    opening: bytes = b""  # Matches the start of a file whose name says nothing.
    magic: bytes = b""  # Matches the start of the file, whatever its name says.

    def read(self, blob: Blob) -> list[Document]:
        module, function = self.reader.split(".")
        reader = getattr(importlib.import_module(f"{__package__}.{module}"), function)
        return list(reader(blob))


_ALL = (
    Format("pdf", "pdf.read", ".pdf", "application/pdf", magic=rb"\s*%PDF-"),
    Format("docx", "word.read", ".docx .doc", magic=rb"PK\x03\x04.*word/|\xd0\xcf\x11\xe0"),
    Format(
        "html",
        "html.read",
        ".html .htm .xhtml",
        "text/html application/xhtml+xml",
        rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)",
    ),
    Format(
        "mail",
        "mail.read",
        ".eml .mbox",
        "message/rfc822 application/mbox",
        rb"From \S+ [^\n]*\d\d:\d\d|(?=(.*\n)?From: [^\n]*@)(?=(.*\n)?Subject: )[\w-]+: ",
    ),
    Format("slack", "slack.read", "", opening=rb'\s*\[\s*\{(?=.*"ts"\s*:).*"type"\s*:\s*"message"'),
    Format("markdown", "plain.read_markdown", ".md .markdown .mdx", "text/markdown", rb"---\s|# "),
    Format("text", "plain.read_text", ".txt .text .rst .adoc .org .tex .csv .tsv .log"),
)
FORMATS = {format.name: format for format in _ALL}
SUFFIXES = frozenset(suffix for format in _ALL for suffix in format.suffixes.split())


def detect(blob: Blob) -> Format:
    """Return a file's format, by its signature, media type, suffix or opening, in that order."""
    head = blob.data[:4096].removeprefix(codecs.BOM_UTF8)

    def starts_with(pattern: bytes) -> bool:
        return bool(pattern and re.match(pattern, head, re.IGNORECASE | re.DOTALL))

    clues: list[Callable[[Format], bool]] = [
        lambda format: starts_with(format.magic),
        lambda format: blob.media_type in format.media_types.split(),
        lambda format: blob.suffix in format.suffixes.split(),
        lambda format: starts_with(format.opening),
    ]
    for fits in clues:
        for format in _ALL:
            if fits(format):
                return format
    return FORMATS["text"]

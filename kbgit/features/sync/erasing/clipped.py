"""Finds the shortened forms that a text took in titles, commit subjects and file names."""

import re
from collections.abc import Collection, Iterator

from kbgit.wiki.names import slug
from kbgit.wiki.note_parts import note_key
from kbgit.wiki.page import page_name

# Less than this is as likely to be the start of something else.
SHORTEST_STUB = 8
_BEFORE_ELLIPSIS = re.compile(r"[^\n…]{0,200}…")
_NOTE_WORDS = re.compile(r"\d{6}-(.*)-[0-9a-f]+")


def clipped_lines(data: bytes, texts: Collection[str], shortest: int) -> Iterator[str]:
    """Yield each start of one of `texts` that ends in an ellipsis in `data`, with the ellipsis."""
    if "…".encode() not in data:
        return
    lowered = [" ".join(text.lower().split()) for text in texts]
    for line in _BEFORE_ELLIPSIS.findall(data.decode(errors="replace")):
        if stub := _longest_stub(line[:-1], lowered, shortest):
            yield f"{stub}…"


def words_in_name(path: str, texts: Collection[str]) -> Iterator[str]:
    """Yield the parts of the file's name that were made from one of `texts`, or its start."""
    name = page_name(path)
    if note_key(path) != path and (words := _NOTE_WORDS.fullmatch(name)):
        name = words[1]
    slugs = [slug(text) for text in texts]
    yield from (whole for whole in slugs if whole in name)
    if stub := _longest_stub(name, slugs, SHORTEST_STUB):
        yield stub


def _longest_stub(line: str, texts: Collection[str], shortest: int) -> str:
    """Return the longest end of `line` with which one of the lower-case `texts` starts."""
    starts = {text[:shortest] for text in texts}
    for at in range(len(line) - shortest + 1):
        end = line[at:].lower()
        if end[:shortest] in starts and any(text.startswith(end) for text in texts):
            return line[at:]
    return ""

"""Keeps what capture and compile refused, so that `kb sources --refused` can list it.

It stays on this machine. The files are plain text in a folder named after the note, so that
`kb forget` can mask a phrase in them, or delete them with the note.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.paths import Places
from kbgit.base.wrapper import one_line
from kbgit.features.compile.refusals import Refusal
from kbgit.privacy.redact import redact
from kbgit.wiki.page import page_name

_LONGEST_TEXT = 1000


@dataclass(frozen=True)
class RefusedItem:
    source: str  # the note's path, even if nothing was left to commit under it
    stage: str  # capture or compile
    part: str
    reason: str
    text: str


def record_refusals(places: Places, source: str, stage: str, refusals: Iterable[Refusal]) -> None:
    """Save what `stage` refused of the note `source`, in place of what an earlier run refused."""
    path = places.in_state(local_files.REFUSED, page_name(source), stage)
    rows = [
        "\t".join(map(_cell, (source, refusal.part, refusal.reason, refusal.text)))
        for refusal in dict.fromkeys(refusals)
    ]
    if rows:
        write_atomic(path, "".join(f"{row}\n" for row in rows).encode("utf-8", "replace"))
    else:
        remove(path)


def list_refusals(places: Places) -> list[RefusedItem]:
    """Return every saved refusal, sorted by source. A damaged line is passed over."""
    found = []
    for path in sorted(Path(places.in_state(local_files.REFUSED)).glob("*/[!.]*")):
        for row in (read_bytes(str(path)) or b"").decode("utf-8", "replace").split("\n"):
            if row.count("\t") == 3:
                source, part, reason, text = row.split("\t")
                found.append(RefusedItem(source, path.name, part, reason, text))
    return sorted(found, key=lambda item: item.source)


def _cell(text: str) -> str:
    return one_line(redact(text), _LONGEST_TEXT)

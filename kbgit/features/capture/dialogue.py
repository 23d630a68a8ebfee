"""The redacted conversation behind each note. It stays on this machine.

A dialogue is written as a draft before its note is committed and renamed after, so a draft that
outlives its process shows exactly which capture was interrupted.
"""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.paths import Places
from kbgit.features.compile.language.sentences import Passage
from kbgit.wiki.page import page_name

_DRAFT = ".draft"


@dataclass(frozen=True)
class Dialogue:
    note: str
    # Of the note as kb committed it: any other means that a person has edited it. It is empty
    # if the session taught nothing, so that nothing was committed.
    blob: str
    keys: tuple[str, ...]  # of the turns that the note covers
    passages: tuple[Passage, ...]


def save_draft(places: Places, dialogue: Dialogue) -> None:
    _save(_file(places, dialogue.note) + _DRAFT, dialogue)


def save_dialogue(places: Places, dialogue: Dialogue) -> None:
    _save(_file(places, dialogue.note), dialogue)


def _save(file: str, dialogue: Dialogue) -> None:
    head = {"note": dialogue.note, "blob": dialogue.blob, "keys": dialogue.keys}
    rows = [head, *(asdict(passage) for passage in dialogue.passages)]
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    write_atomic(file, text.encode(), durable=True)


def keep_draft(places: Places, note: str) -> None:
    os.replace(_file(places, note) + _DRAFT, _file(places, note))


def discard_draft(places: Places, note: str) -> None:
    remove(_file(places, note) + _DRAFT)


def remove_dialogue(places: Places, note: str) -> None:
    remove(_file(places, note))


def drafts(places: Places) -> Iterator[Dialogue]:
    return _all(places, f"*.jsonl{_DRAFT}")


def dialogues(places: Places) -> Iterator[Dialogue]:
    return _all(places, "*.jsonl")


def dialogue_of(places: Places, note: str) -> Dialogue | None:
    return _read(_file(places, note))


def _file(places: Places, note: str) -> str:
    return places.in_state(local_files.DIALOGUE, f"{page_name(note)}.jsonl")


def _all(places: Places, pattern: str) -> Iterator[Dialogue]:
    paths = sorted(Path(places.in_state(local_files.DIALOGUE)).glob(pattern))
    return filter(None, (_read(str(path)) for path in paths))


def _read(path: str) -> Dialogue | None:
    try:
        head, *rows = map(json.loads, (read_bytes(path) or b"").splitlines())
        passages = tuple(Passage(**row) for row in rows)
        return Dialogue(head["note"], head["blob"], tuple(head["keys"]), passages)
    except (ValueError, KeyError, TypeError):
        return None

"""The part of each session's note that stays on this machine.

It holds the session's own title, its context, key exchanges and open action items, and all of
its properties, such as the code branch and the session id. It has the note's path, below the
state folder. A session that taught nothing has this part alone.
"""

import os

from kbgit.base import local_files
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.paths import Places
from kbgit.wiki.note import Note, read_note
from kbgit.wiki.note_parts import SESSIONS, join_note
from kbgit.wiki.page import Page, parse_page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import append_to_section


def save_local_note(places: Places, path: str, data: bytes) -> None:
    write_atomic(_file(places, path), data, durable=True)


def remove_local_note(places: Places, path: str) -> None:
    remove(_file(places, path))


def local_page(places: Places, path: str) -> Page | None:
    """Return the local part of the note at `path`, or None if this machine has none."""
    if not path.startswith(SESSIONS) or ".." in path.split("/"):
        return None
    data = read_bytes(_file(places, path))
    return parse_page(path, data) if data else None


def local_days(places: Places) -> list[str]:
    """Return the days on which this machine has notes, oldest first."""
    return _names(_file(places, SESSIONS))


def local_paths(places: Places, day: str = "") -> list[str]:
    """Return the paths of the notes that have a local part, for one day or all, oldest first."""
    return [
        f"{SESSIONS}{each}/{name}"
        for each in ([day] if day else local_days(places))
        for name in _names(_file(places, SESSIONS + each))
        if name.endswith(".md")
    ]


def whole_note(places: Places, snapshot: Snapshot, path: str) -> Note:
    """Return the note at `path` with whatever the branch and this machine hold of it."""
    local = local_page(places, path)
    if local is None:
        return read_note(snapshot.page(path))
    if path not in snapshot:
        return read_note(local)
    return join_note(read_note(snapshot.page(path)), read_note(local))


def whole_notes(places: Places, snapshot: Snapshot, since: str = "") -> list[Note]:
    """Return every session's whole note from the day `since` on, oldest first."""
    paths = sorted({*snapshot.page_paths(SESSIONS), *local_paths(places)})
    return [whole_note(places, snapshot, path) for path in paths if path.split("/")[1] >= since]


def with_all_files(places: Places, snapshot: Snapshot, path: str) -> Snapshot:
    """Return `snapshot` with the note naming every file that its session edited.

    Compile needs them to anchor a page to the code that it describes.
    """
    local = local_page(places, path)
    files = read_note(local).files if local else ()
    if not files:
        return snapshot
    rows = [f"- `{file}`" for file in files]
    data = append_to_section(snapshot.read(path) or b"", "Files touched", rows)
    return snapshot.with_edits({path: data})


def _file(places: Places, path: str) -> str:
    return places.in_state(local_files.LOCAL_NOTES, *path.split("/"))


def _names(folder: str) -> list[str]:
    if not os.path.isdir(folder):
        return []
    return sorted(name for name in os.listdir(folder) if not name.startswith("."))

"""A local record of which pages were shown and opened. It never holds a prompt's text."""

import os
import time

from kbgit.base import local_files
from kbgit.base.files import append_line, read_bytes, remove, write_cache
from kbgit.base.paths import Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.inject_text import Injection
    from kbgit.inject.memory import Memory

SHOWN, OPENED = "shown", "opened"
STOPPED = "stopped"  # A guard stopped a call.
REMEDY = "remedy"  # A remembered remedy was given. It has no page, and so no path.
# Past this size the log replaces the previous one, which bounds the record at twice as much.
_LARGEST_LOG = 4_000_000


def record(places: Places, event: str, paths: list[str], session: str = "", why: str = "") -> None:
    log, now = places.in_state(local_files.USAGE_LOG), str(int(time.time()))
    lines = ["\t".join(map(_field, (now, event, session, why, path))) for path in paths]
    if not lines:
        return
    try:
        append_line(log, "\n".join(lines))
        if os.path.getsize(log) > _LARGEST_LOG:
            os.replace(log, log + ".1")
    except OSError:
        pass  # A full disk must not stop a page from being read.


def record_injection(
    memory: "Memory", session: str, occasion: str, injection: "Injection", text: str
) -> None:
    """Keep what `kb context --last` explains, and count the pages as shown."""
    places = memory.places
    for vault, owner in (("project", places), ("personal", memory.personal or places)):
        paths = [card["path"] for card, _ in injection.pages if card["vault"] == vault]
        record(owner, SHOWN, paths, session, occasion)
    last = {
        "time": time.time(),
        "occasion": occasion,
        "session": session,
        "text": text,
        "pages": [(card["path"], why) for card, why in injection.pages],
        "withheld": [(card["path"], why) for card, why in injection.withheld],
    }
    # Renaming over a file makes ext4 start writing the new one to disk, and the hook wait.
    remove(file := places.in_cache(local_files.LAST_INJECTION))
    write_cache(file, last)


def _field(text: str) -> str:
    return text.replace("\t", " ").replace("\n", " ")


def entries(places: Places) -> list[tuple[int, str, str, str, str]]:
    """Return each line's time in epoch seconds, event, session, occasion and path."""
    log = places.in_state(local_files.USAGE_LOG)
    data = (read_bytes(log + ".1") or b"") + b"\n" + (read_bytes(log) or b"")
    found = []
    for line in data.decode("utf-8", "replace").split("\n"):
        fields = line.split("\t")
        if len(fields) == 5 and fields[0].isdecimal() and len(fields[0]) < 20:
            when, event, session, why, path = fields
            found.append((int(when), event, session, why, path))
    return found


def totals(places: Places) -> dict[str, tuple[int, int, int]]:
    """Return, for each page, how often it was shown and opened, and the time of its last use."""
    found: dict[str, tuple[int, int, int]] = {}
    for when, event, _, _, path in entries(places):
        if path:
            shown, opened, last = found.get(path, (0, 0, 0))
            shown, opened = shown + (event == SHOWN), opened + (event == OPENED)
            found[path] = (shown, opened, max(last, when))
    return found

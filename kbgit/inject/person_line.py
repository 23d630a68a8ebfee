"""The one line that a person sees when a session starts, if kb has anything to tell them."""

import os
import time

from kbgit.base import local_files
from kbgit.base.failures import failures
from kbgit.base.files import read_bytes, read_line, write_atomic
from kbgit.base.paths import Places
from kbgit.base.wrapper import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.brief_cache import BriefData

_PROPOSALS = "refs/kb/proposals"
# An older page is no news, as in a vault that has just been cloned.
_NEWS_SECONDS = 14 * 24 * 3600


def person_line(places: Places, data: "BriefData", missing_pins: int) -> str:
    """Return what failed, what waits for the person and what is new, or "" if nothing is."""
    parts = []
    if failed := failures(places):
        _, task, message = failed[0]
        parts.append(f"{task} failed: {one_line(message, 80)} (`kb status`)")
    elif _is_model_paused(places):
        parts.append("learning is paused by the model's service (`kb status`)")
    if waiting := _count_proposals(places) + data["disputed"]:
        parts.append(f"{_counted(waiting, 'item')} to review (`kb review`)")
    if missing_pins:
        parts.append(
            f"no room in the brief for {_counted(missing_pins, 'pinned page')} (`kb doctor`)"
        )
    if titles := _take_news(places, data):
        more = " and more" if len(titles) > 1 else ""
        parts.append(f'learned "{one_line(titles[0], 70)}"{more} (`kb log`)')
    if not parts:
        return ""
    return "kb: " + "; ".join(parts)


def _take_news(places: Places, data: "BriefData") -> list[str]:
    """Return the titles of the pages that the person has not been told of, and note that they are.

    The record holds the keys of the newest pages, and the time of the oldest of those.
    """
    file = places.in_state(local_files.TOLD)
    oldest, *told = read_line(file).split(" ")
    since = max(time.time() - _NEWS_SECONDS, int(oldest) if oldest.isdecimal() else 0)
    newest = data["newest"]
    titles = [title for when, key, title in newest if when >= since and key not in told]
    if titles:
        floor = 0
        if len(newest) < data["pages"]:  # The list is cut short, and what it lacks is older.
            floor = int(min([when for when, _, _ in newest]))
        try:
            write_atomic(file, " ".join([str(floor), *[key for _, key, _ in newest]]).encode())
        except OSError:
            return []  # Otherwise the same news would come at every start.
    return titles


def _is_model_paused(places: Places) -> bool:
    """Return True while the service refuses calls for a reason other than a rate limit."""
    until, _, rest = read_line(places.in_state(local_files.SPEND, "paused-until")).partition("\t")
    reason = rest.partition("\t")[2]
    return bool(reason) and until.isdecimal() and int(until) > time.time()


def _count_proposals(places: Places) -> int:
    git_dir = os.path.join(places.vault, ".git")
    packed = (read_bytes(os.path.join(git_dir, "packed-refs")) or b"").decode("utf-8", "replace")
    names = {word.rpartition("/")[2] for word in packed.split() if word.startswith(_PROPOSALS)}
    if os.path.isdir(folder := os.path.join(git_dir, _PROPOSALS)):
        names.update([name for name in os.listdir(folder) if not name.endswith(".lock")])
    return len(names)


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"

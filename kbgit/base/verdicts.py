"""The state of a page as a hook can know it: without git and without a parser.

A ref is fresh if its file has the content that the page was anchored to. For any other file, the
worker's full check leaves a *verdict*: a state, and the files that it rests on. The verdict holds
while those files keep their content, whatever is committed. With none, the state is "changed".
"""

import os
import time

from kbgit.base import local_files
from kbgit.base.code_files import blob_id, locate, matching_blob, read_code, split_ref, unix_lines
from kbgit.base.files import read_cache, short_name, write_cache
from kbgit.base.name_verdicts import NameChecker
from kbgit.base.paths import Checkout, Places
from kbgit.base.release_branches import saved_remarks
from kbgit.base.repositories import differ, names, own_marks, own_refs
from kbgit.base.wrapper import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

# The page quotes a name that the project no longer has.
CONTRADICTED = "contradicted"
# The page is about the code of another repository that shares this memory.
ELSEWHERE = "elsewhere"
# The verdict on a ref whose code changed in a way that seldom makes a page wrong. It is fresh.
INCIDENTAL = "incidental"
# Worst first.
STATES = (CONTRADICTED, "gone", "stale", "changed", "unmerged", "fresh", "unanchored", ELSEWHERE)
_LABELS = {
    CONTRADICTED: CONTRADICTED,
    "gone": "stale: some of its code was deleted",
    "stale": "stale: its code has changed",
    "changed": "code changed, not yet rechecked",
    "unmerged": "unmerged: describes work that is not on this checkout",
}
_LINES_GIVEN = 2
# Enough to switch between a few branches without a recheck.
_VERDICTS_PER_REF = 3
# More files than the longest brief names.
_MOST_HASHED = 300
# A file can change twice within one tick of a coarse file system clock.
SETTLE_NS = 2_000_000_000

# See `stamp`. While it is the same, a file need not be read again.
Stamp = tuple[int, ...]
# For each path that a verdict rests on: its stamp, and the id of its content.
Watched = dict[str, tuple[Stamp, str]]
# For each path that a hook has read: its stamp, and the anchored blob that it equalled.
Hashed = dict[str, tuple[Stamp, str]]
# For each `verdict_key`: its verdicts, newest first.
Verdicts = dict[str, list[tuple[str, Watched]]]


class _Explained(str):
    """A state that carries its reason. It equals the state's name, so callers can ignore that."""

    line = ""  # what has gone from the code
    contradicts = False  # whether that line is given in place of the page
    remark = ""  # such as that the page is about another repository or release


def contradicted(lines: "Sequence[str]", *, has_gone_ref: bool = False) -> str:
    """Return the state of a page that these lines contradict.

    A page with a deleted ref is "gone" as well, and that is the name that programs see.
    """
    state = _explained("gone" if has_gone_ref else CONTRADICTED, lines)
    state.contradicts = True
    return state


def deleted(refs: "Sequence[str]") -> str:
    """Return the state of a page of whose refs these are gone."""
    return _explained("gone", [f"{one_line(ref, 200)} was deleted" for ref in refs])


def incidentally_changed() -> str:
    """Return the state of a fresh page that has an `INCIDENTAL` ref."""
    return remarked("fresh", "some of its code has changed")


def _explained(name: str, lines: "Sequence[str]") -> _Explained:
    state = _Explained(name)
    state.line = "; ".join(lines[:_LINES_GIVEN])
    if len(lines) > _LINES_GIVEN:
        state.line += f"; and {len(lines) - _LINES_GIVEN} more"
    return state


def contradiction(state: str) -> str:
    """Return the line to give in place of a contradicted page, or "" for any other state."""
    return state.line if isinstance(state, _Explained) and state.contradicts else ""


def reason(state: str) -> str:
    """Return what has gone, if the state is "contradicted" or "gone", or else ""."""
    return state.line if isinstance(state, _Explained) else ""


def remarked(state: str, remark: str) -> str:
    """Return the state with a remark on where its page holds."""
    if remark in remark_of(state):
        return state
    if remark_of(state):
        remark = f"{remark_of(state)}; {remark}"
    explained = _Explained(state)
    explained.line, explained.remark = reason(state), remark
    return explained


def remark_of(state: str) -> str:
    return state.remark if isinstance(state, _Explained) else ""


def foreign(marks: "Sequence[str]", *, is_placed: bool) -> str:
    """Return the state of another repository's page. `is_placed` says that it names files there."""
    if is_placed:
        return remarked(ELSEWHERE, f"about the repository {names(marks)}, not this one")
    return remarked("unanchored", f"written in the repository {names(marks)}")


def label(state: str) -> str:
    return "; ".join([text for text in (_freshness_label(state), remark_of(state)) if text])


def _freshness_label(state: str) -> str:
    if line := contradiction(state):
        return f"{CONTRADICTED}: {line}"
    if line := reason(state):
        return f"stale: {line}"
    return _LABELS.get(state, "")


def worst(found: "Iterable[str]") -> str:
    return min(found, key=STATES.index, default="unanchored")


class Checker:
    """Judges cards for one hook call. It loads the verdicts, and wakes the worker, at most once."""

    def __init__(self, places: Places, checkout: Checkout | None) -> None:
        self._places = places
        self._root = checkout.root if checkout else ""
        self._checkout = checkout
        self._own_marks: list[str] | None = None
        self._remarks: dict[str, str] | None = None
        self._is_release_unchecked = False
        self._names = NameChecker(places, self._root)
        self._verdicts: Verdicts | None = None
        self._has_asked = False
        self._hashed_before: Hashed | None = None
        self._hashed: Hashed = {}

    def state(self, card: "Mapping[str, Any]") -> str:
        """Return the card's state, or "changed" where only the worker can tell."""
        if not self._checkout:
            return "unanchored"
        if self.is_foreign(card):
            is_placed = bool(card["refs"] or card["applies_to"])
            return foreign(card["repositories"], is_placed=is_placed)
        return remarked(self._code_state(card), self._release_remark(self._checkout, card))

    def is_foreign(self, card: "Mapping[str, Any]") -> bool:
        """Return True if the page was written in another repository."""
        if not (self._checkout and card.get("repositories")):
            return False
        if self._own_marks is None:
            self._own_marks = own_marks(self._places, self._checkout)
        return differ(card["repositories"], self._own_marks)

    def _release_remark(self, checkout: Checkout, card: "Mapping[str, Any]") -> str:
        if self._remarks is None:
            saved = saved_remarks(self._places, checkout)
            self._remarks, self._is_release_unchecked = saved or {}, saved is None
        if self._is_release_unchecked and card.get("type") == "decision":
            self._wake_worker()
            return "may have been decided after this release branched off"
        return self._remarks.get(card["path"], "")

    def _wake_worker(self) -> None:
        if not self._has_asked:
            self._has_asked = True
            _ask_for_recheck(self._places, self._root)

    def _code_state(self, card: "Mapping[str, Any]") -> str:
        lines, found = self._names.check(card["path"])
        gone_refs = []
        for ref in own_refs(self._root, card.get("repositories") or (), card.get("refs") or ()):
            path, symbol = place = split_ref(ref)
            if not path:
                continue
            if self._verdicts is None:
                self._verdicts = _load(self._places, self._root)
            blobs = _blobs(card.get("anchors") or (), ref, place)
            key = verdict_key(card["path"], f"{path}#{symbol}" if symbol else path, blobs)
            found.append(self._ref_state(path, blobs, self._verdicts.get(key, [])))
            if found[-1] == "gone":
                gone_refs.append(ref)
        if "changed" in found:
            self._wake_worker()
        if lines:
            return contradicted(lines, has_gone_ref=bool(gone_refs))
        if gone_refs:
            return deleted(gone_refs)
        state = worst("fresh" if each == INCIDENTAL else each for each in found)
        if state == "fresh" and INCIDENTAL in found:
            return incidentally_changed()
        return state

    def save_hashes(self) -> None:
        """Store the hashes of the files that were read, to spare the next hook the reading."""
        before = self._hashed_before or {}
        if self._hashed.items() <= before.items():
            return
        others = [item for item in before.items() if item[0] not in self._hashed]
        kept = dict([*self._hashed.items(), *others][:_MOST_HASHED])
        try:
            write_cache(worktree_cache(self._places, local_files.HASHED, self._root), kept)
        except OSError:
            pass  # The next hook reads them again.

    def _ref_state(self, path: str, blobs: set[str], known: list[tuple[str, Watched]]) -> str:
        """Return a ref's state. The cheapest test comes first: stamps, one file, then all files."""
        root = self._root
        for state, watched in known:
            if all(was == stamp(root, name) for name, (was, _) in watched.items()):
                return state
        if self._is_as_anchored(path, blobs):
            return "fresh"
        for state, watched in known:
            if all(
                was == stamp(root, name) or content == _content(root, name)
                for name, (was, content) in watched.items()
            ):
                return state
        return "changed"

    def _is_as_anchored(self, path: str, blobs: set[str]) -> bool:
        """Return True if the file equals one of the blobs. It is read only if its stamp is new."""
        if self._hashed_before is None:
            found = read_cache(worktree_cache(self._places, local_files.HASHED, self._root))
            self._hashed_before = found if isinstance(found, dict) else {}
        # Taken before the read, so that an edit during or after it gives another stamp.
        now_ns, new_stamp = time.time_ns(), stamp(self._root, path)
        old_stamp, blob = self._hashed_before.get(path, ((), ""))
        if old_stamp != new_stamp or blob not in blobs:
            data = read_code(self._root, path)
            if data is None or not (blob := matching_blob(data, blobs)):
                return False
        changed_ns, modified_ns, *_ = new_stamp
        if changed_ns and now_ns - max(changed_ns, modified_ns) > SETTLE_NS:
            self._hashed[path] = (new_stamp, blob)
        return True


def verdict_key(page: str, ref: str, blobs: "Iterable[str]") -> str:
    return " ".join((page, ref, *sorted(blobs)))


def record(
    places: Places,
    root: str,
    found: "Mapping[str, tuple[str, Iterable[str]]]",
    started_ns: int,
    *,
    complete: bool,
) -> None:
    """Store each key's state and the paths that it rests on. If `complete`, drop all other keys."""
    old = _load(places, root)
    new = {} if complete else dict(old)
    earlier: Watched = {}
    for (_, watched), *_ in old.values():  # the newest verdict of each key
        earlier.update(watched)
    seen: Watched = {}
    for key, (state, paths) in found.items():
        watched = {}
        for path in paths:
            if path not in seen:
                seen[path] = _observe(root, path, earlier, started_ns)
            watched[path] = seen[path]
        others = [known for known in old.get(key, []) if _contents(known[1]) != _contents(watched)]
        new[key] = [(state, watched), *others][:_VERDICTS_PER_REF]
    if new != old:
        write_cache(worktree_cache(places, local_files.VERDICTS, root), new)


def worktree_cache(places: Places, kind: str, root: str) -> str:
    return places.in_cache(kind, short_name(root))


def stamp(root: str, path: str) -> Stamp:
    """Return the file's ctime, mtime, size and inode, or zeros if it is missing."""
    try:
        status = os.lstat(locate(root, path))
    except (OSError, ValueError):
        return (0, 0, 0, 0)
    return (status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino)


def _blobs(anchors: "Iterable[str]", ref: str, place: tuple[str, str]) -> set[str]:
    """Return the blob ids in the anchors that name `ref`, or the same path and symbol."""
    blobs = set()
    for anchor in anchors:
        named, _, fields = anchor.rpartition(" @")
        if named == ref or split_ref(named) == place:
            blobs.add(fields.partition(" blob=")[2].partition(" ")[0])
    return blobs


def _observe(root: str, path: str, earlier: Watched, started_ns: int) -> tuple[Stamp, str]:
    """Return a file's stamp and the id of its content. An empty stamp matches no file."""
    old_stamp, content = earlier.get(path, ((), ""))
    if old_stamp and old_stamp == stamp(root, path):
        return old_stamp, content
    content = _content(root, path)
    new_stamp = stamp(root, path)
    changed_ns = new_stamp[0]
    if started_ns <= changed_ns <= time.time_ns():
        return (), "edited during the check"
    if abs(time.time_ns() - changed_ns) <= SETTLE_NS:
        return (), content  # So recent a stamp might not change with the next edit.
    return new_stamp, content


def _contents(watched: Watched) -> dict[str, str]:
    return {path: content for path, (_, content) in watched.items()}


def _content(root: str, path: str) -> str:
    """Return an id for a file's content, or for the names in a folder."""
    data = read_code(root, path)
    if data is not None:
        return blob_id(unix_lines(data))
    try:
        entries = os.listdir(locate(root, path))
    except NotADirectoryError:
        return str(stamp(root, path))  # Too large to read.
    except (OSError, ValueError):
        return ""
    listed = sorted(name for name in entries if name[0] != "." and name != "__pycache__")
    return blob_id(os.fsencode("/".join(listed)))


def _load(places: Places, root: str) -> Verdicts:
    verdicts = read_cache(worktree_cache(places, local_files.VERDICTS, root))
    if not isinstance(verdicts, dict):
        return {}
    return verdicts


def _ask_for_recheck(places: Places, root: str) -> None:
    from kbgit.base.wake import wake_worker

    try:
        wake_worker(places, root)
    except OSError:
        pass  # The label is still right, and the next hook asks again.

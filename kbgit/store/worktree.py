"""Keeps the vault's files and git's index in step with its commits."""

import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.base.git import status_paths
from kbgit.privacy.passages import private_passages, public_part, with_passages_of
from kbgit.store.repository import Store
from kbgit.store.withheld import on_disk_instead, set_withheld, withheld
from kbgit.wiki import limits
from kbgit.wiki.names import is_safe_path, windows_problem
from kbgit.wiki.snapshot import Snapshot, hash_blob, is_generated

_DIVERGED = "kb-diverged"
_PRIVATE = "kb-private"


def is_writable(vault: Path, path: str) -> bool:
    """Return whether `path` is a plain file's place in the vault, with no link on the way."""
    target = vault / path
    if not is_safe_path(path) or os.path.realpath(target) != os.path.abspath(target):
        return False
    return not target.is_dir() and not any(
        (vault / folder).is_file() for folder in Path(path).parents
    )


def read_typed(vault: Path, path: str) -> bytes | None:
    """Return a file as it is on disk, cut just past the size limit. Never commit this."""
    try:
        with open(vault / path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size + 4096, limits.FILE_BYTES + 1))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_file(vault: Path, path: str) -> bytes | None:
    """Return a file without its private passages, or None if there is nothing else."""
    return _public(read_typed(vault, path))


def write_file(vault: Path, path: str, data: bytes) -> None:
    """Replace what `read_file` returns. The file keeps its private passages."""
    whole = with_passages_of(read_typed(vault, path) or b"", data)
    write_atomic(str(vault / path), whole or b"", durable=True, mode=0o666)


def write_if_absent(vault: Path, path: str, data: bytes) -> bool:
    """Write a file where there is none, and return whether that was done."""
    if not is_writable(vault, path) or os.path.lexists(vault / path):
        return False
    write_atomic(str(vault / path), data, durable=True, mode=0o666)
    return True


def _public(typed: bytes | None) -> bytes | None:
    """Return the content without its private passages."""
    if typed is None or len(typed) > limits.FILE_BYTES:  # Lint refuses it for its size.
        return typed
    return public_part(typed)


def _blob_id(data: bytes | None) -> str:
    return "" if data is None else hash_blob(data)


def check_out(
    store: Store, old: Snapshot, new: Snapshot, paths: Iterable[str], seen: Mapping[str, str]
) -> None:
    """Write `paths` as they are in `new`, except any that an editor has saved meanwhile.

    `seen` gives the blob ids of hand edits that `new` has already taken in. A withheld file is
    not written.
    """
    bases_before = diverged(store)
    bases = dict(bases_before)
    withheld_blobs = withheld(store)
    written, not_written = [], []
    # Deletions go first: a file may give way to a folder, or to its own name in another case.
    ordered = sorted(filter(is_safe_path, paths), key=lambda path: path in new)
    for path in ordered:
        left_by_kb = withheld_blobs.get(path, old.blob_id(path))
        if _stays_off_disk(path, withheld_blobs, new):
            not_written.append(path)
        elif _replace(store.vault, path, seen.get(path, left_by_kb), new):
            written.append(path)
            bases.pop(path, None)
        else:
            not_written.append(path)
            bases.setdefault(path, left_by_kb)
    if bases != bases_before:
        set_diverged(store, bases)
    deleted = [path for path in ordered if path not in new]
    _stop_withholding(store, withheld_blobs.keys() & deleted)
    _move_passages(store.vault, old, new, written)
    _update_index(store, new, written, not_written)


def _stays_off_disk(path: str, withheld_blobs: Mapping[str, str], new: Snapshot) -> bool:
    """Return True for a withheld file, unless `new` deletes it and an older version is on disk."""
    if path not in withheld_blobs:
        return False
    return path in new or not withheld_blobs[path]


def _update_index(store: Store, new: Snapshot, written: list[str], not_written: list[str]) -> None:
    """Give git's index the entries that these paths have in `new`."""
    # git must not read a file that has private passages, or it would store them.
    private = private_paths(store) | _with_passages(store.vault, written)
    if plain := [path for path in written if path not in private]:
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        store.git("update-index", *options, stdin=_listing(plain))
    reset_index(store, new, [*not_written, *private.intersection(written)])


def release(store: Store, paths: Collection[str]) -> None:
    """Write withheld files to disk, and stop withholding them. Needs the lock."""
    head, instead = store.snapshot(), withheld(store)
    released = [path for path in paths if path in instead]
    for path in released:
        if not _replace(store.vault, path, instead[path], head):
            set_diverged(store, {**diverged(store), path: instead[path]})
    _stop_withholding(store, released)
    reset_index(store, head, released)


def _stop_withholding(store: Store, paths: Collection[str]) -> None:
    if paths:
        rest = {path: data for path, data in on_disk_instead(store).items() if path not in paths}
        set_withheld(store, rest)


def _is_edited(vault: Path, path: str, expected: str) -> bool:
    """Return whether what lies in a withheld file's place is not what kb left there."""
    file = vault / path
    # Opening it by name could fail, or reach a file whose name differs only in case.
    if not file.parent.is_dir() or file.name not in os.listdir(file.parent):
        return bool(expected)
    return _blob_id(read_file(vault, path)) != expected


def _replace(vault: Path, path: str, expected: str, new: Snapshot) -> bool:
    """Write the file as it is in `new`, and return True.

    Return False if the path cannot be written, or if the file's blob is not the `expected` one.
    """
    if not is_writable(vault, path):
        return False
    typed = read_typed(vault, path)
    # A commit that did not come from kb may hold private passages, so either form can match.
    typed_blob, public_blob = _blob_id(typed), _blob_id(_public(typed))
    if new.blob_id(path) in (typed_blob, public_blob):
        return True
    if expected not in (typed_blob, public_blob):
        return False
    data = new.read(path)
    is_as_committed = typed_blob == expected and (data is None or private_passages(data))
    if typed and not is_as_committed:
        data = with_passages_of(typed, data)
    if data is None:
        return _delete_if_unchanged(vault, path, typed)
    return _write_if_unchanged(vault, path, typed, data)


def _write_if_unchanged(vault: Path, path: str, typed: bytes | None, data: bytes) -> bool:
    target, staged = vault / path, vault / ".git" / "kb-staged"
    # Synced: after a power cut, an empty file would pass for a hand edit.
    write_atomic(str(staged), data, durable=True, mode=0o666)
    target.parent.mkdir(parents=True, exist_ok=True)
    # Compared last, to leave an editor the least time to save in between.
    if read_typed(vault, path) != typed:
        remove(str(staged))
        return False
    os.replace(staged, target)
    return True


def _delete_if_unchanged(vault: Path, path: str, typed: bytes | None) -> bool:
    if read_typed(vault, path) != typed:
        return False
    target = vault / path
    target.unlink()
    if path.count("/") > 1:  # An emptied subfolder goes too, but not one such as wiki/.
        with suppress(OSError):
            target.parent.rmdir()
    return True


def _move_passages(vault: Path, old: Snapshot, new: Snapshot, paths: list[str]) -> None:
    """Move the private passages of each removed file to the file that has most of its text.

    With no such file they stay, alone, under the old name.
    """
    removed = [path for path in paths if path not in new]
    added = [path for path in paths if path in new and path not in old]
    for path in _with_passages(vault, removed):
        if new_path := _renamed_to(old.read(path) or b"", new, added):
            moved = with_passages_of(read_typed(vault, path) or b"", read_typed(vault, new_path))
            write_atomic(str(vault / new_path), moved or b"", durable=True, mode=0o666)
            remove(str(vault / path))


def _renamed_to(content: bytes, new: Snapshot, added: list[str]) -> str:
    """Return the added file that has the most of `content`, or "" if none has half of it."""
    lines = set(content.splitlines())

    def shared_bytes(path: str) -> int:
        return sum(map(len, lines.intersection((new.read(path) or b"").splitlines())))

    best = max(added, key=shared_bytes, default="")
    if best and shared_bytes(best) * 2 >= len(content):
        return best
    return ""


def reset_index(store: Store, snapshot: Snapshot, paths: Collection[str]) -> None:
    """Give `paths` the index entries that they have in `snapshot`."""
    if not paths:
        return
    entries = _listing(_index_entry(snapshot, path) for path in paths)
    store.git("update-index", "--replace", "-z", "--index-info", stdin=entries)
    present = {path for path in paths if path in snapshot}
    off_disk = withheld(store).keys() & present
    if off_disk:
        _mark_withheld(store, off_disk)
    _mark_private(store, paths, _with_passages(store.vault, present - off_disk))


def _index_entry(snapshot: Snapshot, path: str) -> str:
    if path in snapshot:
        return f"100644 {snapshot.blob_id(path)}\t{path}"
    return f"0 {'0' * 40}\t{path}"  # This removes the entry.


def _mark_withheld(store: Store, paths: Iterable[str]) -> None:
    """Have git overlook that these files are missing, or `git commit -a` would delete them."""
    # Git for Windows keeps some names out of its index, and then fails to mark them.
    indexed = [path for path in paths if os.name != "nt" or not windows_problem(path)]
    store.git("update-index", "--skip-worktree", "-z", "--stdin", stdin=_listing(indexed))


def _mark_private(store: Store, paths: Collection[str], private: set[str]) -> None:
    """Record which of `paths` have private passages, and mark those as unchanged.

    Such a file always differs from its index entry. Once marked, it stays out of `git status` and
    `git commit -a`, and git still refuses to overwrite it in a merge.
    """
    listed = private_paths(store)
    now_listed = listed.difference(paths) | private
    if now_listed != listed:
        write_atomic(str(store.git_dir / _PRIVATE), _listing(sorted(now_listed)), durable=True)
    if private:
        store.git("update-index", "--assume-unchanged", "-z", "--stdin", stdin=_listing(private))


def private_paths(store: Store) -> set[str]:
    """Return the committed files that have private passages on disk, which git does not watch."""
    listing = os.fsdecode(read_bytes(str(store.git_dir / _PRIVATE)) or b"")
    return set(filter(None, listing.split("\0")))


def _with_passages(vault: Path, paths: Iterable[str]) -> set[str]:
    plain_files = (path for path in paths if not os.path.islink(vault / path))
    return {path for path in plain_files if private_passages(read_typed(vault, path) or b"")}


def _listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def dirty_paths(
    store: Store, *, refresh: bool, meanwhile: Callable[[], object] | None = None
) -> list[str]:
    """Return the paths at which the files, the index and HEAD disagree, and `private_paths`.

    A withheld file counts only if someone has edited what lies in its place.
    With `refresh`, which needs the lock, git may update its index or rebuild a damaged one.
    `meanwhile` is called while git looks at every file, which is slow in a large vault.
    """
    args = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules")
    env = {"GIT_OPTIONAL_LOCKS": str(int(refresh))}
    done = store.git(*args, check=False, env=env, meanwhile=meanwhile)
    if done.returncode:
        if not refresh:
            env["GIT_INDEX_FILE"] = str(store.git_dir / "kb-no-index")
        else:
            remove(str(store.git_dir / "index"))
            store.git("read-tree", "HEAD")
        done = store.git(*args, env=env)
    paths = {*status_paths(done.stdout), *private_paths(store)}
    if instead := withheld(store):
        if refresh:  # A rebuilt index has lost its marks.
            reset_index(store, store.snapshot(), instead.keys() & paths)
        paths -= instead.keys()
        paths.update(path for path, blob in instead.items() if _is_edited(store.vault, path, blob))
    return sorted(path for path in paths if not is_generated(path) and not path.endswith(".kbtmp"))


def diverged(store: Store) -> dict[str, str]:
    """Return the files that a commit could not update, with the blobs that they started from."""
    try:
        return dict(json.loads(read_bytes(str(store.git_dir / _DIVERGED)) or b"{}"))
    except (ValueError, TypeError):
        return {}


def set_diverged(store: Store, bases: Mapping[str, str]) -> None:
    write_atomic(str(store.git_dir / _DIVERGED), json.dumps(bases).encode(), durable=True)

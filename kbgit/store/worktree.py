"""Keeps the vault's files and git's index in step with its commits."""

import json
import os
from collections.abc import Collection, Iterable, Mapping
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
    """Whether `path` is a plain file's place inside the vault, with no link on the way."""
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
    if typed is None or len(typed) > limits.FILE_BYTES:  # The gate refuses it for its size.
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
    bases = before = diverged(store)
    in_step, kept = [], []
    instead = withheld(store)
    # Deletions go first: a file may give way to a folder, or to its own name in another case.
    ordered = sorted(filter(is_safe_path, paths), key=new.__contains__)
    for path in ordered:
        expected = seen.get(path, instead.get(path, old.blob_id(path)))
        if path in instead and (path in new or not instead[path]):
            kept.append(path)
        elif is_writable(store.vault, path) and _replace(store.vault, path, expected, new):
            in_step.append(path)
            bases = {name: blob for name, blob in bases.items() if name != path}
        else:
            kept.append(path)
            if path not in bases:
                bases = {**bases, path: instead.get(path, old.blob_id(path))}
    if bases != before:
        set_diverged(store, bases)
    _stop_withholding(store, [path for path in ordered if path in instead and path not in new])
    _follow_renames(store.vault, old, new, in_step)
    # git must not read a file that has private passages, or it would store them.
    private = private_paths(store) | _with_passages(store.vault, in_step)
    if plain := [path for path in in_step if path not in private]:
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        store.git("update-index", *options, stdin=_listing(plain))
    reset_index(store, new, [*kept, *private.intersection(in_step)])


def release(store: Store, paths: Collection[str]) -> None:
    """Write withheld files to disk, and stop withholding them. Needs the lock."""
    head, instead = store.snapshot(), withheld(store)
    released = [path for path in paths if path in instead]
    for path in released:
        can_write = is_writable(store.vault, path)
        if not (can_write and _replace(store.vault, path, instead[path], head)):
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
    """Write the file as it is in `new`. Return False if it is not the one that was `expected`."""
    target = vault / path
    typed = read_typed(vault, path)
    # A commit that did not come from kb may hold private passages, so either form can match.
    versions = (_blob_id(typed), _blob_id(_public(typed)))
    if new.blob_id(path) in versions:
        return True
    if expected not in versions:
        return False
    data = new.read(path)
    is_as_committed = versions[0] == expected and (data is None or private_passages(data))
    if typed and not is_as_committed:
        data = with_passages_of(typed, data)
    staged = vault / ".git" / "kb-staged"
    if data is not None:
        # Synced: after a power cut, an empty file would pass for a hand edit.
        write_atomic(str(staged), data, durable=True, mode=0o666)
        target.parent.mkdir(parents=True, exist_ok=True)
    # Compared last, to leave an editor the least time to save in between.
    if read_typed(vault, path) != typed:
        remove(str(staged))
        return False
    if data is not None:
        os.replace(staged, target)
        return True
    target.unlink()
    if path.count("/") > 1:
        with suppress(OSError):
            target.parent.rmdir()
    return True


def _follow_renames(vault: Path, old: Snapshot, new: Snapshot, paths: list[str]) -> None:
    """Move the private passages of each removed file to the file that has most of its text.

    With no such file they stay, alone, under the old name.
    """
    for path in _with_passages(vault, (path for path in paths if path not in new)):
        former = old.read(path) or b""
        lines = set(former.splitlines())
        shared = {
            other: len(b"".join(lines.intersection((new.read(other) or b"").splitlines())))
            for other in paths
            if other in new and other not in old
        }
        heir = max(shared, key=shared.__getitem__, default="")
        if heir and shared[heir] * 2 >= len(former):
            moved = with_passages_of(read_typed(vault, path) or b"", read_typed(vault, heir))
            write_atomic(str(vault / heir), moved or b"", durable=True, mode=0o666)
            remove(str(vault / path))


def reset_index(store: Store, snapshot: Snapshot, paths: Collection[str]) -> None:
    """Give `paths` the index entries that they have in `snapshot`.

    A file with private passages always differs from its entry. Marked as unchanged, it stays out
    of `git status` and `git commit -a`, and git still refuses to overwrite it in a merge.
    """
    entries = b"".join(
        os.fsencode(
            f"100644 {snapshot.blob_id(path)}\t{path}\0"
            if path in snapshot
            else f"0 {'0' * 40}\t{path}\0"
        )
        for path in paths
    )
    if not entries:
        return
    store.git("update-index", "--replace", "-z", "--index-info", stdin=entries)
    present = [path for path in paths if path in snapshot]
    off_disk = withheld(store).keys() & present
    if off_disk:  # Unmarked, `git commit -a` would delete them for everyone.
        # Git for Windows keeps some names out of its index, and then fails to mark them.
        indexed = [path for path in off_disk if os.name != "nt" or not windows_problem(path)]
        store.git("update-index", "--skip-worktree", "-z", "--stdin", stdin=_listing(indexed))
    private = _with_passages(store.vault, (path for path in present if path not in off_disk))
    listed = private_paths(store)
    if (now_listed := listed.difference(paths) | private) != listed:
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


def dirty_paths(store: Store, *, refresh: bool) -> list[str]:
    """Paths at which the files, the index and HEAD do not all agree, and `private_paths`.

    A withheld file counts only if someone has edited what lies in its place.
    With `refresh`, which needs the lock, git may update its index or rebuild a damaged one.
    """
    args = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules")
    env = {"GIT_OPTIONAL_LOCKS": str(int(refresh))}
    done = store.git(*args, check=False, env=env)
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
    """Files that a commit could not update, each with the blob that its editor started from."""
    try:
        return dict(json.loads(read_bytes(str(store.git_dir / _DIVERGED)) or b"{}"))
    except (ValueError, TypeError):
        return {}


def set_diverged(store: Store, bases: Mapping[str, str]) -> None:
    write_atomic(str(store.git_dir / _DIVERGED), json.dumps(bases).encode(), durable=True)

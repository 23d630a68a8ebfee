"""Moves the branch so that a kill at any point leaves a state that the next writer finishes."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from kbgit.base.errors import KbError, NeedsApproval
from kbgit.base.files import read_bytes, remove, write_atomic
from kbgit.store.git_hook import drop_needless_hooks_path, install_push_hook
from kbgit.store.locking import clear_stale_locks, exclusive
from kbgit.store.repository import BRANCH, Store
from kbgit.store.worktree import check_out, dirty_paths

JOURNAL = "kb-journal"
_UNFINISHED = ("MERGE_HEAD", "REVERT_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")


class BranchMoved(KbError):
    """Plain git moved the branch while kb was writing."""


@contextmanager
def locked(store: Store) -> Iterator[None]:
    """Be the vault's only writer, after finishing what a killed one began. May be nested."""
    with exclusive(store.git_dir / "kb-writer") as is_outermost:
        if is_outermost:
            clear_stale_locks(store.git_dir)
            _check_on_branch(store)
            drop_needless_hooks_path(store.git_dir)
            install_push_hook(store.git_dir)  # Vaults of earlier releases lack it.
        _recover(store)
        yield


def advance(
    store: Store,
    old: str,
    new: str,
    paths: Collection[str] | None = None,
    seen: Mapping[str, str] | None = None,
) -> Collection[str]:
    """Move the branch from `old` to `new`, then the files and the index. Needs the lock.

    Returns the paths that differ, which a caller that knows them may give as `paths`.
    `check_out` explains `seen`.
    """
    _recover(store)
    before, after = store.snapshot(old), store.snapshot(new)
    if paths is None:
        paths = before.changed_paths(after)
    write_journal(store, old, new, seen or {})
    if not store.swap_ref(store.head_ref(), old, new):
        remove(str(store.git_dir / JOURNAL))
        raise BranchMoved("git changed the vault's branch during the write", "try again")
    check_out(store, before, after, paths, seen or {})
    remove(str(store.git_dir / JOURNAL))
    return paths


def write_journal(store: Store, old: str, new: str, seen: Mapping[str, str]) -> None:
    """Record a move of the branch that is about to be made, for `_recover` to finish."""
    write_atomic(str(store.git_dir / JOURNAL), json.dumps([old, new, seen]).encode(), durable=True)


def _recover(store: Store) -> None:
    """Bring the files up to the branch, if a writer was killed after moving it."""
    journal = str(store.git_dir / JOURNAL)
    data = read_bytes(journal)
    if data is None:
        return
    try:
        old, _new, seen = json.loads(data)
    except ValueError:
        old, seen = next(iter(store.parents(store.head())), ""), {}
    if old != store.head():
        dirty_paths(store, refresh=True)
        before, after = store.snapshot(old), store.snapshot()
        check_out(store, before, after, before.changed_paths(after), seen)
    remove(journal)


def _check_on_branch(store: Store) -> None:
    """Raise unless the vault is on its branch, with no git operation left unfinished."""
    if any((store.git_dir / marker).exists() for marker in _UNFINISHED):
        raise NeedsApproval(
            f"a git merge, revert or rebase is unfinished in {store.vault}",
            "finish it there with `git commit -a` or `--continue`, or abort it; nothing is lost",
        )
    store.check_has_history()
    branch = store.head_ref()
    if not branch or (branch != BRANCH and store.ref(BRANCH)):
        raise KbError(
            f"{store.vault} is not on its branch, so a write would be lost",
            "run `git switch kb/memory` there",
        )

"""The commits that shaped one file, through renames and merges."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from kbgit.store.history import FileChange, Revision, walk
from kbgit.store.repository import Store
from kbgit.wiki.change import ADDED


def file_history(store: Store, path: str) -> Generator[Revision, None, None]:
    """Yield the commits that changed a file, newest first.

    Each has only this file's change, under the name that the file had then.
    """
    # Each name, and the commit that renamed the file from it. This grows as renames are found.
    names: list[tuple[str, str]] = [(path, "")]
    yielded: set[str] = set()
    for name, renamed_in in names:
        # After the rename, the old name may belong to another page.
        after_rename = _descendants(store, renamed_in) if renamed_in else set()
        for revision in _touching(store, name):
            if revision.id in after_rename or revision.id in yielded:
                continue
            file = _with_old_path(store, revision, name)
            if file.old_path != name and (file.old_path, revision.id) not in names:
                names.append((file.old_path, revision.id))
            yielded.add(revision.id)
            yield replace(revision, files=(file,))


def _with_old_path(store: Store, revision: Revision, name: str) -> FileChange:
    """Return the commit's change to the file. A log of one path shows a rename as an addition."""
    file = revision.files[0]
    if file.kind == ADDED:
        [whole_commit] = walk(store, "-1", revision.id)
        for change in whole_commit.files:
            if change.path == name:
                return change
    return file


def _touching(store: Store, name: str) -> Iterator[Revision]:
    for revision in walk(store, "--full-history", "--date-order", "HEAD", "--", name):
        if not revision.files:
            continue
        # A merge that only carries one side's version has nothing of its own to show.
        others = (store.snapshot(parent).blob_id(name) for parent in revision.parents[1:])
        if revision.files[0].blob not in others:
            yield revision


def _descendants(store: Store, commit: str) -> set[str]:
    listed = store.git("rev-list", "--ancestry-path", f"{commit}..HEAD").stdout
    return set(listed.decode().split())

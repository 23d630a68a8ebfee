"""One vault as the site reads it: its commits, its present files, and a screen over both."""

from collections.abc import Mapping
from datetime import datetime

from kbgit.features.site.screen import Screen, local_origins
from kbgit.store.history import FileChange, Revision, walk
from kbgit.store.repository import Store
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

_NOTES = "raw/notes/"


class Shelf:
    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        folders: Mapping[str, str],
        *,
        sources: bool = False,
        prefix: str = "",
    ) -> None:
        """`snapshot` may hold hand edits. `prefix` keeps this vault's paths from another's."""
        self.store = store
        self.snapshot = snapshot
        self.prefix = prefix
        # The one walk of the history, oldest first.
        self.revisions = list(walk(store, "--date-order", "--reverse", snapshot.commit))
        if edits := _hand_edits(store.snapshot(snapshot.commit), snapshot):
            self.revisions.append(edits)
        files = [file for revision in self.revisions for file in revision.files]
        paths = {*snapshot.paths, *(file.path for file in files)}
        notes = (self.read(f.path, f.blob) for f in files if f.blob and f.path.startswith(_NOTES))
        self.screen = Screen(paths, {**local_origins(notes), **folders}, sources)
        self._pages: dict[tuple[str, str], Page] = {}

    def page(self, path: str, blob: str) -> Page:
        """One version of a page, screened."""
        if (path, blob) not in self._pages:
            self._pages[path, blob] = self.screen.page(path, self.read(path, blob))
        return self._pages[path, blob]

    def read(self, path: str, blob: str) -> bytes:
        is_present = self.snapshot.blob_id(path) == blob
        return (self.snapshot.read(path) or b"") if is_present else self.store.read_blob(blob)

    def resolve(self, target: str, written_in: str) -> str | None:
        """The file that a link names today, or else one that it named once."""
        today = self.snapshot.resolver.resolve(target, written_in)
        return today or self.screen.resolver.resolve(target, written_in)


def _hand_edits(head: Snapshot, working: Snapshot) -> Revision | None:
    """A last commit with no id, for what is only on disk."""
    files = tuple(
        FileChange(path, path, head.blob_id(path), working.blob_id(path))
        for path in head.changed_paths(working)
    )
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    reason = "Hand edits, not committed yet"
    return Revision("", (head.commit,), "", now, reason, (), files) if files else None

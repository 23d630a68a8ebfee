"""One vault as the site reads it: its commits, its present files, and what to mask in both."""

from collections.abc import Mapping
from datetime import datetime

from kbgit.features.site.masking import Masker, local_origins
from kbgit.store.history import FileChange, Revision, walk
from kbgit.store.repository import Store
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

_NOTES = "raw/notes/"


class VaultReader:
    """Reads any version of a vault's pages, masked, and parses each version only once."""

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        stand_ins: Mapping[str, str],
        *,
        sources: bool = False,
        prefix: str = "",
    ) -> None:
        """`snapshot` may hold hand edits. `stand_ins` maps local folders to what is shown for them.

        `prefix` goes before this vault's paths in the site, to keep them apart from another's.
        """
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
        self.masker = Masker(paths, {**local_origins(notes), **stand_ins}, sources)
        self._pages: dict[tuple[str, str], Page] = {}

    def page(self, path: str, blob: str) -> Page:
        """Return one version of a page, masked."""
        if (path, blob) not in self._pages:
            self._pages[path, blob] = self.masker.page(path, self.read(path, blob))
        return self._pages[path, blob]

    def read(self, path: str, blob: str) -> bytes:
        """Return one version of a file, not masked. A hand edit is in the snapshot, not in git."""
        if self.snapshot.blob_id(path) == blob:
            return self.snapshot.read(path) or b""
        return self.store.read_blob(blob)

    def resolve(self, target: str, written_in: str) -> str | None:
        """Return the file that a link names today, or else one that it named once."""
        today = self.snapshot.resolver.resolve(target, written_in)
        return today or self.masker.resolver.resolve(target, written_in)


def _hand_edits(head: Snapshot, working: Snapshot) -> Revision | None:
    """Return a commit with no id for the edits that are only on disk, if there are any."""
    files = tuple(
        FileChange(path, path, head.blob_id(path), working.blob_id(path))
        for path in head.changed_paths(working)
    )
    if not files:
        return None
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    reason = "Hand edits, not committed yet"
    return Revision("", (head.commit,), "", now, reason, (), files)

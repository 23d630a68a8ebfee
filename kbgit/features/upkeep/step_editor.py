"""The wiki while steps are applied to it."""

from collections.abc import Callable

from kbgit.features.compile.editing.working_copy import WorkingCopy
from kbgit.wiki.markdown import Link
from kbgit.wiki.page import UNTRUSTED_FOLDERS
from kbgit.wiki.relink import rewrite_links
from kbgit.wiki.snapshot import Edits, Snapshot


class StepEditor(WorkingCopy):
    """A working copy that also tracks which pages were merged or split, and what links to each."""

    def __init__(self, snapshot: Snapshot, *, moves_text: bool) -> None:
        """Pass `moves_text` if a step merges or splits, so that every page's links are indexed."""
        super().__init__(snapshot, ())
        self.merged_into: dict[str, str] = {}  # a removed page: the page that took its text
        self.originals: dict[str, bytes] = {}  # what the step in hand changed, as it was before
        self.parts: dict[str, list[str]] = {}  # each page that was split: the new pages
        self._linking: dict[str, set[str]] = {}
        if moves_text:
            for path in snapshot.page_paths(""):
                if not path.startswith((".", *UNTRUSTED_FOLDERS)):
                    self._note_links(path)

    @property
    def all_edits(self) -> Edits:
        return {**self.edits, **dict.fromkeys(self.merged_into)}

    def has(self, path: str) -> bool:
        return path not in self.merged_into and bool(self.read(path))

    def put(self, path: str, data: bytes) -> None:
        if data != self.read(path):
            self.originals.setdefault(path, self.read(path))
            super().put(path, data)
            self._note_links(path)

    def remove(self, path: str, keeper: str) -> None:
        self.originals.setdefault(path, self.read(path))
        self.merged_into[path] = keeper

    def current_path(self, path: str) -> str:
        """Return the page that `path` was merged into, or else `path`."""
        return self.merged_into.get(path, path)

    def target(self, link: Link, source: str) -> str:
        """Return the path that a link on the page `source` points at, or ""."""
        return self.snapshot.resolver.resolve(link.target, source) or ""

    def repoint(self, path: str, markup: Callable[[Link, str], str | None]) -> None:
        """Replace each link to `path` with `markup(link, the page that has it)`."""

        def rewritten(source: str) -> bytes:
            return rewrite_links(
                self.read(source),
                lambda link: markup(link, source) if self.target(link, source) == path else None,
            )

        for source in sorted(self._linking.get(path, ())):
            if self.has(source) and not self.page(source).problem:
                self.put(source, rewritten(source))

    def _note_links(self, source: str) -> None:
        for link in self.page(source).links:
            self._linking.setdefault(self.target(link, source), set()).add(source)

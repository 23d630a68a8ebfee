"""Replays the commits, to learn every version of every page."""

import heapq
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import inf

from kbgit.features.site.masking import Masker
from kbgit.features.site.vault_reader import VaultReader
from kbgit.store.history import FileChange, Revision
from kbgit.wiki.page import Page


@dataclass(frozen=True)
class Version:
    step: int
    path: str
    blob: str  # "" once the page is removed


@dataclass(eq=False)
class Node:
    """One page, through all its versions and renames."""

    vault: VaultReader
    versions: list[Version] = field(default_factory=list)
    # It left for another vault, such as the personal one, so its past is not shown either.
    moved_out: bool = False

    @property
    def path(self) -> str:
        return self.versions[-1].path

    @property
    def blob(self) -> str:
        return self.versions[-1].blob

    @property
    def page(self) -> Page:
        """The page as it is now, or as it was before it was removed."""
        last = next(version for version in reversed(self.versions) if version.blob)
        return self.vault.page(last.path, last.blob)

    def pages(self) -> Iterator[tuple[int, Page | None]]:
        """Yield each step that changed the page, with the page after it, or None if removed."""
        for version in self.versions:
            page = self.vault.page(version.path, version.blob) if version.blob else None
            yield version.step, page

    def read_versions(self) -> None:
        """Read and parse every version now, so that later uses find them cached."""
        list(self.pages())

    def exists_after(self, step: int) -> bool:
        earlier = [version for version in self.versions if version.step <= step]
        return bool(earlier and earlier[-1].blob)


@dataclass(frozen=True)
class Step:
    """A commit. Its place in `Timeline.steps` is the number by which the site refers to it."""

    vault: VaultReader
    revision: Revision
    time: float
    changes: list[tuple[Node, FileChange]]

    @property
    def is_merge(self) -> bool:
        return len(self.revision.parents) > 1


class Timeline:
    """All commits in one order, and all pages that they ever held, each with a number.

    Commits on parallel branches take turns by date. The last step is always the present.
    """

    def __init__(self, vaults: Sequence[VaultReader]) -> None:
        self.steps = list(heapq.merge(*map(_steps, vaults), key=lambda step: step.time))
        self._nodes: list[Node] = []
        self._by_path: dict[tuple[VaultReader, str], Node] = {}
        # For a path that passed to another page: the pages that had it, and until which step.
        self._earlier_holders: dict[tuple[VaultReader, str], list[tuple[int, Node]]] = {}
        for number, step in enumerate(self.steps):
            for file in step.revision.files:
                if visible := _visible_part(step.vault.masker, file):
                    self._apply(number, step, visible)
        for vault in vaults:
            self._match_present_files(vault)
        self.nodes = [node for node in self._nodes if node.blob or not node.moved_out]
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    def find(
        self, vault: VaultReader, target: str, written_in: str, step: float = inf
    ) -> int | None:
        """Return the number of the page that a link named at `step`, or by default names now."""
        key = (vault, vault.resolve(target, written_in) or "")
        for until, earlier in self._earlier_holders.get(key, ()):
            if step < until:
                return self.numbers.get(earlier)
        node = self._by_path.get(key)
        return self.numbers.get(node) if node else None

    def _apply(self, number: int, step: Step, file: FileChange) -> None:
        """Record one file's change as a new version of its page."""
        vault = step.vault
        node = self._by_path.get((vault, file.old_path))
        if node and not file.old_blob and node.path != file.path and not step.is_merge:
            node = None  # The name is free again after a rename.
        if node is None and not file.blob:
            return
        if node and step.is_merge and self._by_path.get((vault, file.path), node).blob == file.blob:
            return  # The merge only carries what another commit did.
        node = node or self._add_node(vault)
        holder = self._by_path.get((vault, file.path), node)
        if holder is not node:
            self._earlier_holders.setdefault((vault, file.path), []).append((number, holder))
        self._by_path[vault, file.path] = node
        node.versions.append(Version(number, file.path, file.blob))
        node.moved_out = not file.blob and _moves_to_another_vault(step.revision)
        step.changes.append((node, file))

    def _match_present_files(self, vault: VaultReader) -> None:
        """Add a last version wherever the replay and the files differ, as after some merges."""
        last = len(self.steps) - 1
        for path in filter(vault.masker.shows, vault.snapshot.paths):
            node, blob = self._by_path.get((vault, path)), vault.snapshot.blob_id(path)
            if node is None or node.path != path:
                node = self._by_path[vault, path] = self._add_node(vault)
            if not node.versions or node.blob != blob:
                node.versions.append(Version(last, path, blob))
        for node in (node for node in self._nodes if node.vault is vault and node.blob):
            if node.path not in vault.snapshot or self._by_path[vault, node.path] is not node:
                node.versions.append(Version(last, node.path, ""))

    def _add_node(self, vault: VaultReader) -> Node:
        self._nodes.append(Node(vault))
        return self._nodes[-1]


def _steps(vault: VaultReader) -> Iterator[Step]:
    latest, now = 0.0, time.time()
    for revision in vault.revisions:
        # A wrong clock must not put a commit before its parent, or in the future.
        latest = min(max(latest, datetime.fromisoformat(revision.date).timestamp()), now)
        yield Step(vault, revision, latest, [])


def _visible_part(masker: Masker, file: FileChange) -> FileChange | None:
    """Return a change as the site sees it: a move into or out of its pages adds or removes one."""
    was_shown = bool(file.old_blob) and masker.shows(file.old_path)
    is_shown = bool(file.blob) and masker.shows(file.path)
    if was_shown and is_shown:
        return file
    if is_shown:
        return FileChange(file.path, file.path, "", file.blob)
    if was_shown:
        return FileChange(file.old_path, file.old_path, file.old_blob, "")
    return None


def _moves_to_another_vault(revision: Revision) -> bool:
    """Return True for a `kb mv` that added no page here."""
    pages = (file for file in revision.files if file.path.endswith(".md"))
    return revision.op == "mv" and all(file.old_blob for file in pages)

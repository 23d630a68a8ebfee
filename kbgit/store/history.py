"""Streams the vault's commits, newest first, so that the first ones cost the same at any age."""

import os
import subprocess
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import IO

from kbgit.base.git import git_environment, supported_git_version
from kbgit.store.message import Trailers, parse_message, trailer_cost, trailer_value, trailer_values
from kbgit.store.repository import Store
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange
from kbgit.wiki.page import is_page, parse_page

# After any other operation, such as a hand edit or an import, a page may hold a person's text.
_MACHINE_OPS = frozenset(
    {"compile", "ingest", "refresh", "verify", "dream", "reorganize", "rollback", "mv", "rm"}
)


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str  # differs from `path` after a rename
    old_blob: str  # "" if the file is new
    blob: str  # "" if it was deleted

    @property
    def kind(self) -> str:
        if not self.old_blob:
            return ADDED
        return CHANGED if self.blob else REMOVED


@dataclass(frozen=True)
class Revision:
    id: str
    parents: tuple[str, ...]
    author: str
    date: str  # ISO, in the author's zone
    reason: str
    trailers: Trailers
    files: tuple[FileChange, ...]  # against the first parent
    email: str = ""

    @property
    def subject(self) -> str:
        return self.reason.partition("\n")[0]

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def op(self) -> str:
        """The kb command that made it, or what plain git did."""
        plain = "merge" if self.is_merge else "commit"
        return trailer_value(self.trailers, "Kb-Op") or plain

    @property
    def sources(self) -> tuple[str, ...]:
        return trailer_values(self.trailers, "Kb-Source")

    @property
    def model(self) -> str:
        model = trailer_value(self.trailers, "Kb-Model")
        return "" if model == "none" else model

    @property
    def cost(self) -> float:
        return trailer_cost(self.trailers)


def walk(store: Store, *selection: str) -> Generator[Revision, None, None]:
    """Yield the commits that `git log *selection` picks; by default all of HEAD's."""
    supported_git_version()  # An older git would refuse the options, which reads as no commits.
    shape = ("--raw", "-z", "--no-abbrev", "--find-renames", "--diff-merges=first-parent", "--root")
    fields = "--format=%H%x00%P%x00%an%x00%ae%x00%aI%x00%B"
    arguments = store.command("log", "--no-color", "--no-notes", *shape, fields, *selection)
    with subprocess.Popen(
        ["git", *arguments],
        cwd=store.vault,
        env=git_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdout is not None
        try:
            yield from _revisions(_tokens(process.stdout))
        finally:
            process.kill()


def changed_pages(store: Store, revision: Revision) -> list[PageChange]:
    """Return the pages that a commit added, changed or removed, with their types."""
    changes = []
    for file in revision.files:
        if is_page(file.path):
            page = parse_page(file.path, store.read_blob(file.blob or file.old_blob))
            changes.append(PageChange(file.path, file.kind, page.type or "page"))
    return changes


def _tokens(stream: IO[bytes]) -> Iterator[str]:
    """Yield the stream's null-separated fields as they arrive."""
    rest = b""
    while chunk := os.read(stream.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (token.decode(errors="replace") for token in whole)


def _revisions(tokens: Iterator[str]) -> Iterator[Revision]:
    """Parse the output of `walk`'s command: each commit's fields, then its changed files."""
    token = next(tokens, "")
    while commit := token.strip():
        parents, author, email, date, message = (next(tokens, "") for _ in range(5))
        files = []
        token = next(tokens, "")
        while token.lstrip().startswith(":"):
            if file := _file_change(token, tokens):
                files.append(file)
            token = next(tokens, "")
        reason, trailers = parse_message(message)
        yield Revision(
            commit, tuple(parents.split()), author, date, reason, trailers, tuple(files), email
        )


def _file_change(header: str, tokens: Iterator[str]) -> FileChange | None:
    """Parse one change, taking its paths from `tokens`. Return None for a link or a submodule."""
    old_mode, mode, old_blob, blob, status = header.lstrip("\n:").split()
    path = old_path = next(tokens)
    if status.startswith(("R", "C")):  # A rename or a copy has two paths.
        path = next(tokens)
    if not old_mode.startswith("100"):
        old_blob = ""
    if not mode.startswith("100"):
        blob = ""
    if not old_blob and not blob:
        return None
    return FileChange(path, old_path, old_blob, blob)


def is_hand_edited(store: Store, path: str) -> bool:
    """Return True if the page's history has a commit that may hold a person's text."""
    revisions = walk(store, "--no-merges", "--follow", "--", path)
    return any(revision.op not in _MACHINE_OPS for revision in revisions)

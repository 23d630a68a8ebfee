"""Streams the vault's commits, newest first, so that the first ones cost the same at any age."""

import os
import subprocess
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import IO

from kbgit.base.git import git_environment
from kbgit.store.message import Trailers, parse_message, trailer_cost, trailer_value, trailer_values
from kbgit.store.repository import Store
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange
from kbgit.wiki.page import is_page, parse_page


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str  # differs from `path` after a rename
    old_blob: str  # "" if the file is new
    blob: str  # "" if it was deleted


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
    def op(self) -> str:
        """The kb command that made it, or what plain git did."""
        plain = "merge" if len(self.parents) > 1 else "commit"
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
    """The commits that `git log *selection` picks; by default all of HEAD's."""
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
    changes = []
    for file in revision.files:
        if is_page(file.path):
            kind = ADDED if not file.old_blob else CHANGED if file.blob else REMOVED
            page = parse_page(file.path, store.read_blob(file.blob or file.old_blob))
            changes.append(PageChange(file.path, kind, page.type or "page"))
    return changes


def _tokens(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := os.read(stream.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (token.decode(errors="replace") for token in whole)


def _revisions(tokens: Iterator[str]) -> Iterator[Revision]:
    token = next(tokens, "")
    while commit := token.strip():
        parents, author, email, date, message = (next(tokens, "") for _ in range(5))
        files = []
        while (token := next(tokens, "")).lstrip().startswith(":"):
            old_mode, mode, old_blob, blob, status = token.lstrip("\n:").split()
            old_path = next(tokens)
            path = next(tokens) if status[0] in "RC" else old_path
            was_file, is_file = old_mode.startswith("100"), mode.startswith("100")
            if was_file or is_file:
                files.append(
                    FileChange(
                        path, old_path, old_blob if was_file else "", blob if is_file else ""
                    )
                )
        reason, trailers = parse_message(message)
        yield Revision(
            commit, tuple(parents.split()), author, date, reason, trailers, tuple(files), email
        )

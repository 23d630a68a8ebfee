"""The folder being imported. It is only ever read, and nothing in it is run or followed out."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.features.importing.formats.entry import Entry, Role, is_markdown
from kbgit.features.importing.formats.personal import is_personal, without_personal_lines
from kbgit.features.ingest.readers.cleaning import clean_text
from kbgit.privacy.exclusions import EXCLUDED, Exclusions
from kbgit.privacy.ignored import IgnoredFiles
from kbgit.privacy.passages import private_passages, public_part
from kbgit.privacy.redact import redact
from kbgit.wiki import frontmatter, limits
from kbgit.wiki.decoding import as_text, decode

_DEPENDENCIES = frozenset({"node_modules", "__pycache__", "site-packages", "venv"})
# kb may replace these properties, which would break an alias to their anchor.
_SHARED_VALUE = re.compile(r"^(?:title|type|status|sources) *: *&", re.MULTILINE)
# Frontmatter must leave room for the properties that kb adds.
_NOTE_BYTES = limits.PAGE_BYTES - 16 * 1024


class Tree:
    """`only` is set when a single file was named. `avoid` is the vault, which may lie inside."""

    def __init__(
        self, root: Path, excluded: Exclusions, only: str = "", avoid: Path | None = None
    ) -> None:
        self.root = root
        self.only = only
        self.skipped: dict[str, str] = {}
        self.reads_ignored = bool(only)  # Whether files that git ignores are read too.
        self._excluded = excluded
        self._avoid = avoid
        self._unwalked: dict[str, str] = {}

    @cached_property
    def paths(self) -> list[str]:
        if self.only:
            return [self.only]
        return self.files_in("")

    @cached_property
    def notes(self) -> list[str]:
        return list(filter(is_markdown, self.paths))

    def has(self, path: str) -> bool:
        return not self.only and (self.root / path).exists()

    def files_in(self, folder: str) -> list[str]:
        """The files below `folder`, which may itself be hidden."""
        start = self.root / folder
        if self.only or not start.is_dir() or start.resolve() != start:
            return []
        return sorted(self._walk(f"{folder}/" if folder else ""))

    def head(self, path: str) -> str:
        """The start of a file, for telling formats apart."""
        try:
            with open(self.root / path, "rb") as file:
                return decode(file.read(4096))
        except OSError:
            return ""

    def skip(self, paths: Iterable[str], reason: str) -> None:
        self.skipped.update(dict.fromkeys(paths, reason))

    def report_unwalked(self, folder: str = "") -> None:
        """List what the walk passed over, for a format that claims the whole of `folder`."""
        self.skipped.update({p: why for p, why in self._unwalked.items() if p.startswith(folder)})

    def read(self, paths: Iterable[str], role: Role = Role.PAGE) -> Iterator[Entry]:
        """Each file that can be read. One that is not markdown cannot be a page."""
        for path in paths:
            try:
                yield self._entry(path, role)
            except OSError as error:
                self.skipped[path] = error.strerror or "it cannot be read"
            except KbError as error:
                self.skipped[path] = error.message

    @cached_property
    def _ignored(self) -> IgnoredFiles:
        return IgnoredFiles(self.root)

    def _entry(self, path: str, role: Role) -> Entry:
        if self._excluded.covers_file(self.root / path):
            raise KbError(EXCLUDED)
        entry = self._screened_entry(path, role)
        # What is personal is usually ignored, and goes to no shared vault anyway.
        if not (self.reads_ignored or entry.personal) and path in self._ignored:
            raise KbError("git ignores it; name it, or its ignored folder, to import it")
        return entry

    def _screened_entry(self, path: str, role: Role) -> Entry:
        with open(self.root / path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise KbError(f"it is over {limits.FILE_BYTES >> 20} MB, too large to push")
        if private_passages(data):
            self.skipped[f"{path}#private"] = "text marked as private is never kept"
            if (public := public_part(data)) is None:
                raise KbError("all of it is private")
            data = public
        if not is_markdown(path):
            # A file with no secret in it stays byte for byte.
            text = as_text(data)
            masked = self._masked(path, text)
            if masked != text:
                data = masked.encode()
            return Entry(path, data, role if role is Role.SOURCE else Role.ATTACHMENT)
        text = clean_text(data)
        personal = is_personal(self.root / path, text)
        text = without_personal_lines(self.root / path, text)
        text = _with_readable_frontmatter(self._masked(path, text))
        entry = Entry(path, text.encode(), role, personal=personal)
        if len(entry.data) > _NOTE_BYTES:
            return replace(entry, role=Role.SOURCE)
        return entry

    def _masked(self, path: str, text: str) -> str:
        if (masked := redact(text)) != text:
            self.skipped[f"{path}#secrets"] = "what looks like a secret was masked"
        return masked

    def _walk(self, prefix: str) -> Iterator[str]:
        try:
            children = list(os.scandir(self.root / prefix))
        except OSError as error:
            self._unwalked[prefix or "."] = error.strerror or "it cannot be read"
            return
        for child in children:
            path = prefix + child.name
            if child.name in (".git", ".DS_Store") or Path(child.path) == self._avoid:
                continue
            if child.is_symlink():
                self._unwalked[path] = "it is a symbolic link"
            elif child.name.startswith(".") or child.name in _DEPENDENCIES:
                self._unwalked[path] = "it is hidden, or holds a program's own files"
            elif child.is_dir():
                yield from self._walk(path + "/")
            elif child.is_file():
                yield path


def _with_readable_frontmatter(text: str) -> str:
    """Quote what needs it. Frontmatter that is past repair is kept as a code block."""
    source, body = frontmatter.split(text)
    if not source:
        return text
    if not (frontmatter.repeated_key(source) or _SHARED_VALUE.search(source)):
        repaired = frontmatter.repaired_lines(source)
        if repaired or not frontmatter.load(source)[1]:
            rows = enumerate(text.split("\n"), start=1)
            return "\n".join(repaired.get(number, row) for number, row in rows)
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", source)))
    return f"{fence}yaml\n{source}{fence}\n\n{body}"

"""The folder being imported. It is only ever read, and nothing in it is run or followed out."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.features.importing.formats.agent_files import HIDDEN_NAMES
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
_TEXT_ENDINGS = (".md", ".markdown", ".mdc", ".txt", "rules")
_LEADS_OUT = "it is a link that leads out of the folder"
# kb may replace these properties, which would break an alias to their anchor.
_SHARED_VALUE = re.compile(r"^(?:title|type|status|sources) *: *&", re.MULTILINE)
# Frontmatter must leave room for the properties that kb adds.
_NOTE_BYTES = limits.PAGE_BYTES - 16 * 1024


class Tree:
    """`only` is set when a single file was named. `avoid` is the vault, which may lie inside.

    `within` is the root's path in the project, with a slash at its end, if it lies below its top.
    """

    def __init__(
        self,
        root: Path,
        excluded: Exclusions,
        only: str = "",
        avoid: Path | None = None,
        within: str = "",
    ) -> None:
        self.root = root
        self.only = only
        self.within = within
        self.skipped: dict[str, str] = {}
        self.reads_ignored = False  # Whether files that git ignores are read too.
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

    @cached_property
    def agent_paths(self) -> list[str]:
        """The files that an agent may read: `paths`, links, and those in agents' own folders."""
        found = list(self.paths)
        seen: set[str] = set()
        while passed_over := sorted(self._unwalked.keys() - seen):
            seen.update(passed_over)
            for path in passed_over:
                found += self._agent_files_at(path)
        return found

    def _agent_files_at(self, path: str) -> list[str]:
        *folders, name = path.split("/")
        is_link = (self.root / path).is_symlink()
        if name not in HIDDEN_NAMES and (name.startswith(".") or not is_link):
            return []
        if not os.path.isdir(self.root / path):
            return [path]
        # Only one link to a folder is followed on a path, so that a loop of them ends.
        parent = self.root.joinpath(*folders)
        is_agents = not HIDDEN_NAMES.isdisjoint([*self.root.parts[-2:], *folders, name])
        if not is_agents or (is_link and parent.resolve() != parent):
            return []
        if self._real_path(path) in (None, "."):
            self.skipped[path] = _LEADS_OUT
            return []
        return sorted(self._walk(f"{path}/"))

    def location(self, path: str) -> str:
        """Return a file's path with the folders above the root that may say whose it is."""
        return self._above + path

    @cached_property
    def _above(self) -> str:
        if self.within or any((self.root / mark).exists() for mark in (".git", ".obsidian")):
            return self.within
        return "".join(f"{name}/" for name in self.root.parts[1:][-2:])

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.root / path)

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
            yield from self._read(path, role, is_markdown(path))

    def read_text(self, path: str) -> Iterator[Entry]:
        """Yield a file as a note, whatever its ending. For a link, yield the file it leads to."""
        real = self._real_path(path)
        if real is None and path == self.only:
            real = path
        if real is None:
            self.skipped[path] = _LEADS_OUT
        elif real == path:
            yield from self._read(path, Role.PAGE, True)
        elif not self.is_file(real) or not real.lower().endswith(_TEXT_ENDINGS):
            self.skipped[path] = f"it is a link to {real}, which is missing or is not markdown"
        elif self._excluded.covers_file(self.root / path):
            self.skipped[path] = EXCLUDED
        else:
            self.skipped[path] = f"it is a link to {real}, which was read in its place"
            for entry in self._read(real, Role.PAGE, True):
                personal = entry.personal or is_personal(self.root / path, "")
                yield replace(entry, personal=personal)

    def _real_path(self, path: str) -> str | None:
        """Return where a path leads, or None if that is outside the root or is kb's or git's."""
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root) or (self._avoid and real.is_relative_to(self._avoid)):
            return None
        inside = real.relative_to(self.root)
        return None if ".git" in inside.parts else inside.as_posix()

    def _read(self, path: str, role: Role, is_note: bool) -> Iterator[Entry]:
        try:
            yield self._entry(path, role, is_note)
        except OSError as error:
            self.skipped[path] = error.strerror or "it cannot be read"
        except KbError as error:
            self.skipped[path] = error.message

    @cached_property
    def _ignored(self) -> IgnoredFiles:
        return IgnoredFiles(self.root)

    def _entry(self, path: str, role: Role, is_note: bool) -> Entry:
        if self._excluded.covers_file(self.root / path):
            raise KbError(EXCLUDED)
        if redact(path) != path:
            raise KbError("its name looks like it holds a secret; rename it to import it")
        entry = self._screened_entry(path, role, is_note)
        may_be_ignored = self.reads_ignored or path == self.only
        # What is personal is usually ignored, and goes to no shared vault anyway.
        if not (may_be_ignored or entry.personal) and path in self._ignored:
            raise KbError("git ignores it; name it, or its ignored folder, to import it")
        return entry

    def _screened_entry(self, path: str, role: Role, is_note: bool) -> Entry:
        with open(self.root / path, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise KbError(f"it is over {limits.FILE_BYTES >> 20} MB, too large to push")
        if private_passages(data):
            self.skipped[f"{path}#private"] = "text marked as private is never kept"
            if (public := public_part(data)) is None:
                raise KbError("all of it is private")
            data = public
        if not is_note:
            # A file with no secret in it stays byte for byte.
            text = as_text(data)
            masked = self._masked(path, text)
            if masked != text:
                data = masked.encode()
            return Entry(path, data, role if role is Role.SOURCE else Role.ATTACHMENT)
        text = clean_text(data)
        personal = is_personal(self.root / path, text)
        if (shared := without_personal_lines(self.root / path, text)) != text:
            self.skipped[f"{path}#personal"] = "lines that name a personal memory were left out"
            text = shared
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
            elif path.endswith(".claude/worktrees"):
                self._unwalked[path] = "it holds other checkouts"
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

"""What a format's reader hands over: files with a role, not yet placed in a vault."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import Path

from kbgit.wiki.page import Page, parse_page


class Role(Enum):
    """The value is where it goes."""

    PAGE = "wiki/"
    SOURCE = "raw/"
    ATTACHMENT = "attachments/"
    WORKING_SET = "context.md"


@dataclass(frozen=True)
class Entry:
    path: str  # where the original's links find it
    data: bytes  # text is UTF-8 with LF, and holds no secret
    role: Role
    type: str = ""  # for a page that states none that the vault knows
    properties: Mapping[str, object] = field(default_factory=dict)  # to add where missing
    other_names: tuple[str, ...] = ()  # what else the tool's links may call it
    part_of: str = ""  # the file that it was cut from
    personal: bool = False
    heading: str = ""  # where in that file it was
    in_project: str = ""  # that file's path in the project, if the page is anchored to it

    @property
    def file(self) -> str:
        """The file that holds its text."""
        return self.part_of or self.path

    @property
    def is_note(self) -> bool:
        if self.role is Role.PAGE:  # A rule file may have any ending, or none.
            return True
        return self.role is not Role.ATTACHMENT and is_markdown(self.path)

    @cached_property
    def page(self) -> Page:
        return parse_page(self.path, self.data if self.is_note else b"")


@dataclass(frozen=True)
class Bundle:
    format: str
    root: Path
    entries: tuple[Entry, ...]
    skipped: Mapping[str, str]  # path: why
    only: str = ""  # the file below `root`, if a single one was named


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))

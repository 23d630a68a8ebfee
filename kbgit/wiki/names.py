"""File names for titles, valid on Windows and macOS and safe inside a link."""

import re
import unicodedata
from collections.abc import Iterable

from kbgit.wiki.links import fold
from kbgit.wiki.page import page_name

_MAX_BYTES = 72
# Agents obey these wherever they find them.
INSTRUCTION_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]|git~1")
# A link to one of these would reach the file at the vault's root instead of the page.
WORKING_SET = "context.md"
README = "README.md"
_ROOT_FILES = ("KB.md", README, "index.md", "log.md", WORKING_SET)


def slug(title: str) -> str:
    """Return the title as a file name: lower case, with hyphens, and without `.md`."""
    text = fold(title).replace("++", "pp").replace("'", "").replace("’", "")
    text = re.sub(r"(?<=\w)#", "sharp", text)
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text)
    name = "-".join(kept.split())
    if len(name.encode()) > _MAX_BYTES:
        name = name.encode()[: _MAX_BYTES + 1].decode(errors="ignore")
        name = name.rpartition("-")[0] or name[:-1]
    if is_reserved(f"{name}.md"):
        return f"{name}-page"
    return name or "page"


def is_reserved(name: str) -> bool:
    """Whether Windows, an agent or a link would take a file of this name for something else."""
    name = fold(name)
    is_device = bool(_DEVICES.fullmatch(name.partition(".")[0]))
    return is_device or name in map(fold, (*_ROOT_FILES, *INSTRUCTION_NAMES))


def windows_problem(path: str) -> str:
    """Return why Windows cannot hold a file at `path`, or "" if it can."""
    if found := re.search(r'[<>:"|?*]', path):
        return f"has `{found[0]}` in its name, which Windows refuses"
    for part in path.split("/"):
        if part.endswith((".", " ")):
            return "has a name that ends in a dot or a space, which Windows drops"
        if _DEVICES.fullmatch(fold(part).partition(".")[0].rstrip()):
            return "has the name of a Windows device"
    return ""


def file_name(title: str, taken: Iterable[str], folder: str = "wiki/") -> str:
    """Return a path in `folder` whose name differs, in any case, from every path in `taken`."""
    name = base = slug(title)
    used = {page_name(path) for path in map(fold, taken) if base in path}
    number = 1
    while name in used:
        number += 1
        name = f"{base}-{number}"
    return f"{folder}{name}.md"


def is_safe_path(path: str) -> bool:
    """Whether writing `path` stays inside the vault and out of its git directory."""
    if re.search(r"[\x00-\x1f\\]|^[A-Za-z]:", path):
        return False
    # Some file systems ignore trailing dots, stream suffixes and invisible characters.
    visible = re.sub("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]", "", path.lower())
    parts = (part.partition(":")[0].rstrip(". ") for part in visible.split("/"))
    return all(part not in ("", ".git", "git~1") for part in parts)

"""Tells which files are about the user rather than the project.

Every format is judged, so that a wrong guess at the format cannot publish one.
"""

import re
from pathlib import Path
from urllib.parse import unquote

from kbgit.features.importing.formats.agent_files import HIDDEN_NAMES
from kbgit.wiki.decoding import decode

INDEX = "MEMORY.md"
_LOCAL_ENDINGS = ("claude.local.md", "agents.local.md", "gemini.local.md")
# Claude Code's frontmatter may be invalid or never closed, so it is not parsed.
_HEAD = re.compile(r"\s*---[ \t]*\n(.*?)(?:\n---|\Z)", re.DOTALL)
_TYPE = re.compile(r"""(?:^|[{,])\s*["']?type["']?\s*:\s*["']?(\w+)""", re.MULTILINE)
_PERSONAL_NAME = re.compile(r"(?:user|feedback)[_.-]", re.IGNORECASE)


def is_personal(file: Path, text: str) -> bool:
    if file.name.lower().endswith(_LOCAL_ENDINGS) or _is_user_wide(file):
        return True
    found = _HEAD.match(text[:8192])
    head = found[1] if found else ""
    in_memory = file.parent.name == "memory" or (file.parent / INDEX).exists()
    if types := {name.lower() for name in _TYPE.findall(head)}:
        is_memory = in_memory or bool(re.search(r"^name\s*:", head, re.MULTILINE))
        return is_memory and bool(types & {"user", "feedback"})
    return in_memory and bool(_PERSONAL_NAME.match(file.name))


def without_personal_lines(file: Path, text: str) -> str:
    """The memory index sums up each memory on a line, personal ones included."""
    if file.name != INDEX:
        return text
    names = [
        re.escape(other.stem) for other in file.parent.glob("*.md") if _is_personal_file(other)
    ]
    mention = re.compile(rf"(?:{'|'.join(names)})(?:\.md|\]\]|\|)")
    if not names:
        return text
    # An empty line takes the place of each, so that the report's line numbers are the file's.
    return "\n".join("" if mention.search(unquote(row)) else row for row in text.split("\n"))


def _is_personal_file(file: Path) -> bool:
    try:
        return file.is_file() and is_personal(file, decode(file.read_bytes()))
    except OSError:
        return True


def _is_user_wide(file: Path) -> bool:
    """Whether it is among the instructions that an agent loads in all of this user's projects."""
    home = Path.home().resolve()
    if not file.is_relative_to(home):
        return False
    top, *below = file.relative_to(home).parts
    return top in HIDDEN_NAMES and (len(below) <= 1 or below[0] in ("rules", "steering"))

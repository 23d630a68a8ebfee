"""What may come in from a remote unasked, what a person must see first, and what is refused."""

import re
import sys
from collections.abc import Iterable

from kbgit.wiki.ledger import LEDGER
from kbgit.wiki.merge.disputes import MARKERS, with_disputes
from kbgit.wiki.merge.files import merge_file
from kbgit.wiki.names import INSTRUCTION_NAMES, is_safe_path
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.snapshot import Snapshot, is_generated
from kbgit.wiki.version import SCHEMA_FILE

_DATA_FOLDERS = ("wiki/", "sessions/", "raw/", "packs/", "attachments/", LEDGER)
# A HEAD file can make a folder a git repository.
_ACTIVE_NAMES = frozenset({"HEAD", *INSTRUCTION_NAMES})
_IGNORES_CASE = sys.platform in ("darwin", "win32")
# Obsidian rewrites these as it is used, and none can load code.
_PLAIN_SETTINGS = frozenset(
    f".obsidian/{name}.json"
    for name in ("app", "appearance", "graph", "types", "daily-notes", "templates")
) | {"templates/web-clipper.json"}
_RULE_FILES = ("KB.md", SCHEMA_FILE, "context.md", "prompts/")
_BRIEFED_TYPES = (
    "tenet",
    "pattern",
    "process",
    "heuristic",
    "learning",
    "decision",
    "anti-pattern",
)
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 768
_CONFLICT = re.compile(
    rb"^<{7}(?: .*)?\r?\n(?P<one>(?:(?![|=]{7}).*\n)*+)(?:(?!={7}).*\n)*+={7}\r?\n"
    rb"(?P<other>(?:(?!>{7}).*\n)*+)>{7}.*\n?",
    re.MULTILINE,
)
_MARKER = re.compile(rb"^(?:<{7}|>{7})(?: .*)?\r?$\n?", re.MULTILINE)


def unsafe_path(path: str) -> str:
    """Return why `path` may never be written, or "" if it may."""
    if not is_safe_path(path):
        return "its path could lead out of the vault"
    if is_generated(path.lower()) or path.lower().partition("/")[0] in ("index.md", "log.md"):
        return "kb generates it"
    encoded = path.encode("utf-8", "ignore")
    if encoded.decode() != path:
        return "its name is not UTF-8"
    if len(encoded) > _MAX_PATH_BYTES or max(map(len, encoded.split(b"/"))) > _MAX_NAME_BYTES:
        return "its name is too long"
    return ""


def needs_review(path: str) -> bool:
    """Return True if an editor, git or an agent might act on the file, and not only show it."""
    if path in _PLAIN_SETTINGS:
        return False
    parts = path.removeprefix(LEDGER).removesuffix("/.gitkeep").split("/")
    if parts[-1] in _ACTIVE_NAMES or any(part.startswith(".") for part in parts):
        return True
    if (_IGNORES_CASE or len(parts) == 1) and parts[-1].lower() in map(str.lower, _ACTIVE_NAMES):
        return True
    return not (path.startswith(_DATA_FOLDERS) or path.endswith(".md") or path == SCHEMA_FILE)


def version(snapshot: Snapshot, path: str) -> str:
    """Return a key that stands for this file with just this content."""
    return f"{snapshot.blob_id(path)} {path}"


def as_dispute(path: str, data: bytes) -> bytes:
    """Return a page that has git's conflict markers as a disputed page with both sides."""
    sides = (_CONFLICT.sub(side, data) for side in (rb"\g<one>", rb"\g<other>"))
    merged = merge_file(path, None, *(_MARKER.sub(b"", side) for side in sides))
    return with_disputes(merged.data or b"", () if merged.conflicts else [MARKERS])


def changed_rules(before: Snapshot, after: Snapshot, paths: Iterable[str]) -> list[str]:
    """Return those of `paths` that tell agents, or kb's own model, what to do."""
    return [
        path
        for path in paths
        if path.startswith(_RULE_FILES)
        or needs_review(path)
        or (is_page(path) and any(path in s and _is_rule(s.page(path)) for s in (before, after)))
    ]


def _is_rule(page: Page) -> bool:
    """Return True if the page can be in a brief, or can stop an agent's action."""
    if page.pinned or page.flag("guard"):
        return True
    return page.is_trusted and page.type in _BRIEFED_TYPES

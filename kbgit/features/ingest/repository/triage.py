"""Sorts files into those that get a page, those that do not, and those that need judging."""

import re

from kbgit.code.file_kinds import TEST_FILE
from kbgit.features.ingest.repository.outline import Outline
from kbgit.features.ingest.repository.tree import OTHER_CODE

KEEP, DISCARD, REVIEW = "keep", "discard", "review"

_ROLES = {
    "vendored": re.compile(r"(^|/)(_?vendor(ed)?|third[_-]?party|node_modules|dist)/"),
    "tooling": re.compile(r"(^|/)\.[^/]+/"),
    "test": TEST_FILE,
    "example": re.compile(r"(^|/)(examples?|samples?|demos?|tutorials?)/"),
    "support": re.compile(r"^(docs?|ci|bench\w*)/|(^|/)(benches/.*|setup\.py|[^/]*\.config\.\w+)$"),
}


def role(path: str) -> str:
    """Return what a file is there for, such as "test", or "" for the product's own files."""
    # In `src/main/java/com/example/`, the folders are a package's name.
    place = re.sub(r"(?<=src/main/).*/", "", path)
    return next((name for name, pattern in _ROLES.items() if pattern.search(place)), "")


def is_test(path: str) -> bool:
    return role(path) == "test"


def is_code(path: str, outline: Outline) -> bool:
    return bool(outline.language or outline.runs or OTHER_CODE.search(path))


def _may_have_page(path: str, outline: Outline) -> bool:
    if role(path) or outline.generated or not outline.lines:
        return False
    return is_code(path, outline)


def triage(path: str, outline: Outline, is_used: bool) -> str:
    """Return KEEP, DISCARD or REVIEW. A file `is_used` if it is imported or an entry point."""
    if not _may_have_page(path, outline):
        return DISCARD
    defines = any(entry.kind != "variable" for entry in outline.entries)
    if defines and outline.lines >= 100:
        return KEEP
    has_substance = defines or outline.lines >= 20
    if is_used and outline.language and has_substance:
        return KEEP
    return REVIEW

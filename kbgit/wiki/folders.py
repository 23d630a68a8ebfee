"""The services and packages of a monorepo, as places to which a page can be confined."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

# Each folder in one of these is a part of the project with choices of its own.
_HOLDERS_OF_PARTS = frozenset(
    "apps crates libs microservices modules packages plugins projects services".split()
)
_MANIFESTS = (
    "package.json pyproject.toml setup.py go.mod Cargo.toml pom.xml build.gradle build.gradle.kts "
    "Gemfile composer.json mix.exs pubspec.yaml Package.swift"
).split()
_FOLDER_PATTERN = re.compile(r"/?([^*?\[!]+?)/(?:\*\*)?")


def part_holding(root: Path, folder: str) -> str:
    """Return the service or package that a folder of the project is in, or "" if it is in none."""
    names = PurePosixPath(folder).parts
    for depth in range(1, len(names) + 1):
        part = "/".join(names[:depth])
        is_held = depth > 1 and names[depth - 2] in _HOLDERS_OF_PARTS
        if is_held or any((root / part / name).is_file() for name in _MANIFESTS):
            return part
    return ""


def confining_folders(patterns: Sequence[str]) -> list[str]:
    """Return the folders that `applies_to` names, or none unless it names whole folders only."""
    matches = [_FOLDER_PATTERN.fullmatch(pattern) for pattern in patterns]
    folders = [match[1] for match in matches if match]
    return folders if len(folders) == len(patterns) else []


def is_within(path: str, folder: str) -> bool:
    return f"{path.lstrip('/')}/".startswith(f"{folder}/")


def are_apart(first: Sequence[str], second: Sequence[str]) -> bool:
    """Return True if two values of `applies_to` confine their pages to different folders."""
    pairs = [(a, b) for a in confining_folders(first) for b in confining_folders(second)]
    return bool(pairs) and not any(is_within(a, b) or is_within(b, a) for a, b in pairs)

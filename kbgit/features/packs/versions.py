"""A pack's versions. Each is a small file that names pages and holds none of their text.

The file's name has a digest of its content, so two clones that both bump write two files and
merge cleanly. The next build replaces both. Earlier versions are read from git's history.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from kbgit.features.packs.entries import MOST_ENTRIES, Entry
from kbgit.features.packs.scope import SECTIONS, Scope
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange, summarize
from kbgit.wiki.snapshot import Snapshot

PACKS = "packs/"
NUMBER = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}")
VERSION_FILE = re.compile(rf"packs/([^/]+)/({NUMBER.pattern})\+[0-9a-f]{{8}}\.json")


class PackItem(NamedTuple):
    """What a version records of one page."""

    section: str
    type: str
    digest: str


@dataclass(frozen=True)
class Version:
    name: str
    number: str
    scope: Scope
    summary: str
    items: Mapping[str, PackItem]  # by path
    # For the digest, whose pages are in other vaults: each one's commit, and the week's start.
    commits: Mapping[str, str] = field(default_factory=dict)
    since: str = ""

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(map(int, self.number.split(".")))

    def as_file(self) -> tuple[str, bytes]:
        rows = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in asdict(self).items())
        data = ("{\n" + ",\n".join(rows) + "\n}\n").encode()
        digest = hashlib.sha256(data).hexdigest()[:8]
        return f"{PACKS}{self.name}/{self.number}+{digest}.json", data


def read_version(path: str, data: bytes | None) -> Version | None:
    """Return the version in a file, or None if it is not one: it may have come with any pull."""
    match = VERSION_FILE.fullmatch(path)
    if not match:
        return None
    try:
        stored = json.loads(data or b"")
        version = Version(
            name=match[1],
            number=match[2],
            scope=_read_scope(stored["scope"]),
            summary=str(stored["summary"]),
            items={page: PackItem(*map(str, item)) for page, item in stored["items"].items()},
            commits=dict(stored["commits"]),
            since=str(stored["since"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return version if version.scope.kind in SECTIONS else None


def _read_scope(stored: Mapping[str, Any]) -> Scope:
    return Scope(
        kind=str(stored["kind"]),
        tags=tuple(map(str, stored["tags"])),
        activity=str(stored["activity"]),
        extends=str(stored["extends"]),
        includes=tuple(map(str, stored["includes"])),
        source=str(stored["source"]),
        pin=str(stored["pin"]),
    )


def latest_versions(snapshot: Snapshot) -> dict[str, Version]:
    """Return the highest version of each pack in the snapshot, by the pack's name."""
    paths = sorted(path for path in snapshot.paths if path.startswith(PACKS))
    found = (read_version(p, snapshot.read(p)) for p in paths if VERSION_FILE.fullmatch(p))
    return {v.name: v for v in sorted(filter(None, found), key=lambda version: version.order)}


def next_version(
    name: str, scope: Scope, entries: Iterable[Entry], last: Version | None
) -> Version:
    """Return the version that these entries make, or `last` itself if nothing has changed.

    A new scope raises the major number, a new section the minor, and anything else the patch.
    """
    items = {e.path: PackItem(e.section, e.type, e.digest) for e in list(entries)[:MOST_ENTRIES]}
    if last is None:
        return Version(name, "1.0.0", scope, summarize(item_changes({}, items)), items)
    major, minor, patch = last.order
    if scope != last.scope:
        number = f"{major + 1}.0.0"
    elif _sections(items) - _sections(last.items):
        number = f"{major}.{minor + 1}.0"
    elif items != last.items:
        number = f"{major}.{minor}.{patch + 1}"
    else:
        return last
    return Version(name, number, scope, summarize(item_changes(last.items, items)), items)


def _sections(items: Mapping[str, PackItem]) -> set[str]:
    return {item.section for item in items.values()}


def item_changes(old: Mapping[str, PackItem], new: Mapping[str, PackItem]) -> list[PageChange]:
    changes = []
    for path in sorted({*old, *new}):
        if path not in old:
            changes.append(PageChange(path, ADDED, new[path].type))
        elif path not in new:
            changes.append(PageChange(path, REMOVED, old[path].type))
        elif old[path] != new[path]:
            changes.append(PageChange(path, CHANGED, new[path].type))
    return changes


def version_edits(snapshot: Snapshot, version: Version) -> dict[str, bytes | None]:
    """Return the edits that put this version's file in place of the pack's earlier ones."""
    folder = f"{PACKS}{version.name}/"
    earlier = [p for p in snapshot.paths if p.startswith(folder) and VERSION_FILE.fullmatch(p)]
    path, data = version.as_file()
    return {} if path in snapshot else {**dict.fromkeys(earlier), path: data}

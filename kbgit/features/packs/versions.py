"""A pack's versions. Each is a small file that names pages and holds none of their text.

The file's name has a digest of its content, so two clones that both bump write two files and
merge cleanly. The next build replaces both. Earlier versions are read from git's history.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field

from kbgit.features.packs.entries import MOST_ENTRIES, Entry
from kbgit.features.packs.scope import SECTIONS, Scope
from kbgit.wiki.change import ADDED, CHANGED, REMOVED, PageChange, summarize
from kbgit.wiki.snapshot import Snapshot

PACKS = "packs/"
NUMBER = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}")
VERSION_FILE = re.compile(rf"packs/([^/]+)/({NUMBER.pattern})\+[0-9a-f]{{8}}\.json")


@dataclass(frozen=True)
class Version:
    name: str
    number: str
    scope: Scope
    summary: str
    items: Mapping[str, tuple[str, str, str]]  # path: section, type, digest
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
    """None for a file that is not a version: it may have been pulled from anywhere."""
    match = VERSION_FILE.fullmatch(path)
    try:
        stored = json.loads(data or b"") if match else {}
        given = stored["scope"]
        lists = {key: tuple(map(str, given[key])) for key in ("tags", "includes")}
        texts = {key: str(given[key]) for key in ("kind", "activity", "extends", "source", "pin")}
        items = {page: (str(s), str(t), str(d)) for page, (s, t, d) in stored["items"].items()}
        more = dict(stored["commits"]), str(stored["since"])
        scope = Scope(**lists, **texts)  # type: ignore[arg-type]
        version = Version(match[1], match[2], scope, str(stored["summary"]), items, *more)  # type: ignore[index]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return version if scope.kind in SECTIONS else None


def latest_versions(snapshot: Snapshot) -> dict[str, Version]:
    paths = sorted(path for path in snapshot.paths if path.startswith(PACKS))
    found = (read_version(p, snapshot.read(p)) for p in paths if VERSION_FILE.fullmatch(p))
    return {v.name: v for v in sorted(filter(None, found), key=lambda version: version.order)}


def next_version(
    name: str, scope: Scope, entries: Iterable[Entry], last: Version | None
) -> Version:
    """`last` itself if nothing has changed."""
    items = {e.path: (e.section, e.type, e.digest) for e in list(entries)[:MOST_ENTRIES]}
    if last is None:
        return Version(name, "1.0.0", scope, summarize(item_changes({}, items)), items)
    major, minor, patch = last.order
    if scope != last.scope:
        number = f"{major + 1}.0.0"
    elif {item[0] for item in items.values()} - {item[0] for item in last.items.values()}:
        number = f"{major}.{minor + 1}.0"
    elif items != last.items:
        number = f"{major}.{minor}.{patch + 1}"
    else:
        return last
    return Version(name, number, scope, summarize(item_changes(last.items, items)), items)


def item_changes(
    old: Mapping[str, tuple[str, str, str]], new: Mapping[str, tuple[str, str, str]]
) -> list[PageChange]:
    return [
        PageChange(
            path,
            ADDED if path not in old else CHANGED if path in new else REMOVED,
            (new.get(path) or old[path])[1],
        )
        for path in sorted({*old, *new})
        if old.get(path) != new.get(path)
    ]


def version_edits(snapshot: Snapshot, version: Version) -> dict[str, bytes | None]:
    folder = f"{PACKS}{version.name}/"
    earlier = [p for p in snapshot.paths if p.startswith(folder) and VERSION_FILE.fullmatch(p)]
    path, data = version.as_file()
    return {} if path in snapshot else {**dict.fromkeys(earlier), path: data}

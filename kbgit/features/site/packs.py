"""What the site shows of the packs in a vault: their pages, and their versions."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from kbgit.features.packs.entries import entry_of
from kbgit.features.packs.versions import (
    PACKS,
    VERSION_FILE,
    Version,
    latest_versions,
    read_version,
)
from kbgit.features.site.pack_pages import Shelf
from kbgit.features.site.timeline import Timeline

_LONGEST = 300

Record = dict[str, Any]


def packs(timeline: Timeline, shelf: Shelf) -> Iterator[Record]:
    """Where a pack was installed from is left out, since that may be a private address."""
    screen, versions = shelf.screen, _versions(timeline, shelf)
    latest = latest_versions(shelf.snapshot)
    for name in sorted(latest, key=lambda name: (name != "project", name)):
        pack = latest[name]
        yield {
            "key": shelf.prefix + screen.text(name),
            "name": screen.text(name),
            "kind": pack.scope.kind,
            "number": pack.number,
            "purpose": screen.text(pack.scope.purpose),
            "uses": [screen.text(n) for n in (pack.scope.extends, *pack.scope.includes) if n],
            "personal": bool(shelf.prefix),
            "items": list(_items(timeline, shelf, pack)),
            "versions": versions[name][::-1],
        }


def _items(timeline: Timeline, shelf: Shelf, pack: Version) -> Iterator[Record]:
    """An installed page has no place in the graph, so it brings its own line."""
    for path, (section, _, _) in pack.items.items():
        item = {"section": shelf.screen.text(section)}
        if (number := timeline.find(shelf, path, "")) is not None:
            yield {**item, "page": number}
        elif path.startswith(PACKS) and path in shelf.snapshot:
            entry = entry_of(shelf.page(path, shelf.snapshot.blob_id(path)))
            line = {"title": entry.title, "type": entry.type, "summary": entry.summary}
            yield item | {key: text[:_LONGEST] for key, text in line.items()}


def _versions(timeline: Timeline, shelf: Shelf) -> dict[str, list[tuple[int, str, str]]]:
    """For each pack, the step, number and summary of each version."""
    found = defaultdict(list)
    for number, step in enumerate(timeline.steps):
        is_own = step.shelf is shelf and len(step.revision.parents) < 2
        for file in step.revision.files if is_own else ():
            is_new = file.blob and VERSION_FILE.fullmatch(file.path)
            if is_new and (made := read_version(file.path, shelf.read(file.path, file.blob))):
                found[made.name].append((number, made.number, shelf.screen.text(made.summary)))
    return found

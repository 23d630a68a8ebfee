"""Works out the edits that bring another tool's files into the vault."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from kbgit.base.files import read_bytes
from kbgit.base.paths import bundled
from kbgit.features.importing.formats.entry import Bundle, Entry, Role
from kbgit.features.importing.links import Relinker
from kbgit.features.importing.names import Names
from kbgit.features.importing.pages import as_page
from kbgit.features.importing.record import (
    Written,
    earlier_imports,
    read_record,
    record_path,
    render_record,
)
from kbgit.wiki.links import Resolver
from kbgit.wiki.page import is_page, parse_page
from kbgit.wiki.snapshot import Edits, Snapshot, hash_blob
from kbgit.wiki.writing import set_meta


@dataclass(frozen=True)
class Plan:
    edits: Edits
    places: Mapping[str, str]  # the original's path: the vault's
    kept: Mapping[str, str]  # originals whose changes were not taken, and why
    unlinked: tuple[tuple[str, str], ...]  # page and target, for links that became plain text


def plan_import(snapshot: Snapshot, bundle: Bundle, finish: Callable[[Edits], Edits]) -> Plan:
    """Return the edits that import what is new or changed in `bundle`.

    `finish` may add to the new pages, as anchoring does, before they are recorded.
    """
    earlier = earlier_imports(snapshot, bundle.root, bundle.entries)
    places = _places(snapshot, bundle, earlier)
    visible = {path for path in (*snapshot.paths, *places.values()) if not path.startswith(".")}
    relinker = Relinker(bundle, places, Resolver(visible))
    edits: dict[str, bytes | None] = {}
    kept, taken = {}, []
    for entry in bundle.entries:
        place, before = places[entry.path], earlier.get(entry.path)
        if before and before.original == hash_blob(entry.data):
            continue
        if before and before.result != snapshot.blob_id(place):
            kept[entry.path] = (
                f"{place} was edited since it was imported; `kb rm` it to import anew"
            )
            continue
        edits[place] = _converted(entry, place, snapshot, relinker)
        taken.append(entry)
    edits = dict(finish(edits))
    if taken:
        path = record_path(bundle.root)
        edits[path] = render_record(read_record(snapshot, path) | _written(taken, places, edits))
    return Plan(edits, places, kept, tuple((p, link.target) for p, link in relinker.unlinked))


def _written(entries: list[Entry], places: Mapping[str, str], edits: Edits) -> dict[str, Written]:
    written = {}
    for entry in entries:
        place = places[entry.path]
        written[entry.path] = Written(place, hash_blob(entry.data), hash_blob(edits[place] or b""))
    return written


def _places(snapshot: Snapshot, bundle: Bundle, earlier: Mapping[str, Written]) -> dict[str, str]:
    names = Names(snapshot.paths, bundle.root.name)
    places = {path: written.place for path, written in earlier.items()}
    # Of two files with one name, the page nearest the top keeps it.
    order = sorted(bundle.entries, key=lambda e: (e.role is not Role.PAGE, e.path.count("/")))
    for entry in order:
        if entry.path in places:
            continue
        if entry.role is not Role.WORKING_SET:
            places[entry.path] = entry.role.value + names.claim(entry)
        elif _is_unused(snapshot, entry.role.value):
            places[entry.path] = entry.role.value
        else:
            places[entry.path] = Role.PAGE.value + names.claim(entry)
    return places


def _is_unused(snapshot: Snapshot, path: str) -> bool:
    return snapshot.read(path) in (None, b"", read_bytes(bundled("vault_template", path)))


def _converted(entry: Entry, place: str, snapshot: Snapshot, relinker: Relinker) -> bytes:
    if not is_page(place):
        return relinker.relinked(entry.path, entry.data)
    data = relinker.relinked(entry.path, as_page(entry, place, snapshot.schema))
    sources = list(parse_page(place, data).sources)
    moved = [relinker.relinked_source(entry.path, source) for source in sources]
    return data if moved == sources else set_meta(data, {"sources": moved})

"""Works out the edits that bring another tool's files into the vault."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from kbgit.base.files import read_bytes
from kbgit.base.paths import bundled
from kbgit.features.importing.earlier import EarlierImports, are_alike
from kbgit.features.importing.formats.entry import Bundle, Entry, Role
from kbgit.features.importing.links import Relinker
from kbgit.features.importing.names import Names
from kbgit.features.importing.pages import as_page
from kbgit.features.importing.record import (
    Written,
    all_records,
    fingerprint,
    record_path,
    render_record,
)
from kbgit.privacy.redact import redact
from kbgit.wiki.links import Resolver
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.refs import parse_anchor, parse_refs
from kbgit.wiki.snapshot import Edits, Snapshot, hash_blob
from kbgit.wiki.writing import set_meta

_EDITED = "was edited since it was imported; `kb rm` it to import anew"
_SET_BY_PEOPLE = ("pinned", "guard", "commands", "errors")
_ANCHORING = ("refs", "anchors", "verified")


@dataclass(frozen=True)
class Plan:
    edits: Edits
    places: Mapping[str, str]  # the original's path: the vault's
    kept: Mapping[str, str]  # originals whose changes were not taken, and why
    unlinked: tuple[tuple[str, str], ...]  # page and target, for links that became plain text


@dataclass(frozen=True)
class Job:
    """What to import, and how."""

    bundle: Bundle
    folder: str | None  # the bundle's root within the project, if it lies there
    following: Collection[str] | None  # if given, only these files' changes are taken
    finish: Callable[[Edits], Edits]  # adds to new pages, as anchoring does
    read_blob: Callable[[str], bytes | None]
    elsewhere: Callable[[Collection[Page]], set[str]]  # picks the pages of other repositories

    def takes(self, file: str) -> bool:
        return self.following is None or file in self.following


def plan_import(snapshot: Snapshot, job: Job) -> Plan:
    """Return the edits that import what is new or changed, and retire renamed sections."""
    records, is_shared = _own_records(snapshot, job)
    path = record_path(job.bundle.root if job.folder is None or is_shared else Path(job.folder))
    record = records.get(record_path(job.bundle.root), {}) | records.get(path, {})
    earlier = EarlierImports(snapshot, records, job.bundle, job.folder, job.read_blob).find()
    bundle = job.bundle
    if job.following is not None:
        bundle = replace(bundle, entries=_entries_to_follow(job, record, earlier, is_shared))
    places = _places(snapshot, bundle, earlier)
    visible = {path for path in (*snapshot.paths, *places.values()) if not path.startswith(".")}
    relinker = Relinker(bundle, places, Resolver(visible))
    left_behind = {row.place for name, row in record.items() if not (bundle.only or name in places)}
    edits: dict[str, bytes | None] = {}
    kept, taken, unchanged = {}, [], []
    for entry in (entry for entry in bundle.entries if job.takes(entry.file)):
        place, before = places[entry.path], earlier.get(entry.path)
        added = _properties_added(snapshot, job, before) if before else {}
        is_renamed = place in left_behind and entry.path not in record
        if added is None:
            if earlier[entry.path].text_id != hash_blob(entry.data):
                kept[entry.path] = f"{place} {_EDITED}"
        elif before and before.original == fingerprint(entry) and not is_renamed:
            unchanged.append(entry)
        elif (data := _new_version(snapshot, job, entry, place, relinker, added)) is not None:
            edits[place] = data
            taken.append(entry)
    edits = dict(job.finish(edits))
    edits |= _reanchored(snapshot, job, {places[e.path]: e for e in unchanged})
    written = _written(taken, places, edits)
    sections = [entry for entry in taken if entry.part_of]
    in_use = set(places.values())
    gone = {name: row for name, row in record.items() if row.place not in in_use}
    for name, place in _renamed_sections(snapshot, job, gone, sections).items():
        edits[place] = retired = set_meta(snapshot.read(place) or b"", {"status": "retired"})
        written[name] = Written(place, "", hash_blob(retired))
    if written:
        edits[path] = render_record(record | written)
    return Plan(edits, places, kept, tuple((p, link.target) for p, link in relinker.unlinked))


def _own_records(snapshot: Snapshot, job: Job) -> tuple[dict[str, dict[str, Written]], bool]:
    """Return the records without other repositories' pages, and whether the folder's had any.

    Repositories that share a memory may each have a file of one name.
    """
    records = all_records(snapshot)
    if job.folder is None:
        return records, False
    places = {row.place for record in records.values() for row in record.values()}
    foreign = job.elsewhere([snapshot.page(p) for p in places if is_page(p) and p in snapshot])
    in_folder = records.get(record_path(Path(job.folder)), {}).values()
    own = {
        path: {name: row for name, row in record.items() if row.place not in foreign}
        for path, record in records.items()
    }
    return own, any(row.place in foreign for row in in_folder)


def _entries_to_follow(
    job: Job, record: Mapping[str, Written], earlier: Mapping[str, Written], is_shared: bool
) -> tuple[Entry, ...]:
    """Return the entries that have a page, and new sections. A removed page does not come back."""
    known = [entry for entry in job.bundle.entries if entry.path in earlier]
    new = [
        entry
        for entry in job.bundle.entries
        if job.takes(entry.file) and entry.path not in record and entry.path not in earlier
    ]
    if is_shared:  # It may be only the other repository's file of this name that was imported.
        files = {entry.file for entry in known}
        new = [entry for entry in new if entry.file in files]
    return (*known, *new)


def _new_version(
    snapshot: Snapshot,
    job: Job,
    entry: Entry,
    place: str,
    relinker: Relinker,
    added: Mapping[str, object],
) -> bytes | None:
    """Return what to write for the entry, or None if its page is to stay as it is."""
    data = _converted(entry, place, snapshot, relinker)
    if not (is_page(place) and place in snapshot):
        return data
    page = snapshot.page(place)
    if job.following is not None and _is_cut_short(page, data):
        return None
    return set_meta(data, {**_chosen_by_a_person(page, entry), **added})


def _chosen_by_a_person(page: Page, entry: Entry) -> dict[str, object]:
    """Return the properties that no import sets, however many imports ago they were set."""
    keys = (key for key in _SET_BY_PEOPLE if key in page.meta and key not in entry.page.meta)
    return {key: page.meta[key] for key in keys}


def _properties_added(snapshot: Snapshot, job: Job, before: Written) -> dict[str, object] | None:
    """Return the properties set on a page since it was imported, or None if its text changed."""
    if before.result == snapshot.blob_id(before.place):
        return {}
    imported = job.read_blob(before.result)
    if imported is None or not is_page(before.place):
        return None
    was, page = parse_page(before.place, imported), snapshot.page(before.place)
    if page.problem or page.body != was.body:
        return None
    keys = [key for key in {**was.meta, **page.meta} if key not in _ANCHORING]
    return {key: page.meta.get(key) for key in keys if page.meta.get(key) != was.meta.get(key)}


def _reanchored(snapshot: Snapshot, job: Job, unchanged: Mapping[str, Entry]) -> Edits:
    """Return new anchors for pages whose own text is the same in a file that has changed."""
    loosened = {}
    for place, entry in unchanged.items():
        page = snapshot.page(place)
        own = {ref for ref in parse_refs(page.refs) if ref.path == entry.in_project}
        if own:
            others = [a for text in page.anchors if (a := parse_anchor(text)) and a.ref not in own]
            data = snapshot.read(place) or b""
            loosened[place] = set_meta(data, {"anchors": list(map(str, others))})
    return {
        place: data
        for place, data in job.finish(loosened).items()
        if not _anchored_code(parse_page(place, data or b""))
        <= _anchored_code(snapshot.page(place))
    }


def _anchored_code(page: Page) -> set[str]:
    return {anchor.code for anchor in map(parse_anchor, page.anchors) if anchor}


def _is_cut_short(page: Page, data: bytes) -> bool:
    """Return True if the new text is under half of the page's.

    People shorten a file because its detail is now in the vault, so only they can say that it goes.
    """
    return len(parse_page(page.path, data).body) * 2 < len(page.body) and page.type != "overview"


def _renamed_sections(
    snapshot: Snapshot, job: Job, record: Mapping[str, Written], changed_sections: list[Entry]
) -> dict[str, str]:
    """Return the unedited pages whose section has gone, and lives on under another heading."""
    names = {entry.path for entry in job.bundle.entries}
    renamed = {}
    for name, written in record.items():
        if name in names or not is_page(written.place) or written.place not in snapshot:
            continue
        page = snapshot.page(written.place)
        has_successor = any(_takes_over(entry, page) for entry in changed_sections)
        if has_successor and _properties_added(snapshot, job, written) is not None:
            renamed[name] = written.place
    return renamed


def _takes_over(section: Entry, page: Page) -> bool:
    if not page.is_current or section.file != page.value("imported_from"):
        return False
    # The first line of each is its heading.
    old, new = (each.body.partition("\n")[2] for each in (page, section.page))
    return are_alike(old, new)


def _written(entries: list[Entry], places: Mapping[str, str], edits: Edits) -> dict[str, Written]:
    written = {}
    for entry in entries:
        place = places[entry.path]
        written[entry.path] = Written(place, fingerprint(entry), hash_blob(edits[place] or b""))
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
    if moved != sources:
        data = set_meta(data, {"sources": moved})
    # The note was masked as it was read, but a new title or link could get the import refused.
    return redact(data.decode()).encode()

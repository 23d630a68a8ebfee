"""Finds the page that an entry became in an earlier import, however it was named then."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from kbgit.features.importing.formats.entry import Bundle, Entry
from kbgit.features.importing.record import Written, record_path
from kbgit.wiki.page import Page, is_page, parse_page
from kbgit.wiki.snapshot import Snapshot, hash_blob

_LEAST_LIKENESS = 0.5


def are_alike(one: str, other: str) -> bool:
    """Return True if the texts share enough of their words to be two versions of one."""
    return SequenceMatcher(None, one.split(), other.split()).ratio() >= _LEAST_LIKENESS


class EarlierImports:
    """`folder` is the bundle's root within the project, if it lies there."""

    def __init__(
        self,
        snapshot: Snapshot,
        records: Mapping[str, Mapping[str, Written]],
        bundle: Bundle,
        folder: str | None,
        read_blob: Callable[[str], bytes | None],
    ) -> None:
        self._snapshot = snapshot
        self._bundle = bundle
        self._folder = folder
        self._read_blob = read_blob
        self._records = records
        self._text_ids = {entry.path: hash_blob(entry.data) for entry in bundle.entries}

    def find(self) -> dict[str, Written]:
        """Return what was written for each entry whose page is still there. None is shared."""
        found: dict[str, Written] = {}
        if not self._records:
            return found
        claimed = set()
        for way in (self._of_same_file, self._of_same_text, self._of_moved_folder):
            for entry in (entry for entry in self._bundle.entries if entry.path not in found):
                present = (self._where_it_is_now(written, entry) for written in way(entry))
                choices = [each for each in present if each and each.place not in claimed]
                if choices:
                    found[entry.path] = max(choices, key=self._is_as_written)
                    claimed.add(found[entry.path].place)
        return found

    def _is_as_written(self, written: Written) -> bool:
        return self._snapshot.blob_id(written.place) == written.result

    def _of_same_file(self, entry: Entry) -> Iterator[Written]:
        """Yield from the records of each folder above the file. Any of them may have been named."""
        roots = [self._bundle.root]
        if self._folder is not None:
            roots.insert(0, Path(self._folder))
        for file in (root / entry.path for root in roots):
            for folder in file.parents:
                record = self._records.get(record_path(folder))
                if record and (written := record.get(file.relative_to(folder).as_posix())):
                    yield written

    def _of_moved_folder(self, entry: Entry) -> Iterator[Written]:
        """Yield the page of a file that has changed since its folder was imported elsewhere."""
        records: Iterable[Mapping[str, Written]] = ()
        if self._folder is None:
            records = self._same_folders
        elif self._folder == "." and entry.in_project:  # Another clone may have imported it.
            records = self._records.values()
        for written in (record[entry.path] for record in records if entry.path in record):
            if not is_page(written.place):
                continue
            page = self._snapshot.page(written.place)
            is_of_a_subfolder = any(
                ref.partition("#")[0].endswith(f"/{entry.file}") for ref in page.refs
            )
            if not is_of_a_subfolder and are_alike(page.body, entry.page.body):
                yield written

    @cached_property
    def _same_folders(self) -> list[Mapping[str, Written]]:
        """The records of folders of which this one holds half of the files or more, unchanged."""
        same: list[Mapping[str, Written]] = []
        for record in self._records.values():
            unchanged = sum(self._text_ids.get(name) == row.text_id for name, row in record.items())
            if unchanged * 2 >= len(record):
                same.append(record)
        return same

    def _of_same_text(self, entry: Entry) -> Iterator[Written]:
        """Yield the pages of a copy of the file, or of the file before it was moved or renamed."""
        for record, name, written in self._by_text.get(self._text_ids[entry.path], ()):
            has_same_name = posixpath.basename(name) == posixpath.basename(entry.path)
            is_renamed = record in self._own_records and name not in self._text_ids
            is_rules = "applies_to" in entry.properties
            if (has_same_name or is_renamed or is_rules) and self._has_same_scope(written, entry):
                yield written

    def _has_same_scope(self, written: Written, entry: Entry) -> bool:
        if "applies_to" not in entry.properties or not is_page(written.place):
            return True
        return list(self._snapshot.page(written.place).applies_to) == entry.properties["applies_to"]

    @cached_property
    def _own_records(self) -> set[str]:
        if self._bundle.only:  # The folder's other files have not gone; they were not named.
            return set()
        return {
            record_path(self._bundle.root),
            record_path(Path(self._folder or self._bundle.root)),
        }

    @cached_property
    def _by_text(self) -> dict[str, list[tuple[str, str, Written]]]:
        found = defaultdict(list)
        for path, record in self._records.items():
            for name, written in record.items():
                found[written.text_id].append((path, name, written))
        return found

    def _where_it_is_now(self, written: Written, entry: Entry) -> Written | None:
        # A record can arrive with a pull, so it may only point where an import could have written.
        if not written.place.startswith(("wiki/", "raw/", "attachments/", entry.role.value)):
            return None
        if written.place in self._snapshot:
            return written
        data = self._read_blob(written.result) if is_page(written.place) else None
        was = parse_page(written.place, data or b"")
        for page in self._renamed_pages.get(was.value("imported_from"), ()):
            if page.body == was.body or page.title == was.title:
                return written._replace(place=page.path)
        return None

    @cached_property
    def _renamed_pages(self) -> dict[str, list[Page]]:
        """The imported pages that are not where any import put them, by their file."""
        placed = {row.place for record in self._records.values() for row in record.values()}
        found = defaultdict(list)
        for path in self._snapshot.page_paths():
            if path not in placed and (file := self._snapshot.page(path).value("imported_from")):
                found[file].append(self._snapshot.page(path))
        return found

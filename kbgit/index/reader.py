"""Reads files into index entries. Many files are shared out among a child on each core."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from kbgit.base.forked import fork_stream, usable_cores
from kbgit.index.commit_dates import CommitDates
from kbgit.index.entries import Entry, make_entries
from kbgit.index.scan import file_status, stamp
from kbgit.privacy.passages import public_part
from kbgit.privacy.screen import screened_file
from kbgit.rank.terms import Analyzer
from kbgit.wiki.limits import FILE_BYTES
from kbgit.wiki.page import Page, parse_page

# A path, and the digest that the index has for it.
Job = tuple[str, str]
# A `_File`'s path, stamp and digest, and an entry if the digest is new. Only such plain values
# can be sent by another process.
Reading = tuple[str, int | None, str, Entry | None]

_FILES_PER_CHILD = 500
_MOST_CHILDREN = 4
_BATCH_BYTES = 150_000
_SECOND = 1_000_000_000
_READ_AGAIN = 0  # A stamp that no file has.


class _File(NamedTuple):
    path: str
    stamp: int | None = None  # None if it is gone or cannot be read
    digest: str = ""  # of its public part; "" if it has none
    public: bytes = b""
    saved_at: float = 0.0


def read_files(vault: str, jobs: list[Job], analyzer: Analyzer) -> Iterator[Reading]:
    """Yield a reading for each job, in order."""
    children = min(len(jobs) // _FILES_PER_CHILD, usable_cores(), _MOST_CHILDREN)
    done = 0
    if children > 1:
        for reading in _from_children(vault, jobs, analyzer, children):
            yield reading
            done += 1
    yield from _read_all(vault, jobs[done:], analyzer)  # Whatever the children left undone.


def _from_children(
    vault: str, jobs: list[Job], analyzer: Analyzer, count: int
) -> Iterator[Reading]:
    """Yield the readings of `count` children in turn, until one of them fails."""
    with ExitStack() as stack:
        children = []
        for number in range(count):
            child = fork_stream(partial(_read_all, vault, jobs[number::count], analyzer))
            if child is None:
                return
            stack.callback(child.close)
            children.append(child)
        for number in range(len(jobs)):
            reading = children[number % count].next_result()
            if reading is None:
                return
            yield reading


def _read_all(vault: str, jobs: list[Job], analyzer: Analyzer) -> Iterator[Reading]:
    known_digests = dict(jobs)
    dates = CommitDates(vault, list(known_digests))
    for files in _batches(_read(vault, path) for path in known_digests):
        changed = [file for file in files if file.digest not in ("", known_digests[file.path])]
        entries = make_entries(_pages(changed, dates), [file.digest for file in changed], analyzer)
        by_path = {file.path: entry for file, entry in zip(changed, entries, strict=True)}
        for file in files:
            yield file.path, file.stamp, file.digest, by_path.get(file.path)


def _batches(files: Iterable[_File]) -> Iterator[list[_File]]:
    """Group the files, since a step runs a fifth faster over many in a row than in turns."""
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += len(file.public)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _pages(files: list[_File], dates: CommitDates) -> list[Page]:
    """Return the files as pages, without their secrets and with a date."""
    screened = [screened_file(file.public) for file in files]
    pages = list(map(parse_page, [file.path for file in files], screened))
    return [
        dates.dated(page, file.public, file.saved_at)
        for page, file in zip(pages, files, strict=True)
    ]


def _read(vault: str, path: str) -> _File:
    if (status := file_status(vault, path)) is None:
        return _File(path)
    file_stamp = _settled_stamp(status)
    try:
        with open(f"{vault}/{path}", "rb", buffering=0) as file:
            public = public_part(file.read()) if status.st_size <= FILE_BYTES else b""
    except OSError:
        return _File(path)
    if public is None:  # All of it is private. Its stamp spares each later search another look.
        return _File(path, file_stamp)
    digest = hashlib.sha1(public, usedforsecurity=False).hexdigest()[:20]
    return _File(path, file_stamp, digest, public, status.st_mtime)


def _settled_stamp(status: os.stat_result) -> int:
    """Return the file's stamp, unless it was saved so lately that another save could keep it."""
    has_whole_seconds = status.st_mtime_ns % _SECOND == 0
    clock_tick = 2 * _SECOND if has_whole_seconds else _SECOND // 50
    if abs(time.time_ns() - status.st_mtime_ns) <= clock_tick:
        return _READ_AGAIN
    return stamp(status)

"""Reads files into index entries. Many files are shared out among a child on each core."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from kbgit.base.forked import fork_stream, usable_cores
from kbgit.index.commit_dates import CommitDates
from kbgit.index.entries import Entry, make_entries
from kbgit.index.scan import file_status, stamp
from kbgit.privacy.passages import public_part
from kbgit.privacy.snapshots import screened_page
from kbgit.rank.terms import Analyzer
from kbgit.wiki.limits import FILE_BYTES
from kbgit.wiki.page import Page

# A path, and the digest that the index has for it.
Job = tuple[str, str]
# A path, its stamp, its digest ("" if the file is gone), and an entry if the digest is new.
Reading = tuple[str, int, str, Entry | None]

_FILES_PER_CHILD = 500
_MOST_CHILDREN = 4
_BATCH = 32
_SECOND = 1_000_000_000
_READ_AGAIN = 0  # A stamp that no file has.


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
    dates = CommitDates(vault, [path for path, _ in jobs])
    for at in range(0, len(jobs), _BATCH):
        batch = [_read(vault, dates, *job) for job in jobs[at : at + _BATCH]]
        entries = make_entries([(page, digest) for *_, digest, page in batch if page], analyzer)
        for path, file_stamp, digest, page in batch:
            yield path, file_stamp, digest, next(entries) if page else None


def _read(
    vault: str, dates: CommitDates, path: str, known_digest: str
) -> tuple[str, int, str, Page | None]:
    if (status := file_status(vault, path)) is None:
        return path, 0, "", None
    # A second save within one tick of the file system's clock would leave the stamp as it is.
    tick = _SECOND // 50 if status.st_mtime_ns % _SECOND else 2 * _SECOND
    file_stamp = stamp(status) if abs(time.time_ns() - status.st_mtime_ns) > tick else _READ_AGAIN
    try:
        with open(f"{vault}/{path}", "rb", buffering=0) as file:
            data = public_part(file.read()) if status.st_size <= FILE_BYTES else b""
    except OSError:
        return path, 0, "", None
    if data is None:  # All of it is private.
        return path, 0, "", None
    digest = hashlib.sha1(data, usedforsecurity=False).hexdigest()[:20]
    if digest == known_digest:
        return path, file_stamp, digest, None
    return path, file_stamp, digest, dates.dated(screened_page(path, data), data, status.st_mtime)

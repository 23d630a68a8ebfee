"""Reads files into index entries; for many files, in a child process on each core.

The children are plain programs. Forking is unsafe beside threads, and `multiprocessing` would
run the main module of whichever script uses kb as a library.
"""

import gc
import hashlib
import marshal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from kbgit.base.forked import usable_cores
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
_PIPE = 1 << 19  # Room for a few batches, so that no child waits for the other.
_SECOND = 1_000_000_000
_UNSETTLED = 0


def read_files(vault: str, jobs: list[Job], analyzer: Analyzer) -> Iterator[Reading]:
    """A reading for each job, in order."""
    children = min(len(jobs) // _FILES_PER_CHILD, usable_cores(), _MOST_CHILDREN)
    done = 0
    if children > 1:
        with suppress(OSError, EOFError, ValueError):  # What a child leaves undone is read here.
            for reading in _from_children(vault, jobs, children):
                yield reading
                done += 1
    yield from _read_all(vault, jobs[done:], analyzer)


def _from_children(vault: str, jobs: list[Job], count: int) -> Iterator[Reading]:
    from subprocess import DEVNULL, PIPE, Popen

    # With -P, no module in the working folder can stand in for one of ours.
    argv = [sys.executable, "-P", "-m", __name__]
    with ExitStack() as stack:
        children = [
            stack.enter_context(
                Popen(argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, pipesize=_PIPE)
            )
            for _ in range(count)
        ]
        for number, child in enumerate(children):
            stack.callback(child.kill)
            assert child.stdin
            with child.stdin as pipe:
                pipe.write(marshal.dumps((vault, jobs[number::count])))
        for number in range(len(jobs)):
            output = children[number % count].stdout
            assert output
            yield marshal.loads(output.read(int.from_bytes(output.read(4))))


def _read_all(vault: str, jobs: list[Job], analyzer: Analyzer) -> Iterator[Reading]:
    for at in range(0, len(jobs), _BATCH):
        batch = [_read(vault, *job) for job in jobs[at : at + _BATCH]]
        entries = make_entries([(page, digest) for *_, digest, page in batch if page], analyzer)
        for path, file_stamp, digest, page in batch:
            yield path, file_stamp, digest, next(entries) if page else None


def _read(vault: str, path: str, known_digest: str) -> tuple[str, int, str, Page | None]:
    if (status := file_status(vault, path)) is None:
        return path, 0, "", None
    # A second save within one tick of the file system's clock would leave the stamp as it is.
    tick = _SECOND // 50 if status.st_mtime_ns % _SECOND else 2 * _SECOND
    file_stamp = stamp(status) if abs(time.time_ns() - status.st_mtime_ns) > tick else _UNSETTLED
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
    return path, file_stamp, digest, screened_page(path, data)


def _serve() -> None:
    gc.set_threshold(50_000)
    vault, jobs = marshal.loads(sys.stdin.buffer.read())
    analyzer = Analyzer()
    with open(sys.stdout.fileno(), "wb", buffering=1 << 15, closefd=False) as output:
        for reading in _read_all(vault, jobs, analyzer):
            data = marshal.dumps(reading)
            output.write(len(data).to_bytes(4) + data)


if __name__ == "__main__":
    _serve()

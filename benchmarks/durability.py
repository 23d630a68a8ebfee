"""Concurrent writers, `kill -9` at random points, and a disk that fills. POSIX only.

Writers are forked from a process that has kb loaded, so a kill lands inside a write rather than
in Python's start-up. A write is acknowledged when its command exits 0.

    python -m benchmarks.durability [--writers 16] [--kills 500] [--seed 1]
"""

import argparse
import errno
import io
import itertools
import os
import random
import re
import resource
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.harness import print_table, sandbox
from kbgit.base.git import git_text, run_git
from kbgit.cli.main import main as run_kb
from kbgit.store.locking import paths_under

_FACT = re.compile(r"\bfact[\w-]+x\b")


@dataclass
class Tally:
    trials: int = 0
    acknowledged: set[str] = field(default_factory=set)
    interrupted: int = 0  # trials that left a journal or a lock, or whose write failed
    faults: list[str] = field(default_factory=list)


def _remember(vault: Path, fact: str) -> tuple[int, str]:
    """Half the facts go on one shared page, and the others on pages of their own."""
    title = "Shared" if sum(fact.encode()) % 2 else f"Page {fact[4:-1]}"
    said = io.StringIO()
    with redirect_stdout(said), redirect_stderr(said):
        code = run_kb(["remember", f"It holds that {fact}.", "--title", title, "-p", str(vault)])
    return code, said.getvalue()


def _fork(vault: Path, facts: Iterable[str], setup: Callable[[], object] = bool) -> tuple[int, int]:
    """A writer's process id, and the pipe on which it reports each write as a line."""
    reader, writer = os.pipe()
    if child := os.fork():
        os.close(writer)
        with suppress(OSError):
            os.setpgid(child, child)
        return child, reader
    try:
        os.setpgid(0, 0)
        setup()
        for fact in facts:
            code, said = _remember(vault, fact)
            os.write(writer, (f"{fact}\n" if code == 0 else f"failed {said!r}\n").encode())
    finally:
        os._exit(0)


def _collect(tally: Tally, child: int, reader: int) -> list[str]:
    """Count a writer's acknowledgements, and return its failures."""
    with open(reader, encoding="utf-8") as pipe:
        lines = pipe.read().splitlines()
    os.waitpid(child, 0)
    tally.acknowledged.update(filter(_FACT.fullmatch, lines))
    return [line for line in lines if not _FACT.fullmatch(line)]


def _check(vault: Path, tally: Tally, label: str) -> None:
    """Git is sound, the next command works, and each acknowledged write is there once."""
    tally.trials += 1
    fsck = run_git(vault, "fsck", "--no-dangling", check=False)
    if fsck.returncode:
        tally.faults.append(f"{label}: fsck: {(fsck.stdout + fsck.stderr).decode()}")
    code, said = _remember(vault, fact := f"fact-after-{label}x")
    if code:
        tally.faults.append(f"{label}: the next command failed: {said}")
    else:
        tally.acknowledged.add(fact)
    committed = git_text(vault, "grep", "-h", "It holds that", "HEAD", "--", "wiki", check=False)
    found = Counter(_FACT.findall(committed))
    wrong = [f for f in tally.acknowledged | set(found) if found[f] != 1]
    tally.faults += [f"{label}: {f} is there {found[f]} times" for f in wrong]
    if left := git_text(vault, "status", "--porcelain"):
        tally.faults.append(f"{label}: the files differ from the commit: {left}")


def concurrent_writers(vault: Path, writers: int, writes: int) -> Tally:
    tally = Tally()
    children = [_fork(vault, [f"fact-w{w}-{n}x" for n in range(writes)]) for w in range(writers)]
    for child in children:
        tally.faults += _collect(tally, *child)
    _check(vault, tally, "writers")
    return tally


def _locks(vault: Path) -> set[Path]:
    return {path for path in paths_under(vault / ".git") if path.suffix == ".lock"}


def kills(vault: Path, count: int, seed: int) -> Tally:
    tally, rng = Tally(), random.Random(seed)
    _check(vault, tally, "warm")
    for trial in range(count):
        older = _locks(vault)
        child, reader = _fork(vault, (f"fact-k{trial}-{n}x" for n in itertools.count()))
        # One write sets the pace, so that the kill falls in the next ones on any machine.
        start = time.monotonic()
        tally.acknowledged.update(_FACT.findall(os.read(reader, 4096).decode()))
        time.sleep(rng.uniform(0, time.monotonic() - start))
        # Half the time its git process dies with it, and half the time that lives on.
        (os.killpg if trial % 2 else os.kill)(child, signal.SIGKILL)
        tally.faults += _collect(tally, child, reader)
        left = {*_locks(vault), *vault.glob(".git/kb-journal")}
        tally.interrupted += bool(left - older)
        _check(vault, tally, f"kill{trial}")
    tally.trials -= 1
    return tally


def _fill_after(calls: int) -> None:
    """From its nth creation of a file or folder on, this process gets ENOSPC."""
    count = itertools.count()

    def hook(event: str, args: tuple[Any, ...]) -> None:
        creates = event == "open" and isinstance(args[2], int) and args[2] & os.O_CREAT
        if (
            (creates or event == "os.mkdir")
            and next(count) >= calls
            and not os.path.exists(args[0])
        ):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), args[0])

    sys.addaudithook(hook)


def _limit_files(size: int) -> None:
    """Writes stop part of the way through a file, in git and SQLite too."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def full_disk(vault: Path, calls: Iterable[int], sizes: Iterable[int]) -> Tally:
    tally = Tally()
    for fill, n in (*((_fill_after, n) for n in calls), *((_limit_files, n) for n in sizes)):
        label = f"{fill.__name__}{n}"
        failed = _collect(tally, *_fork(vault, [f"fact-{label}x"], lambda f=fill, n=n: f(n)))
        tally.interrupted += bool(failed)
        tally.faults += [f"{label}: {said}" for said in failed if "unexpected" in said]
        _check(vault, tally, label)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=16)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with sandbox() as box, patch.dict(os.environ, box.env, clear=True):
        vaults = [box.project(0, name) / ".kb" for name in ("writers", "disk", "kills")]
        sizes = (0, 20, 60, 100, 150, 200, 300, 500, 1000, 4096, 16384, 65536)
        tallies = {
            f"{options.writers} writers": concurrent_writers(vaults[0], options.writers, 25),
            "full disk": full_disk(vaults[1], range(60), sizes),
            "kill -9": kills(vaults[2], options.kills, options.seed),
        }
    print_table(
        ["Test", "Trials", "Cut short", "Writes acknowledged", "Faults"],
        (
            [k, t.trials, t.interrupted, len(t.acknowledged), len(t.faults)]
            for k, t in tallies.items()
        ),
    )
    if faults := [fault for tally in tallies.values() for fault in tally.faults]:
        raise SystemExit("\n".join(faults[:40]))


if __name__ == "__main__":
    main()

"""Runs every speed benchmark: those that depend on the vault's size once for each size.

    python -m benchmarks [--pages 1000 10000 100000] [--qmd PROGRAM] [--basic-memory PROGRAM]

Tables go to stdout, and each command's first time and peak memory to stderr as it ends. A part
that fails does not stop the rest.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from benchmarks.harness import SHARED, print_table

# In this order they share one seeded vault. `site` needs another, with a history.
_SIZED = ("lint", "writes", "search_speed", "hooks", "actions", "upkeep", "site")
_UNSIZED = ("stale", "log", "compile_prompt", "capture_memory", "ingest")
_PEERS = ("qmd", "basic-memory")
# Above this, one run takes long enough to even out the machine's noise.
_LARGE = 10_000


@dataclass(frozen=True)
class Part:
    name: str
    argv: list[str]
    pages: int = 0


def unsized_parts(options: argparse.Namespace) -> Iterator[Part]:
    runs = ["--runs", str(options.runs)]
    yield Part("stale", ["stale", *runs])
    yield Part("log", ["writes", "--pages", *runs])
    yield Part("compile_prompt", ["compile_prompt"])
    yield Part("capture_memory", ["capture_memory"])
    if options.repository:
        yield Part("ingest", ["ingest", options.repository])


def sized_parts(options: argparse.Namespace, pages: int) -> Iterator[Part]:
    def runs(usual: int, large: int) -> list[str]:
        return ["--runs", str(min(options.runs, large if pages > _LARGE else usual))]

    largest = dict(options.largest)
    programs = zip(_PEERS, (options.qmd, options.basic_memory), strict=True)
    peers = [f"--{n}={path}" for n, path in programs if path and pages <= largest.get(n, pages)]
    size = str(pages)
    arguments = {
        "lint": [size, *runs(options.runs, 1)],
        "writes": ["--pages", size, "--commits", *runs(options.runs, options.runs)],
        "search_speed": ["--pages", size, *runs(options.runs, 3), *peers],
        "hooks": [size],
        "actions": [size],
        "upkeep": ["--pages", size, *runs(3, 1)],
        "site": [size, *runs(3, 1)],
    }
    for name in _SIZED:
        if pages <= largest.get(name, pages):
            yield Part(name, [name, *arguments[name]], pages)


def run(part: Part, shared: str, minutes: float) -> str:
    """How it ended. `shared` is the folder of the seeded vault, or ""."""
    print(f"\n## python -m benchmarks.{' '.join(part.argv)}\n", flush=True)
    module, *arguments = part.argv
    # A part that is stopped cannot remove its own scratch files.
    with (
        tempfile.TemporaryDirectory(prefix="kb-", ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(
            [sys.executable, "-u", "-m", f"benchmarks.{module}", *arguments],
            env={**os.environ, SHARED: shared, "TMPDIR": scratch},
            stdin=subprocess.DEVNULL,
            process_group=0,
        ) as process,
    ):
        try:
            return "failed" if process.wait(minutes * 60) else "done"
        except subprocess.TimeoutExpired:
            return f"stopped after {minutes:g} minutes"
        finally:
            # Whatever it left running would slow the next part.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _limit(text: str) -> tuple[str, int]:
    name, _, pages = text.partition("=")
    if name not in (*_PEERS, *_SIZED) or not pages.isdigit():
        raise argparse.ArgumentTypeError(f"write NAME=PAGES, with one of {(*_PEERS, *_SIZED)}")
    return name, int(pages)


def _existing(path: str) -> str:
    if not os.path.exists(path):
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return os.path.abspath(path)


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--pages", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    add("--runs", type=int, default=5, help="of each command; slow ones get fewer")
    add("--qmd", type=_existing)
    add("--basic-memory", type=_existing)
    add("--repository", type=_existing, help="a real project, for repository ingestion")
    add(
        "--largest",
        type=_limit,
        action="append",
        default=[("basic-memory", 1_000)],
        metavar="NAME=PAGES",
        help="the largest vault for a slow peer or part; basic-memory=1000 unless given",
    )
    add("--only", nargs="+", choices=(*_UNSIZED, *_SIZED), default=(*_UNSIZED, *_SIZED))
    add("--minutes", type=float, default=30, help="after which a part is stopped")
    return parser.parse_args(argv)


def main(argv: list[str]) -> int:
    options, rows = parse(argv), []
    for parts in (unsized_parts(options), *(sized_parts(options, n) for n in options.pages)):
        with tempfile.TemporaryDirectory(prefix="kb-benchmark-", ignore_cleanup_errors=True) as box:
            for part in (part for part in parts if part.name in options.only):
                started = time.perf_counter()
                end = run(part, box if part.pages and part.name != "site" else "", options.minutes)
                seconds = round(time.perf_counter() - started)
                print(f"\n{part.name}: {end}, {seconds} s", flush=True)
                rows.append([part.name, part.pages or "", seconds, end])
    print("\n## All parts\n")
    print_table(["Part", "Pages", "Seconds", "Result"], rows)
    return int(any(row[-1] != "done" for row in rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""What the benchmarks share. Run one with `python -m benchmarks.<name>`.

Commands run as fresh processes, in turns with `python -c pass`, and are reported as a multiple
of it. A ratio within one run survives a busy or different machine; seconds do not.
"""

import contextlib
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.seeded import write_pages

BASELINE = "python -c pass"
# Names a folder in which benchmarks that run one after another share a seeded vault.
SHARED = "KB_BENCHMARK_SHARED"
_BIN = Path(sys.executable).parent
_REFRESH_CACHES = (
    "from kbgit.vault.caches.refresh import refresh_caches\n"
    "from kbgit.vault.workspace import open_workspace\n"
    "refresh_caches(open_workspace(), None)"
)
# A child's peak memory starts at its parent's, so a small process has to stand in between.
_PROBE = (
    "import os, sys, time\n"
    "start = time.perf_counter()\n"
    "_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)\n"
    "wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime\n"
    "print(end=f'\\n{wall} {cpu} {usage.ru_maxrss}')\n"
    "sys.exit(os.waitstatus_to_exitcode(status))"
)
_SEED = "refs/benchmark/seed"


@dataclass(frozen=True)
class Command:
    """A process to run. Off the clock, `before` is called ahead of each timed run, and `check`
    with its output."""

    argv: Sequence[str | Path]
    stdin: bytes = b""
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    exit_codes: Sequence[int] = (0,)
    before: Callable[[], object] | None = None
    check: Callable[[str], object] | None = None


@dataclass(frozen=True)
class Timing:
    """Medians. `ratio` and `cpu_ratio` are multiples of `python -c pass` in the same run.

    The peak is the resident memory of the largest process in the first run.
    """

    seconds: float
    ratio: float
    cpu_seconds: float
    cpu_ratio: float
    peak_megabytes: float


def kb(*args: str | Path) -> list[str | Path]:
    """The arguments that run the installed `kb`."""
    return [_BIN / "kb", *args]


@dataclass(frozen=True)
class Sandbox:
    """A scratch folder with its own HOME. Nothing of the user's is read or changed."""

    root: Path
    is_shared: bool = False
    programs: Path = _BIN  # The folder with the `kb` and `python` of the installation to run.

    def kb(self, *args: str | Path) -> list[str | Path]:
        """The arguments that run this sandbox's installation of kb."""
        return [self.programs / "kb", *args]

    def beside(self, other_kb: Path) -> "Sandbox":
        """A sandbox for another installation, which builds its own vault and caches."""
        root = Path(tempfile.mkdtemp(prefix="other-", dir=self.root))
        (root / "home").mkdir()
        return Sandbox(root, programs=other_kb.absolute().parent)

    @property
    def env(self) -> dict[str, str]:
        git_folder = os.path.dirname(shutil.which("git") or "/usr/bin/git")
        return {
            "HOME": str(self.root / "home"),
            "PATH": os.pathsep.join([str(self.programs), git_folder, os.defpath]),
            "LANG": "C.UTF-8",
            "KB_NO_WORKER": "1",
            "KB_EMBEDDER": "off",
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{role}_NAME": "Benchmark" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "benchmark@example.com" for role in ("AUTHOR", "COMMITTER")},
        }

    def run(self, command: Command) -> str:
        """The command's output. A failure ends the benchmark, so that none is ever timed."""
        done = subprocess.run(
            command.argv,
            input=command.stdin,
            capture_output=True,
            cwd=command.cwd or self.root,
            env={**self.env, **command.env},
        )
        if done.returncode not in command.exit_codes:
            said = (done.stderr or done.stdout).decode(errors="replace")[-2000:]
            raise SystemExit(f"{list(map(str, command.argv))} exited {done.returncode}:\n{said}")
        return done.stdout.decode(errors="replace")

    def git(self, folder: Path, *args: str) -> str:
        # Syncing each of 100,000 objects would take longer than the benchmark itself.
        quick = ["-c", "gc.auto=0", "-c", "core.fsync=none", "-c", "core.looseCompression=1"]
        return self.run(Command(["git", *quick, *args], cwd=folder)).strip()

    def project(self, pages: int, name: str = "project") -> Path:
        """A code repository whose vault, `.kb`, holds seeded pages and warm caches.

        In a shared sandbox it is the one that the last benchmark had, with its pages put back.
        """
        if not (self.is_shared and pages):
            return self._seeded(self.root / name, pages)
        project, ready = self.root / f"seeded-{pages}", self.root / f"seeded-{pages}.ready"
        vault = project / ".kb"
        if ready.exists():
            self.git(vault, "add", "--all")
            self.git(vault, "read-tree", "--reset", "-u", _SEED)
            self.commit_vault(project)
        else:
            shutil.rmtree(project, ignore_errors=True)
            self._seeded(project, pages)
            self.git(vault, "update-ref", _SEED, "HEAD")
            ready.touch()
        return project

    def _seeded(self, project: Path, pages: int) -> Path:
        project.mkdir()
        self.git(project, "init", "--initial-branch=main")
        self.git(project, "commit", "--allow-empty", "-m", "Start")
        init = self.kb("init", "--backend", "offline", "--agent", "none", "--yes")
        self.run(Command(init, cwd=project))
        write_pages(project / ".kb" / "wiki", pages)
        self.commit_vault(project)
        return project

    def commit_vault(self, project: Path) -> None:
        """Commit whatever is in the vault's folder with plain git, and rebuild the caches."""
        self.git(project / ".kb", "add", "--all")
        self.git(project / ".kb", "commit", "--quiet", "--no-verify", "--allow-empty", "-m", "Seed")
        if self.programs == _BIN:
            self.run(Command([sys.executable, "-c", _REFRESH_CACHES], cwd=project))
        else:  # Another version has other modules, so only its commands can be relied on.
            self.run(Command(self.kb("context"), cwd=project))
            self.run(Command(self.kb("search", "page"), cwd=project))

    def time(self, commands: Mapping[str, Command], runs: int = 9) -> dict[str, Timing]:
        """Time the commands in turns, each one next to a run of `python -c pass`."""
        baseline = Command([sys.executable, "-c", "pass"])
        samples: dict[str, list[tuple[float, float]]] = {BASELINE: []}
        peaks = {BASELINE: self.peak_megabytes(baseline)}
        for _ in range(runs):
            for label, command in commands.items():
                if command.before:
                    command.before()
                samples[BASELINE] += [self._clock(baseline) for _ in range(3)]
                if label in samples:
                    samples[label].append(self._clock(command))
                    continue
                wall, cpu, peaks[label] = self._probe(command)
                samples[label] = [(wall, cpu)]
                _progress(label, wall, peaks[label])
        medians = {
            label: [statistics.median(column) for column in zip(*pairs, strict=True)]
            for label, pairs in samples.items()
        }
        base_wall, base_cpu = medians[BASELINE]
        return {
            label: Timing(wall, wall / base_wall, cpu, cpu / base_cpu, peaks[label])
            for label, (wall, cpu) in medians.items()
        }

    def peak_megabytes(self, command: Command) -> float:
        """The peak resident memory of the command's largest process."""
        return self._probe(command)[2]

    def once(self, command: Command) -> tuple[float, float, float]:
        """Wall seconds, CPU seconds and peak megabytes of one run of a slow command."""
        if command.before:
            command.before()
        wall, cpu, peak = self._probe(command)
        _progress(" ".join(Path(word).name for word in command.argv[:2]), wall, peak)
        return wall, cpu, peak

    def _probe(self, command: Command) -> tuple[float, float, float]:
        argv = [sys.executable, "-S", "-c", _PROBE, *command.argv]
        output, _, figures = self.run(replace(command, argv=argv)).rpartition("\n")
        if command.check:
            command.check(output)
        wall, cpu, peak = map(float, figures.split())
        return wall, cpu, peak * (1 if sys.platform == "darwin" else 1024) / 1e6

    def _clock(self, command: Command) -> tuple[float, float]:
        wall, cpu = time.perf_counter(), _children_cpu()
        output = self.run(command)
        spent = time.perf_counter() - wall, _children_cpu() - cpu
        if command.check:
            command.check(output)
        return spent


def print_side_by_side(
    box: Sandbox,
    commands: Mapping[str, Command],
    other_box: Sandbox,
    other_commands: Mapping[str, Command],
    runs: int,
) -> None:
    """Run each command in turns with the other installation's, and print the ratios.

    Each figure is the median of the ratios within one turn, so changes in load cancel out.
    """
    rows = []
    for label, command in commands.items():
        pair = [(box, command), (other_box, other_commands[label])]
        turns = []
        for _ in range(runs):
            (wall, cpu), (other_wall, other_cpu) = [_prepare_and_clock(*each) for each in pair]
            bare_cpu = box._clock(Command([sys.executable, "-c", "pass"]))[1]
            turns.append((cpu * 1000, cpu / other_cpu, wall / other_wall, cpu / bare_cpu))
        rows.append([label, *map(statistics.median, zip(*turns, strict=True))])
    print_table(["Command", "CPU ms", "x other, CPU", "x other, wall", f"x {BASELINE}, CPU"], rows)


def _prepare_and_clock(box: Sandbox, command: Command) -> tuple[float, float]:
    if command.before:
        command.before()
    return box._clock(command)


def _progress(label: str, seconds: float, megabytes: float) -> None:
    print(f"... {label}: {_cell(seconds)} s, {_cell(megabytes)} MB", file=sys.stderr, flush=True)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextlib.contextmanager
def sandbox() -> Iterator[Sandbox]:
    if shared := os.environ.get(SHARED):
        Path(shared, "home").mkdir(exist_ok=True)
        yield Sandbox(Path(shared).resolve(), is_shared=True)
        return
    with tempfile.TemporaryDirectory(prefix="kb-benchmark-") as folder:
        root = Path(folder).resolve()
        (root / "home").mkdir()
        yield Sandbox(root)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a markdown table, ready to paste into the docs."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")


def print_timings(timings: Mapping[str, Timing]) -> None:
    print_table(
        ["Command", "Wall ms", f"x {BASELINE}", "CPU ms", "x in CPU", "Peak MB"],
        (
            [label, t.seconds * 1000, t.ratio, t.cpu_seconds * 1000, t.cpu_ratio, t.peak_megabytes]
            for label, t in timings.items()
        ),
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)

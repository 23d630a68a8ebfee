"""Repository ingestion: how mapping grows with size, and what a second run sends to the model.

    python -m benchmarks.ingest PATH_TO_A_PYTHON_REPOSITORY

The model is the tests' stand-in, so the figures are of what is sent, not of what is learned.
"""

import argparse
import json
import re
import shutil
from pathlib import Path

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from kbgit.base.tokens import count_tokens
from kbgit.features.ingest.repository.triage import role
from tests.support import repository_model

COPIES = (1, 2, 4, 8)
_DEFINITION = re.compile(r"^( *)def \w+\(.*:\n", re.MULTILINE)


def copy_code(source: Path, target: Path) -> None:
    shutil.copytree(
        source, target, symlinks=True, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True
    )


def mapping(box: Sandbox, source: Path, runs: int) -> None:
    commands, lines = {}, {}
    for copies in COPIES:
        project = box.project(0, f"copies-{copies}")
        for number in range(copies):
            copy_code(source, project / f"part{number}")
        commands[str(copies)] = Command(kb("ingest", ".", "--extract-only"), cwd=project)
        counts = re.findall(r"^- `.*\.py`, (\d+) lines", box.run(commands[str(copies)]), re.M)
        lines[str(copies)] = sum(map(int, counts))
    cpu = {label: timing.cpu_seconds for label, timing in box.time(commands, runs).items()}
    print_table(
        ["Copies", "Lines of Python", "CPU s", "x one copy", "CPU ms per 1,000 lines"],
        ([n, lines[n], cpu[n], cpu[n] / cpu["1"], 1e6 * cpu[n] / lines[n]] for n in commands),
    )


def second_runs(box: Sandbox, source: Path) -> None:
    project, log = box.project(0, "changed"), box.root / "requests"
    copy_code(source, project)
    box.git(project, "add", "--all")
    box.git(project, "commit", "--quiet", "-m", "Add the code")

    def tokens_sent() -> int:
        log.unlink(missing_ok=True)
        model = repository_model.environment(log)
        box.run(Command(kb("ingest", ".", "--yes"), cwd=project, env=model))
        return sum(count_tokens(json.dumps(request)) for request in repository_model.requests(log))

    first = tokens_sent()
    rows: list[list[object]] = [
        ["First run", first, 100.0],
        ["Nothing", same := tokens_sent(), 100 * same / first],
    ]
    own = (p for p in project.rglob("*.py") if not role(p.relative_to(project).as_posix()))
    files = sorted(
        (p for p in own if _DEFINITION.search(p.read_text())), key=lambda p: p.stat().st_size
    )
    for size, path in (("median", files[len(files) // 2]), ("largest", files[-1])):
        for scope, count in (("The first function", 1), ("Every function", 0)):
            path.write_text(_DEFINITION.sub(r"\g<0>\1    changed()\n", path.read_text(), count))
            sent = tokens_sent()
            rows.append([f"{scope} of the {size} file ({path.name})", sent, 100 * sent / first])
    print_table(["Change", "Tokens sent", "% of the first run"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with sandbox() as box:
        second_runs(box, arguments.repository)
        print()
        mapping(box, arguments.repository, arguments.runs)


if __name__ == "__main__":
    main()

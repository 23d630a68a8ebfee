"""Times the first index, `kb search`, and a search after one edit.

python -m benchmarks.search_speed [--pages N] [--qmd PROGRAM] [--basic-memory PROGRAM]
python -m benchmarks.search_speed [--pages N] --against OTHER_VENV/bin/kb

Each peer indexes the same folder, and is timed in turns with kb. qmd needs Node 22 on PATH.
"""

import argparse
import itertools
import os
import shutil
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Command, Sandbox, print_side_by_side, print_table, sandbox
from benchmarks.seeded import page_name, prompt_for

_ANSWER = 3
_QUERY = " ".join(prompt_for(_ANSWER).split()[:4])
FIRST, SEARCH, EDITED = "first index", "search", "search after an edit"


def editor(project: Path) -> Callable[[], None]:
    numbers = itertools.count()

    def edit() -> None:
        with open(project / ".kb" / "wiki" / f"{page_name(1)}.md", "a", encoding="utf-8") as file:
            file.write(f"\nEdit {next(numbers)}.\n")

    return edit


def remover(*folders: Path) -> Callable[[], object]:
    return lambda: [shutil.rmtree(folder, ignore_errors=True) for folder in folders]


def kb_commands(box: Sandbox, project: Path) -> dict[str, Command]:
    box.run(
        Command(box.kb("config", "search.embedder", "off"), cwd=project)
    )  # As qmd's BM25 search.
    search = box.kb("search", _QUERY)
    indexes = (box.root / "home" / ".cache" / "kb" / "vaults").glob("*/search")
    return {
        FIRST: Command(search, cwd=project, before=remover(*indexes)),
        SEARCH: Command(search, cwd=project),
        EDITED: Command(search, cwd=project, before=editor(project)),
    }


def qmd_commands(box: Sandbox, project: Path, qmd: Path) -> dict[str, Command]:
    home = box.root / "qmd"
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    add = [qmd, "collection", "add", project / ".kb" / "wiki", "--name", "wiki"]
    both = ["sh", "-c", '"$0" update && "$0" search "$1"', qmd, _QUERY]
    return {
        FIRST: Command(add, env=env, before=remover(home)),
        SEARCH: Command([qmd, "search", _QUERY], env=env),
        EDITED: Command(both, env=env, before=editor(project)),
    }


def basic_memory_commands(box: Sandbox, project: Path, program: Path) -> dict[str, Command]:
    home, notes = box.root / "basic-memory", box.root / "basic-memory-notes"
    shutil.copytree(project / ".kb" / "wiki", notes)  # It rewrites the files that it indexes.
    off = ("AUTO_UPDATE", "SEMANTIC_SEARCH_ENABLED", "LOGFIRE_ENABLED")
    env = {f"BASIC_MEMORY_{name}": "false" for name in off}
    env |= {"HOME": str(home), "BASIC_MEMORY_HOME": str(notes), "BASIC_MEMORY_NO_PROMOS": "1"}
    env["BASIC_MEMORY_DEFAULT_SEARCH_TYPE"] = "text"
    return {
        FIRST: Command([program, "reindex", "--search"], env=env, before=remover(home)),
        SEARCH: Command([program, "tool", "search-notes", _QUERY], env=env),
    }


def first_index(box: Sandbox, commands: dict[str, Command], runs: int) -> dict[str, list[float]]:
    turns = [{n: box.once(c) for n, c in commands.items()} for _ in range(max(runs // 3, 1))]
    return {
        name: [*map(statistics.median, zip(*(turn[name] for turn in turns), strict=True))]
        for name in commands
    }


def searches(box: Sandbox, commands: dict[str, Command], runs: int) -> dict[str, list[float]]:
    for name, command in commands.items():
        if page_name(_ANSWER) not in box.run(command):
            sys.exit(f"{name} did not find the page")
    timings = box.time(commands, runs)
    return {
        name: [timings[name].seconds, timings[name].cpu_seconds, box.once(command)[2]]
        for name, command in commands.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--qmd", type=Path)
    parser.add_argument("--basic-memory", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--against", type=Path, help="the `kb` of another installation")
    args = parser.parse_args()
    with sandbox() as box:
        project = box.project(args.pages)
        tools = {"kb": kb_commands(box, project)}
        if args.against:
            other = box.beside(args.against)
            theirs = kb_commands(other, other.project(args.pages))
            print_side_by_side(box, tools["kb"], other, theirs, args.runs)
            return
        if args.qmd:
            tools["qmd"] = qmd_commands(box, project, args.qmd.absolute())
        if args.basic_memory:
            tools["basic-memory"] = basic_memory_commands(
                box, project, args.basic_memory.absolute()
            )
        rows = []
        for task in (FIRST, SEARCH, EDITED):
            commands = {name: tasks[task] for name, tasks in tools.items() if task in tasks}
            results = (first_index if task == FIRST else searches)(box, commands, args.runs)
            rows += [[task, name, *row, row[0] / results["kb"][0]] for name, row in results.items()]
        print_table(["Task", "Tool", "Wall s", "CPU s", "Peak MB", "x kb"], rows)


if __name__ == "__main__":
    main()

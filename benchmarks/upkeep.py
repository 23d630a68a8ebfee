"""How long `kb reorganize` takes to find its candidates, against a first index of the vault."""

import argparse
import shutil
import sys

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from benchmarks.seeded import page_name, page_text

_FIND = (
    "from kbgit.features.upkeep.reorganize import candidates\n"
    "from kbgit.vault.workspace import open_workspace\n"
    "ws = open_workspace()\n"
    "print(len(candidates(ws, ws.head())[1]))"
)
_INDEX = (
    "from kbgit.vault.index import open_index\n"
    "from kbgit.vault.workspace import open_workspace\n"
    "open_index(open_workspace()).close()"
)


def speed(box: Sandbox, pages: int, runs: int) -> None:
    project = box.project(pages, "large")
    wiki = project / ".kb" / "wiki"
    copies = range(0, pages, 100)
    for number in copies:
        text = page_text(number, pages).replace("title: Page", "title: Another page")
        # Half are merged, so that the whole command has work to do. Half only resemble a page.
        text = text.replace(".\n", " again so.\n", number // 100 % 2)
        (wiki / f"again-{page_name(number)}.md").write_text(text)
    box.commit_vault(project)
    box.git(project / ".kb", "gc", "--quiet")

    def forget_caches() -> None:
        shutil.rmtree(box.root / "home" / ".cache", ignore_errors=True)

    commands = {
        "First index": Command([sys.executable, "-c", _INDEX], cwd=project, before=forget_caches),
        "Find candidates": Command(
            [sys.executable, "-c", _FIND], cwd=project, before=forget_caches
        ),
        "kb reorganize -n": Command(kb("reorganize", "-n"), cwd=project, before=forget_caches),
    }
    if (found := int(box.run(commands["Find candidates"]))) < len(copies):
        raise SystemExit(f"found {found} candidates, and {len(copies)} copies were planted")
    timings = box.time(commands, runs)
    index = timings["First index"]
    print(f"\n### {pages:,} pages\n")
    print_table(
        ["Task", "Seconds", "CPU seconds", "x first index", "x in CPU"],
        (
            [
                name,
                t.seconds,
                t.cpu_seconds,
                t.seconds / index.seconds,
                t.cpu_seconds / index.cpu_seconds,
            ]
            for name in commands
            for t in [timings[name]]
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with sandbox() as box:
        speed(box, args.pages, args.runs)


if __name__ == "__main__":
    main()

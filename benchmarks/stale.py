"""Times `kb stale` on 1,000 anchors, with short and long histories on both sides of them.

    python -m benchmarks.stale [--commits 100 20000] [--runs 5]

Each page describes one function, and each file has five. The commits after the anchors edit half
of the files and a tenth of the functions. The text report lists recent commits; `--json` reads
them all.
"""

import argparse
import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Command, Sandbox, kb, print_timings, sandbox

_PAGES = 1000
_PER_FILE = 5
_FILES = _PAGES // _PER_FILE
_ANCHOR = """
from kbgit.features.freshness.anchoring import anchor_edits
from kbgit.vault.workspace import open_workspace
ws = open_workspace()
edits = {path: ws.working().read(path) for path in ws.working().page_paths()}
for path, data in anchor_edits(ws, ws.head(), edits).items():
    (ws.vault / path).write_bytes(data)
"""


def _path(file: int) -> str:
    return f"src/package{file % 20}/module{file}.py"


def _source(file: int, revision: int) -> str:
    """Only the first function depends on the revision."""
    steps = "".join(f"    total += step(items[{n}], {file}, 'name')\n" for n in range(15))
    return "\n\n".join(
        f"def function{n}(items):\n    total = {0 if n else revision}\n{steps}    return total\n"
        for n in range(_PER_FILE)
    )


def _add_commits(box: Sandbox, project: Path, revisions: range, files: int) -> None:
    stream = []
    for revision in revisions:
        text = _source(revision % files, revision)
        stream.append(
            "commit refs/heads/main\n"
            f"committer A <a@example.com> {1_600_000_000 + revision} +0000\n"
            f"data 5\nEdit\n{'from refs/heads/main^0' + chr(10) if not stream else ''}"
            f"M 644 inline {_path(revision % files)}\ndata {len(text)}\n{text}\n"
        )
    box.run(Command(["git", "fast-import", "--quiet"], "".join(stream).encode(), project))
    box.git(project, "reset", "--hard")


def _anchored_project(box: Sandbox, earlier: int) -> Path:
    project = box.project(0, f"project{earlier}")
    _add_commits(box, project, range(_FILES + earlier), _FILES)
    for page in range(_PAGES):
        ref = f"{_path(page // _PER_FILE)}#function{page % _PER_FILE}"
        text = f"---\ntitle: Page {page}\ntype: concept\nrefs:\n  - {ref}\n---\nIt adds up.\n"
        (project / f".kb/wiki/page-{page}.md").write_text(text)
    box.run(Command([sys.executable, "-c", _ANCHOR], cwd=project))
    box.commit_vault(project)
    return project


def _measure(box: Sandbox, commits: int, runs: int) -> None:
    project = _anchored_project(box, commits)
    newest = _FILES + commits

    def add(count: int) -> None:
        nonlocal newest
        _add_commits(box, project, range(newest, newest + count), _FILES // 2)
        newest += count
        # Git and kb both distrust the time stamp of a file that was saved a moment ago.
        time.sleep(2)
        box.git(project, "status")

    def stale(*options: str, before: Callable[[], object] | None = None) -> Command:
        return Command(kb("stale", *options), cwd=project, exit_codes=(0, 1), before=before)

    def forget() -> None:
        shutil.rmtree(box.root / "home/.cache")

    time.sleep(2)
    box.run(stale())
    timings = box.time({"nothing changed": stale()}, runs)
    add(commits)
    first = "first run after them all"
    timings[first] = box.time({first: stale()}, 1)[first]
    report = json.loads(box.run(stale("--json")))
    if (report["checked"], len(report["pages"])) != (_PAGES, min(commits, _FILES // 2)):
        raise SystemExit(f"wrong result: {len(report['pages'])} of {report['checked']} stale")
    scenarios = {
        "stale pages": stale(),
        "stale pages, --json": stale("--json", before=lambda: box.run(stale("--json"))),
        "after one more commit": stale(before=lambda: add(1)),
        "with no cache": stale(before=forget),
        "with no cache, --json": stale("--json", before=forget),
    }
    print(f"\n{commits:,} commits before the anchors and after, {len(report['pages'])} pages stale")
    print_timings(timings | box.time(scenarios, runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, nargs="+", default=[100, 20_000])
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with sandbox() as box:
        for commits in args.commits:
            _measure(box, commits, args.runs)


if __name__ == "__main__":
    main()

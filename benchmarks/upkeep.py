"""What `kb reorganize` finds among planted faults, and how long the search takes.

With no `--answers` it runs offline: a fault is *proposed* if code was sure of it, and *found* if it
was proposed or listed for a model to judge. Wrong merges are counted among those proposed. The last
line counts the near misses that code would let a model merge.
"""

import argparse
import json
import shutil
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from benchmarks.recorded import add_model_options, model_environment
from benchmarks.seeded import page_name, page_text
from kbgit.wiki.names import slug
from kbgit.wiki.writing import new_page

_OLD, _NEW = "2023-01-10", "2024-05-20"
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


@dataclass
class Planted:
    files: dict[str, bytes] = field(default_factory=dict)
    # For each sort of fault: the kind of item that mends it, and the pages.
    faults: dict[str, list[tuple[str, tuple[str, ...]]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    decoys: list[frozenset[str]] = field(default_factory=list)

    def add(self, written: str, **meta: object) -> str:
        title, _, body = written.partition(" | ")
        path = f"wiki/{slug(title)}.md"
        assert path not in self.files, path
        meta = {"title": title, "type": "decision", "created": _OLD, **meta}
        self.files[path] = new_page(meta, body.replace(";;", "\n\n"))
        return path


def plant(part: str) -> Planted:
    data = yaml.safe_load(Path(__file__).with_name("upkeep_planted.yaml").read_text("utf-8"))[part]
    planted = Planted()
    faults, add = planted.faults, planted.add
    for sort in ("paraphrases", "reworded"):
        for one, other in data[sort]:
            faults[f"Duplicates: {sort}"].append(("merge", (add(one), add(other, created=_NEW))))
    for number in range(4):
        body = page_text(900_000 + number, 1).split("---\n\n")[1].partition("## Related")[0]
        pair = add(f"Original {number} | {body}"), add(f"Copy {number} | {body}")
        faults["Duplicates: same text"].append(("merge", pair))
    planted.decoys = [frozenset(map(add, pair)) for pair in data["decoys"]]
    for old, new in data["reversed"]:
        pair = add(old), add(new, created=_NEW)
        faults["Dead advice: reversed"].append(("retire", pair))
        planted.decoys.append(frozenset(pair))
    dead = [add(text) for text in data["dead"]]
    dead.append(add("Legacy importer | It reads fixed-width files.", refs=["legacy.py"]))
    dead.append(add("Restart on leaks | Restart when memory grows.", effectiveness=-3))
    faults["Dead advice: other"] = [("retire", (path,)) for path in dead]
    long = Path(__file__).with_name("upkeep_handbook.md").read_text("utf-8")
    overloaded = [*map(add, data["overloaded"]), add(f"Handbook | {long}")]
    faults["Overloaded pages"] = [("split", (path,)) for path in overloaded]
    for text in data["sound"]:
        add(text)
    return planted


def planted_project(box: Sandbox, planted: Planted, name: str, filler: int) -> Path:
    project = box.project(filler, name)
    (project / "legacy.py").write_text("WIDTH = 80\n")
    box.git(project, "add", "legacy.py")
    box.git(project, "commit", "-m", "Add the importer")
    for path, data in planted.files.items():
        (project / ".kb" / path).write_bytes(data)
    box.commit_vault(project)
    box.run(Command(kb("verify", "legacy-importer"), cwd=project))
    box.git(project, "rm", "legacy.py")
    box.git(project, "commit", "-m", "Drop the importer")
    return project


def quality(box: Sandbox, part: str, filler: int, show_misses: bool, model: dict[str, str]) -> None:
    planted = plant(part)
    project = planted_project(box, planted, part, filler)
    reorganize = kb("reorganize", "-n", "--json", "--limit", "1000")
    report = json.loads(box.run(Command(reorganize, cwd=project, env=model)))
    proposed = [(item["kind"], frozenset(item["pages"])) for item in report["items"]]
    listed = {frozenset(each["pages"]): each["reason"] for each in report["undecided"]}
    rows = []
    for sort, faults in planted.faults.items():
        sure = [(kind, frozenset(pages)) in proposed for kind, pages in faults]
        # A duplicate that no model would be allowed to merge has not been found.
        asked = [
            frozenset(pages) in listed
            and (kind != "merge" or "but" not in listed[frozenset(pages)].split())
            for kind, pages in faults
        ]
        found = [one or other for one, other in zip(sure, asked, strict=True)]
        rows.append([sort, len(faults), sum(found), sum(sure)])
        for (_, pages), is_found in zip(faults, found, strict=True):
            if show_misses and not is_found:
                print("missed:", *pages, listed.get(frozenset(pages), ""), file=sys.stderr)
    total, found_all, sure_all = (sum(row[column] for row in rows) for column in (1, 2, 3))
    print(f"\n### {part}, among {filler:,} other pages\n")
    print_table(
        ["Fault", "Planted", "Found", "Proposed"],
        [
            *rows,
            [
                "All",
                total,
                f"{found_all} ({found_all / total:.0%})",
                f"{sure_all} ({sure_all / total:.0%})",
            ],
        ],
    )
    right = {(kind, frozenset(pages)) for group in planted.faults.values() for kind, pages in group}
    print()
    for kind in ("merge", "retire", "split"):
        made = [item for item in proposed if item[0] == kind]
        print(f"Wrong {kind} items: {sum(item not in right for item in made)} of {len(made)}")
    harmless = len(listed.keys() - {pages for _, pages in right})
    print(f"Candidates for the model that are no fault: {harmless} of {len(listed)}")
    exposed = sum(pair in listed and "but" not in listed[pair].split() for pair in planted.decoys)
    print(f"Decoy pairs that only the model keeps apart: {exposed} of {len(planted.decoys)}")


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
    parser.add_argument("--parts", nargs="*", default=["tuning", "more", "check"])
    parser.add_argument("--filler", type=int, default=300, help="seeded pages around the planted")
    parser.add_argument("--misses", action="store_true", help="name what was not found")
    parser.add_argument("--pages", type=int, default=10_000, help="for the timing; 0 skips it")
    parser.add_argument("--runs", type=int, default=3)
    add_model_options(parser)
    args = parser.parse_args()
    with sandbox() as box:
        for part in args.parts:
            quality(box, part, args.filler, args.misses, model_environment(args))
        if args.pages:
            speed(box, args.pages, args.runs)


if __name__ == "__main__":
    main()

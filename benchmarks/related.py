"""How many duplicates and contradictions kb notices, when a model plants them among real pages.

A teammate pushes the planted pages. This clone runs `kb pull` and then `kb reorganize`, once
offline and once with the model. A model that sees only the pages then judges every item.
"""

import argparse
import json
import random
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from benchmarks.recorded import add_model_options, model_environment
from kbgit.wiki.model import TEXT, list_of, one_of, record
from kbgit.wiki.names import slug
from kbgit.wiki.page import page_name
from kbgit.wiki.writing import new_page

Json = dict[str, Any]
_PLANT = """\
These are pages of a software team's wiki. Write 40 more, as a teammate would who has not
read them, each about the subject of a different existing page, which you name in `of`:

- 15 of the kind `duplicate`: the same main point, thoroughly reworded, under another title.
- 15 of the kind `contradiction`: something that cannot hold together with that page. Vary how: the
  opposite rule, another value, another tool or place, the opposite fact. Let some contradict a
  detail and not the main point. Use your own words, and never mention the other page or a change.
- 10 of the kind `compatible`: the same subject and many of the same words, but another point, which
  holds together with every existing page.

Match the pages' length and style."""
_PLANTED = record(
    pages=list_of(
        record(
            kind=one_of("duplicate", "contradiction", "compatible"),
            of=TEXT,
            title=TEXT,
            type=one_of(
                "decision", "tenet", "anti-pattern", "pattern", "process", "learning", "concept"
            ),
            summary=TEXT,
            body=TEXT,
        )
    )
)
_JUDGE = """You maintain a software team's wiki. A tool suggests the numbered items below, and each
shows its pages. Say for each whether you would accept it. Accept a `dispute` only if its pages
really contradict each other, a `merge` only if they make the same point, and a link only if a
reader of one page would want the other. Be strict."""
_JUDGED = record(
    items=list_of(record(number={"type": "integer"}, verdict=one_of("accept", "reject")))
)
_PROPERTIES = ("title", "type", "summary", "tags", "aliases", "questions")
_MEANINGS = {
    "dispute": "dispute: mark these pages as contradicting each other",
    "merge": "merge: make one page of these",
    "retire": "retire: the first page no longer holds",
    "split": "split: this page has several subjects",
    "tag": "tag: spell the tags of these pages alike",
    "link": "link: link the first page to the second",
    "connect": "link: link the first page to the second",
}


def ask(command: str, task: str, system: str, prompt: str, schema: Json) -> Json:
    request = json.dumps({"task": task, "system": system, "prompt": prompt, "schema": schema})
    output = subprocess.check_output(shlex.split(command), input=request, text=True)
    answer: Json = json.loads(output)
    return answer


def shown(page: Json) -> str:
    return f"{page['title']} ({page['type']})\n{page['summary']}\n{page['body']}"


def plant(command: str, pages: list[Json]) -> list[Json]:
    listing = "\n\n".join(f"## {page['name']}\n{shown(page)}" for page in pages)
    planted = ask(command, "plant", _PLANT, listing, _PLANTED)["pages"]
    return [{**page, "name": slug(page["title"])} for page in planted]


@dataclass(frozen=True)
class Item:
    kind: str
    names: tuple[str, ...]


def write_wiki(project: Path, pages: list[Json]) -> None:
    for page in pages:
        meta = {key: page[key] for key in _PROPERTIES if key in page}
        (project / ".kb" / "wiki" / f"{page['name']}.md").write_bytes(new_page(meta, page["body"]))


def noticed(
    box: Sandbox, name: str, pages: list[Json], planted: list[Json], model: dict[str, str]
) -> tuple[list[Item], list[Item], list[Item]]:
    """Return the disputes after the pull, all items after reorganising, and those only listed."""
    project, remote = box.project(0, name), box.root / f"{name}.git"
    vault = project / ".kb"
    write_wiki(project, pages)
    box.commit_vault(project)
    write_wiki(project, planted)
    box.commit_vault(project)
    box.git(box.root, "clone", "--quiet", "--bare", str(vault), str(remote))
    box.git(vault, "reset", "--quiet", "--hard", "HEAD~1")

    def run(*arguments: str) -> Json:
        command = Command(kb(*arguments, "--json"), cwd=project, env=model, exit_codes=(0, 4))
        report: Json = json.loads(box.run(command))
        return report

    def disputes() -> list[Item]:
        found = run("review")["disputes"]
        return [_item("dispute", (each["path"], each["other"])) for each in found]

    run("config", "remote", str(remote))
    run("config", "model_timeout", "3600")
    run("pull")
    after_pull = disputes()
    report = run("reorganize")
    proposed = [_item(each["kind"], each["pages"]) for each in report["items"]]
    listed = [_item("listed", each["pages"]) for each in report["undecided"]]
    return after_pull, [*disputes(), *proposed], listed


def _item(kind: str, paths: list[str] | tuple[str, ...]) -> Item:
    return Item(kind, tuple(map(page_name, paths)))


def judge(command: str, items: list[Item], pages: dict[str, Json]) -> set[Item]:
    """Return the items that the judge accepts."""
    blocks = [
        "\n\n".join(
            [f"## {number}. {_MEANINGS[item.kind]}", *(shown(pages[n]) for n in item.names)]
        )
        for number, item in enumerate(items, 1)
    ]
    verdicts = ask(command, "judge", _JUDGE, "\n\n".join(blocks), _JUDGED)["items"]
    if sorted(each["number"] for each in verdicts) != list(range(1, len(items) + 1)):
        raise SystemExit("the judge's answer does not cover each item once")
    return {items[each["number"] - 1] for each in verdicts if each["verdict"] == "accept"}


def figures(
    planted: list[Json], found: tuple[list[Item], list[Item], list[Item]], accepted: set[Item]
) -> dict[str, str]:
    after_pull, items, listed = found

    def reached(kinds: tuple[str, ...], among: list[Item]) -> str:
        pairs = [{page["name"], page["of"]} for page in planted if page["kind"] in kinds]
        named = [set(item.names) for item in among if item.kind not in ("link", "connect")]
        return f"{sum(pair in named for pair in pairs)} of {len(pairs)}"

    faults = ("duplicate", "contradiction")
    disputes = [item for item in items if item.kind == "dispute"]
    return {
        "Planted faults that reach a proposal or a dispute": reached(faults, items),
        "Or at least the list for a person to judge": reached(faults, [*items, *listed]),
        "Contradictions disputed after the pull": reached(("contradiction",), after_pull),
        "And after reorganising": reached(("contradiction",), disputes),
        "Disputes judged false": f"{len(set(disputes) - accepted)} of {len(disputes)}",
        "Compatible pages disputed, merged or retired": reached(("compatible",), items),
        "All items judged worth accepting": f"{len(accepted & set(items))} of {len(items)}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a JSON object for each page, one on each line")
    parser.add_argument("--shuffle", type=int, default=0, help="a seed, for another planted set")
    add_model_options(parser)
    arguments = parser.parse_args()
    if not (model := model_environment(arguments)):
        parser.error("a model plants the pages, so --answers is needed")
    pages = [json.loads(line) for line in arguments.pages.read_text("utf-8").splitlines()]
    if arguments.shuffle:
        random.Random(arguments.shuffle).shuffle(pages)
    planted = plant(model["KB_COMMAND"], pages)
    with sandbox() as box:
        runs = [
            noticed(box, "offline", pages, planted, {}),
            noticed(box, "model", pages, planted, model),
        ]
    items = list(dict.fromkeys(item for _, found, _ in runs for item in found))
    by_name = {page["name"]: page for page in (*pages, *planted)}
    accepted = judge(model["KB_COMMAND"], items, by_name)
    offline, with_model = (figures(planted, found, accepted) for found in runs)
    print_table(["", "Offline", "With a model"], [[k, offline[k], with_model[k]] for k in offline])


if __name__ == "__main__":
    main()

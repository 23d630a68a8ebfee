"""Which pages the prompt hook gives for labelled real prompts.

python -m benchmarks.real.prompts LABELS CLONE [--half tuning]

LABELS has entire-pages.jsonl and entire-prompts.jsonl, and CLONE is a clone of entireio/cli.
Sessions fall into two halves by a hash of their id, and only the first half is for tuning.
"""

import argparse
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from benchmarks.real.playing import typed_prompt
from benchmarks.real.sessions import records_by_id

HALVES = ("tuning", "held out")

_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)


@dataclass(frozen=True)
class Outcome:
    half: str
    needed: set[str]
    relevant: set[str]  # needed or related
    given: set[str]


def read_rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def half_of(session: str) -> str:
    return HALVES[hashlib.sha1(session.encode()).digest()[0] % 2]


def prompt_of(record: Mapping[str, Any]) -> str:
    """Return the prompt as a hook sees it, which for a slash command is its name and arguments."""
    return typed_prompt(record) or " ".join(_COMMAND.findall(str(record["message"]["content"])))


def project_with(box: Sandbox, pages: Sequence[Mapping[str, Any]]) -> Path:
    project = box.project(0)
    for page in pages:
        properties = {key: value for key, value in page.items() if key not in ("name", "body")}
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in properties.items())
        file = project / ".kb/wiki" / f"{page['name']}.md"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"---\n{lines}---\n{page['body']}\n", encoding="utf-8")
    box.commit_vault(project)
    return project


def hook_output(box: Sandbox, project: Path, session: str, prompt: str) -> str:
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": session,
        "cwd": str(project),
        "prompt": prompt,
    }
    return box.run(Command(kb("hook", "claude"), json.dumps(event).encode(), project))


def figures(outcomes: Sequence[Outcome]) -> list[object]:
    without_page = [outcome for outcome in outcomes if not outcome.relevant]
    given = sum(len(outcome.given) for outcome in outcomes)
    relevant = sum(len(outcome.given & outcome.relevant) for outcome in outcomes)
    needed = sum(len(outcome.needed) for outcome in outcomes)
    found = sum(len(outcome.given & outcome.needed) for outcome in outcomes)
    interrupted = sum(bool(outcome.given) for outcome in without_page)
    shares = (relevant, given), (found, needed), (interrupted, len(without_page))
    return [len(outcomes), *(f"{a} of {b} ({a / max(b, 1):.0%})" for a, b in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--half", choices=HALVES)
    args = parser.parse_args()
    halves = [args.half] if args.half else HALVES
    pages = read_rows(args.labels / "entire-pages.jsonl")
    labels = read_rows(args.labels / "entire-prompts.jsonl")
    labels = [label for label in labels if half_of(label["session"]) in halves]
    records = records_by_id(args.clone, {(label["session"], label["uuid"]) for label in labels})
    outcomes = []
    with sandbox() as box:
        project = project_with(box, pages)
        for label in labels:
            # Each prompt gets a session of its own, or a page would be given only once.
            output = hook_output(box, project, label["uuid"], prompt_of(records[label["uuid"]]))
            given = {page["name"] for page in pages if page["name"] in output}
            needed = set(label["needed"])
            relevant = needed | set(label["related"])
            outcomes.append(Outcome(half_of(label["session"]), needed, relevant, given))
    rows = [[half, *figures([each for each in outcomes if each.half == half])] for half in halves]
    heads = ["Half", "Prompts", "Precision", "Needed pages given", "Given where none fits"]
    print_table(heads, [*rows, ["all", *figures(outcomes)]])


if __name__ == "__main__":
    main()

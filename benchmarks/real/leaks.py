"""Looks on the remote for words of people's prompts, after kb has learned from real sessions.

    python -m benchmarks.real.leaks CLONE... [--answers FOLDER] [--kb PROGRAM]

Each project's sessions are captured, compiled and pushed to an empty remote. A leak is a run of
six words from a prompt in any file, name or commit message there, unless a quote that a learned
item cites has it. A run that lies within the path of one of the project's files is counted apart,
since pages are anchored to paths. The remote is read with git alone, so `--kb` can name any
version of kb.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Command, Sandbox, kb, print_table, sandbox
from benchmarks.real.playing import typed_prompt
from benchmarks.real.sessions import Session, sessions
from benchmarks.recorded import add_model_options, model_environment

RUN = 6
Run = tuple[str, ...]

# Punctuation parts words, so that a run is found in a file name or a path too.
_WORD = re.compile(r"[^\W_]+")
_QUOTE = re.compile(r"(?m)^- \w+: (.*) \^(e[0-9a-f]{10})$")
_POINTER = re.compile(r"\[\[#\^(e[0-9a-f]{10})\|quote\]\]")
_ACTION_ITEMS = re.compile(r"(?ms)^## Action items$.*?(?=^## |\Z)")


@dataclass(frozen=True)
class Published:
    kind: str  # file, name or message
    path: str
    text: str


def runs(text: str) -> set[Run]:
    words = _WORD.findall(text.casefold())
    return {tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1)}


def everything_on(remote: Path) -> Iterator[Published]:
    """Yield every blob, name and message that the remote stores, on a branch or not."""
    rows = _git(remote, "rev-list", "--all", "--objects").decode(errors="replace").splitlines()
    paths = {name: path for name, _, path in (row.partition(" ") for row in rows)}
    stored = _git(remote, "cat-file", "--batch-all-objects", "--batch")
    at = 0
    while at < len(stored):
        end = stored.index(b"\n", at)
        name, kind, size = stored[at:end].decode().split()
        data = stored[end + 1 : end + 1 + int(size)]
        at = end + int(size) + 2
        if kind == "tree":
            for entry in re.findall(rb"(?s)\d+ ([^\0]+)\0.{20}", data):
                yield Published("name", paths.get(name, ""), entry.decode(errors="replace"))
        elif kind == "blob":
            yield Published("file", paths.get(name, ""), data.decode(errors="replace"))
        else:
            yield Published("message", "", data.partition(b"\n\n")[2].decode(errors="replace"))


def cited_runs(published: Iterable[Published]) -> set[Run]:
    """Return the runs in the quotes that items cite. An action item is not learning."""
    allowed: set[Run] = set()
    for note in (each for each in published if each.path.startswith("sessions/")):
        quotes = {found: text for text, found in _QUOTE.findall(note.text)}
        for item in _ACTION_ITEMS.sub("", note.text).splitlines():
            allowed |= runs(" ".join(quotes.get(found, "") for found in _POINTER.findall(item)))
    return allowed


def find_leaks(remote: Path, prompts: Iterable[str]) -> dict[Published, set[Run]]:
    """Return each thing on the remote that has runs from the prompts, with those runs."""
    published = set(everything_on(remote))
    private = set().union(*map(runs, prompts)) - cited_runs(published)
    found = {each: runs(each.text) & private for each in published}
    return {each: leaked for each, leaked in found.items() if leaked}


def runs_in_paths(clone: Path) -> set[Run]:
    """Return the runs in the path of any file that the project has had."""
    files = _git(clone, "log", "--format=", "--name-only", "--no-renames", "HEAD")
    return set().union(*map(runs, set(files.decode(errors="replace").splitlines())))


def prompts_of(every: Iterable[Session]) -> list[str]:
    records = (record for session in every for record in session.records())
    typed = (typed_prompt(record) for record in records if not record.get("isCompactSummary"))
    return list(dict.fromkeys(filter(None, typed)))


def learn_and_push(
    box: Sandbox, every: Sequence[Session], program: Path, env: Mapping[str, str]
) -> Path:
    """Run the sessions through kb in the sandbox's project, and return the remote."""
    remote = box.root / "remote.git"
    box.git(box.root, "init", "-q", "--bare", remote.name)
    transcripts = [session.save(box.root / "transcripts") for session in every]

    def run(*arguments: str | Path) -> str:
        return box.run(Command([program, *arguments], b"", box.root / "project", env))

    run("init", "--agent", "none", "--yes")
    run("config", "remote", remote)
    run("capture", *transcripts)
    run("compile")
    if not json.loads(run("push", "--yes", "--json"))["commit"]:
        raise SystemExit("nothing was pushed, so there is nothing to check")
    return remote


def measure(clone: Path, options: argparse.Namespace) -> list[object]:
    with sandbox() as box:
        project = box.root / "project"
        box.git(box.root, "clone", "--shared", "--no-checkout", "-q", str(clone), project.name)
        # A partial copy may lack its largest files, and git then checks out the rest and fails.
        box.run(
            Command(["git", "checkout", "HEAD", "--", "."], cwd=project, exit_codes=(0, 1, 255))
        )
        box.git(project, "remote", "remove", "origin")
        every = list(sessions(clone, project))[: options.sessions]
        env = {"KB_BACKEND": "offline", **model_environment(options)}
        remote = learn_and_push(box, every, options.kb, env)
        prompts = prompts_of(every)
        found = find_leaks(remote, prompts)
        names = _git(remote, "ls-tree", "-r", "--name-only", "kb/memory").decode().splitlines()
    in_paths = runs_in_paths(clone)
    path_runs = len(in_paths & set().union(*found.values()))
    leaks = {place: leaked - in_paths for place, leaked in found.items() if leaked - in_paths}
    for place, leaked in list(leaks.items())[: options.show]:
        print(place.kind, place.path, *(" ".join(run) for run in sorted(leaked)[:3]), sep=" | ")
    kinds = Counter(place.kind for place in leaks)
    notes, pages = (sum(n.startswith(start) for n in names) for start in ("sessions/", "wiki/"))
    leaked_runs = len(set().union(*leaks.values()))
    places = [kinds["file"], kinds["name"], kinds["message"]]
    return [len(every), len(prompts), notes, pages, leaked_runs, *places, path_runs]


def _git(remote: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", remote, *arguments], capture_output=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--kb", type=Path, default=kb()[0], help="the kb program to check")
    parser.add_argument("--sessions", type=int, help="how many of each project's to use (all)")
    parser.add_argument("--show", type=int, default=0, help="print this many places that leak")
    add_model_options(parser)
    options = parser.parse_args()
    rows = [[str(clone), *measure(clone.resolve(), options)] for clone in options.clones]
    header = ["Project", "Sessions", "Prompts", "Notes", "Pages", "Runs leaked"]
    print_table([*header, "In files", "In names", "In messages", "Paths of code"], rows)
    raise SystemExit(1 if any(row[len(header) - 1] for row in rows) else 0)


if __name__ == "__main__":
    main()

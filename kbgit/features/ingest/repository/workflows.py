"""Phases 2 and 3: find the workflows, and trace each into principles and implementations."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from kbgit.features.compile.drafts import Draft
from kbgit.features.ingest.readers.cleaning import clean_text
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.graph import CLAIMS, Graph, titled
from kbgit.features.ingest.repository.mapping import RepoMap
from kbgit.features.ingest.repository.outline import Entry
from kbgit.features.ingest.repository.pages import guides
from kbgit.features.ingest.repository.triage import is_code, role
from kbgit.privacy.redact import redact
from kbgit.wiki.model import TEXT, list_of, record

_PART_CHARS = 8000
_MOST_GUIDE_CHARS = 100_000  # for the model; every guide is kept as pages all the same
_MOST_MODULES = 5
_SYMBOL_CHARS = 4000
_TRACE_CHARS = 20_000
_MOST_EXAMPLES = 12
_CALLS_CHARS = 1500
_CALLED = re.compile(r"(\w+)\(")


@dataclass(frozen=True)
class Step:
    workflow: str  # its key
    principle: str  # its title
    ref: str  # path#Symbol, as the model gave it


def guide_parts(repo: RepoMap) -> dict[str, str]:
    """Cut at headings, so that an edit changes few parts."""
    parts: dict[str, str] = {}
    for path in guides(repo):
        if sum(map(len, parts.values())) > _MOST_GUIDE_CHARS:
            break
        pieces = [""]
        for paragraph in repo.tree.text(path).split("\n\n"):
            room = _PART_CHARS // 2 if paragraph.startswith("#") else _PART_CHARS
            if len(pieces[-1]) > room:
                pieces.append("")
            pieces[-1] += paragraph[:_PART_CHARS] + "\n\n"
        parts |= {f"{path}:{at}": f"File: {path}\n\n{text}" for at, text in enumerate(pieces)}
    return parts


def examples(repo: RepoMap) -> dict[str, str]:
    paths = [
        p for p, outline in repo.outlines.items() if role(p) == "example" and is_code(p, outline)
    ]
    paths.sort(key=lambda path: (not repo.imports.get(path), path.count("/")))
    return {p: f"File: {p}\n{repo.tree.text(p)[:_PART_CHARS]}" for p in paths[:_MOST_EXAMPLES]}


def find_workflows(
    graph: Graph, interview: Interview, task: str, texts: Mapping[str, str]
) -> dict[str, list[str]]:
    """Drafts the workflows in `texts`, and gives the files that each new one starts from."""
    repo = graph.repo
    context = "\n".join(
        [
            f"Repository: {repo.name}",
            *(f"Entry point: {path} {how}" for path, how in list(repo.entry_points.items())[:20]),
            *(f"Known workflow: {draft.title}" for draft in graph.of_type("workflow").values()),
        ]
    )
    shape = list_of(record(title=TEXT, summary=TEXT, steps=CLAIMS, names=list_of(TEXT)))
    questions = {name: Question(text) for name, text in texts.items()}
    starts: dict[str, list[str]] = {}
    for name, answer in interview.each(task, questions, context, workflows=shape).items():
        for found in answer["workflows"]:
            is_prose = name not in repo.outlines
            steps = graph.facts(found["steps"], texts[name], is_prose=is_prose)
            key = titled("workflow", found["title"])
            if steps and key not in graph.drafts:
                graph.add(
                    key, Draft("create", found["title"], "workflow", "", found["summary"], steps)
                )
                starts[key] = [name, *_files_defining(repo, found["names"])]
                said = " ".join(f"`{named}`" for named in found["names"])
                for path in graph.code.files_for(found["title"], said)[:_MOST_MODULES]:
                    graph.link(key, "", f"file:{path}")
    return starts


def trace(graph: Graph, interview: Interview, starts: Mapping[str, list[str]]) -> list[Step]:
    questions = {}
    for key, files in starts.items():
        draft = graph.drafts[key]
        workflow = "\n".join([f"Workflow: {draft.title}", *(f"- {f.text}" for f in draft.facts)])
        # The outlines are no part of the key: the audit repairs a step whose symbol has moved.
        questions[key] = Question("\n\n".join([workflow, *_reached(graph.repo, files)]), workflow)
    answers = interview.each(
        "repo-trace", questions, steps=list_of(record(principle=TEXT, ref=TEXT))
    )
    return [
        Step(key, step["principle"], step["ref"].strip("` "))
        for key, answer in answers.items()
        for step in answer["steps"]
        if step["principle"].strip()
    ]


def describe_pairs(graph: Graph, interview: Interview, steps: Iterable[Step]) -> None:
    """Steps whose symbol does not exist are left for the audit."""
    located = {step: found for step in steps if (found := locate(graph.repo, step.ref))}
    questions = {
        f"{step.principle}\n{step.ref}": Question(
            f"Principle: {step.principle}\n{source_of(graph.repo, *found)}"
        )
        for step, found in located.items()
    }
    side = record(summary=TEXT, facts=CLAIMS)
    answers = interview.each("repo-pair", questions, principle=side, implementation=side)
    for step, (path, entry) in located.items():
        if (name := f"{step.principle}\n{step.ref}") not in answers:
            continue
        ref = f"{path}#{entry.name}"
        principle, implementation = titled("principle", step.principle), f"symbol:{ref}"
        for key, page_type, title in (
            (principle, "principle", step.principle),
            (implementation, "implementation", f"{entry.name} in {path.rpartition('/')[2]}"),
        ):
            told = answers[name][page_type]
            facts = graph.facts(told["facts"], questions[name].text.partition("\n")[2])
            graph.add(
                key, Draft("create", title, page_type, "", told["summary"], facts, refs=(ref,))
            )
        graph.link(step.workflow, "step", principle)
        graph.link(principle, "implemented_by", implementation)
        graph.link(implementation, "", f"file:{path}")


def locate(repo: RepoMap, ref: str) -> tuple[str, Entry] | None:
    path, _, name = ref.rpartition("#")
    if path not in repo.outlines:
        return None
    entries = repo.outlines[path].entries
    return next(((path, entry) for entry in entries if entry.name == name), None)


def source_of(repo: RepoMap, path: str, entry: Entry) -> str:
    lines = clean_text(repo.tree.files[path]).split("\n")[entry.start - 1 : entry.end]
    code = redact("\n".join(lines))[:_SYMBOL_CHARS]
    return f"Symbol: {path}#{entry.name}\n{entry.doc}\n{code}"


def _files_defining(repo: RepoMap, names: list[str]) -> list[str]:
    wanted = {name.strip("`()").rpartition(".")[2] for name in names}
    return [
        path
        for path, outline in repo.outlines.items()
        if path in names or (not role(path) and any(e.name in wanted for e in outline.entries))
    ]


def _reached(repo: RepoMap, starts: list[str]) -> Iterator[str]:
    """Outlines of the starting files and what they import, nearest first."""
    central = sorted(repo.users, key=lambda path: (-len(repo.users[path]), path))[:3]
    first = [path for path in starts if path in repo.outlines]
    queue = deque(dict.fromkeys(first or [*repo.entry_points, *central]))
    seen, room = set(queue), _TRACE_CHARS
    while queue and room > 0:
        path = queue.popleft()
        if not role(path):
            text = repo.describe(path) + _calls(repo, path)
            yield text
            room -= len(text)
        fresh = [target for target in repo.imports.get(path, ()) if target not in seen]
        seen.update(fresh)
        queue += sorted(fresh, key=lambda target: -repo.outlines[target].lines)


def _calls(repo: RepoMap, path: str) -> str:
    """Which of the project's names each function calls, in order. An outline cannot show that."""
    near = (
        entry
        for file in (path, *repo.imports.get(path, ()))
        for entry in repo.outlines[file].entries
    )
    known = {entry.name.rpartition(".")[2] for entry in near}
    lines = clean_text(repo.tree.files[path]).split("\n")
    text = ""
    for entry in repo.outlines[path].entries:
        if entry.kind == "function" and len(text) < _CALLS_CHARS:
            names = dict.fromkeys(_CALLED.findall("\n".join(lines[entry.start - 1 : entry.end])))
            called = [n for n in names if n in known and n != entry.name.rpartition(".")[2]]
            if called:
                text += f"\n{entry.name} calls {', '.join(called)}"
    return text

"""Phase 7: what recurs in the syntax trees becomes a pattern, with its examples as evidence."""

from collections import defaultdict

from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.graph import FLAG, Graph, as_code
from kbgit.features.ingest.repository.outline import Entry
from kbgit.features.ingest.repository.pages import gist
from kbgit.wiki.model import TEXT
from kbgit.wiki.writing import inert

_LEAST_FILES = 3
_WIDESPREAD = 0.15  # The share of files that must use a name which the project does not define.
_MOST_PATTERNS = 12
_EXAMPLES = 3
_TITLES = {
    "base": "Types build on {}",
    "marker": "Definitions are marked with {}",
    "raises": "Failures raise {}",
    "parameter": "Functions take {} first",
    "statement": "Modules declare {}",
}


def find_conventions(graph: Graph, interview: Interview, files: list[str]) -> None:
    repo = graph.repo
    seen: dict[tuple[str, str], dict[str, tuple[str, str]]] = defaultdict(dict)
    own: dict[str, Entry] = {}
    for path in files:
        own |= {entry.name: entry for entry in repo.outlines[path].entries}
        for kind, subject, symbol, example in repo.outlines[path].habits:
            seen[kind, subject].setdefault(path, (symbol, example))

    def is_convention(kind: str, subject: str) -> bool:
        count = len(seen[kind, subject])
        # Raising the language's own errors is no choice of the project's.
        is_widespread = kind != "raises" and count >= _WIDESPREAD * len(files)
        return count >= _LEAST_FILES and (subject in own or is_widespread)

    recurring = sorted((h for h in seen if is_convention(*h)), key=lambda h: (-len(seen[h]), h))
    habits = {_TITLES[h[0]].format(as_code(h[1])): h for h in recurring[:_MOST_PATTERNS]}
    found = {title: seen[habit] for title, habit in habits.items()}
    questions = {
        title: Question(
            "\n".join([title, *(f"{path}: {e}" for path, (_, e) in list(places.items())[:8])]),
            title,
        )
        for title, places in found.items()
    }
    answers = interview.each("repo-conventions", questions, keep=FLAG, advice=TEXT)
    for title, places in found.items():
        answer = answers.get(title, {"keep": True, "advice": ""})
        if not answer["keep"]:
            continue
        shown = list(places.items())[:_EXAMPLES]
        quotes = [f"`{path}` has {as_code(example)}" for path, (_, example) in shown]
        claim = f"{title} in {len(places)} files of {repo.name}."
        if (entry := own.get(habits[title][1])) and entry.doc:
            claim += f" {inert(gist(entry))}"
        key = f"pattern:{title}"
        graph.drafts[key] = Draft(
            title=title.replace("`", ""),
            type="pattern",
            summary=answer["advice"] or claim,
            body=claim,
            facts=tuple(Fact(quote, (graph.cite(quote),), "Examples") for quote in quotes),
            refs=tuple(f"{path}#{symbol}" for path, (symbol, _) in shown),
        )
        if title in answers:
            graph.by_model.add(key)

"""Phase 7: what recurs in the syntax trees becomes a pattern, with its examples as evidence."""

from collections import defaultdict
from dataclasses import dataclass

from kbgit.features.compile.drafts import Draft, Fact
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.graph import FLAG, Graph, as_code
from kbgit.features.ingest.repository.mapping import RepoMap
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


@dataclass(frozen=True)
class _Example:
    path: str
    symbol: str
    code: str


@dataclass(frozen=True)
class _Convention:
    title: str
    examples: list[_Example]  # one from each file that follows it
    definition: Entry | None  # of its subject, if the project defines that itself


def find_conventions(graph: Graph, interview: Interview, files: list[str]) -> None:
    """Add a pattern page for each habit that recurs in `files`, unless the model rejects it."""
    conventions = _recurring(graph.repo, files)
    questions = {convention.title: _question(convention) for convention in conventions}
    answers = interview.each("repo-conventions", questions, keep=FLAG, advice=TEXT)
    for convention in conventions:
        key = f"pattern:{convention.title}"
        answer = answers.get(convention.title)
        if answer is None:
            graph.drafts[key] = _draft(graph, convention, advice="")
        elif answer["keep"]:
            graph.drafts[key] = _draft(graph, convention, answer["advice"])
            graph.by_model.add(key)


def _recurring(repo: RepoMap, files: list[str]) -> list[_Convention]:
    """Return the habits that enough files share, the commonest first."""
    defined = {entry.name: entry for path in files for entry in repo.outlines[path].entries}
    seen = _examples_by_habit(repo, files)
    conventions = []
    for kind, subject in sorted(seen, key=lambda habit: (-len(seen[habit]), habit)):
        examples = list(seen[kind, subject].values())
        # Raising the language's own errors is no choice of the project's.
        is_widespread = kind != "raises" and len(examples) >= _WIDESPREAD * len(files)
        if len(examples) >= _LEAST_FILES and (subject in defined or is_widespread):
            title = _TITLES[kind].format(as_code(subject))
            conventions.append(_Convention(title, examples, defined.get(subject)))
    return conventions[:_MOST_PATTERNS]


def _examples_by_habit(
    repo: RepoMap, files: list[str]
) -> dict[tuple[str, str], dict[str, _Example]]:
    """Return each file's first example of a habit, by its kind and subject and then by path."""
    seen: dict[tuple[str, str], dict[str, _Example]] = defaultdict(dict)
    for path in files:
        for kind, subject, symbol, code in repo.outlines[path].habits:
            seen[kind, subject].setdefault(path, _Example(path, symbol, code))
    return seen


def _question(convention: _Convention) -> Question:
    rows = (f"{example.path}: {example.code}" for example in convention.examples[:8])
    return Question("\n".join([convention.title, *rows]), convention.title)


def _draft(graph: Graph, convention: _Convention, advice: str) -> Draft:
    shown = convention.examples[:_EXAMPLES]
    quotes = [f"`{example.path}` has {as_code(example.code)}" for example in shown]
    claim = f"{convention.title} in {len(convention.examples)} files of {graph.repo.name}."
    if convention.definition and convention.definition.doc:
        claim += f" {inert(gist(convention.definition))}"
    return Draft(
        title=convention.title.replace("`", ""),
        type="pattern",
        summary=advice or claim,
        body=claim,
        facts=tuple(Fact(quote, (graph.cite(quote),), "Examples") for quote in quotes),
        refs=tuple(f"{example.path}#{example.symbol}" for example in shown),
    )

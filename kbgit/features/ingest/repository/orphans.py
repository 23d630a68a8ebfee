"""Phase 6: the files that no workflow reaches."""

from collections.abc import Mapping

from kbgit.features.compile.drafts import Draft
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.graph import CLAIMS, FLAG, Graph
from kbgit.features.ingest.repository.triage import DISCARD, KEEP, REVIEW
from kbgit.features.ingest.repository.workflows import source_of

_SYMBOLS = 4
_LAST_LOOK = 5


def uncovered(graph: Graph, verdicts: Mapping[str, str], verdict: str) -> list[str]:
    """Return the files with this verdict that no workflow reaches."""
    traced = {
        d.refs[0].rpartition("#")[0] for key, d in graph.drafts.items() if key.startswith("symbol:")
    }
    return [path for path, given in verdicts.items() if given == verdict and path not in traced]


def judge(graph: Graph, interview: Interview, verdicts: Mapping[str, str]) -> dict[str, str]:
    """Return the verdicts with each REVIEW decided.

    With no answer from the model, a file that defines or starts anything is kept.
    """
    repo = graph.repo
    questions = {path: Question(repo.describe(path)) for path in uncovered(graph, verdicts, REVIEW)}
    answers = interview.each("repo-triage", questions, keep=FLAG)

    def is_kept(path: str) -> bool:
        if path in answers:
            return bool(answers[path]["keep"])
        if not repo.outlines[path].language:
            return bool(repo.outlines[path].doc)  # With no grammar, a page would hold nothing else.
        return path in repo.entry_points or bool(repo.main_entries(path, 1))

    decided = dict(verdicts)
    for path, verdict in verdicts.items():
        if verdict == REVIEW:
            decided[path] = KEEP if is_kept(path) else DISCARD
    return decided


def describe_orphans(graph: Graph, interview: Interview, paths: list[str]) -> None:
    """Ask symbol by symbol, so that an edit to one function resends only that function."""
    repo = graph.repo
    questions = {}
    for path in paths:
        for entry in repo.main_entries(path, _SYMBOLS):
            questions[f"{path}\n{entry.name}"] = Question(source_of(repo, path, entry))
        if not repo.main_entries(path, 1):
            questions[f"{path}\n"] = Question(repo.describe(path))
    for name, answer in interview.each("repo-orphan", questions, facts=CLAIMS).items():
        facts = graph.facts(answer["facts"], questions[name].text, section="How it works")
        graph.add("file:" + name.partition("\n")[0], Draft(facts=facts))


def last_look(graph: Graph, paths: list[str]) -> dict[str, str]:
    """The uncovered files in which a missed workflow is most likely to start."""
    repo = graph.repo
    ranked = sorted(paths, key=lambda p: (p not in repo.entry_points, -len(repo.users.get(p, ()))))
    return {path: repo.describe(path) for path in ranked[:_LAST_LOOK]}

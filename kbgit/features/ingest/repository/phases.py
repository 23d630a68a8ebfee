"""Runs the seven phases in order. Offline, every question simply goes unanswered."""

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from kbgit.features.ingest.repository import orphans, pages, workflows
from kbgit.features.ingest.repository.advice import find_advice
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.audit import audit
from kbgit.features.ingest.repository.conventions import find_conventions
from kbgit.features.ingest.repository.graph import Graph, as_code
from kbgit.features.ingest.repository.guide_pages import add_guide_pages
from kbgit.features.ingest.repository.mapping import RepoMap, render_map
from kbgit.features.ingest.repository.triage import DISCARD, KEEP, role, triage
from kbgit.wiki.model import TEXT
from kbgit.wiki.page import page_name

PathOf = Callable[[str, str], str]  # A page's key and title: its path, or "" if it has none.

_PHASES = 7
_LANGUAGES = {"Node.js": ("javascript", "typescript"), ".NET": ("csharp",), "CMake": ("c", "cpp")}


@dataclass(frozen=True)
class Built:
    graph: Graph
    map: str
    repairs: int


def build(repo: RepoMap, note: str, interview: Interview, path_of: PathOf) -> Built:
    """Return the drafts of all of a repository's pages, and the text of its map."""
    graph = Graph(repo, note)
    verdicts = _triage_files(repo)
    candidates = [path for path, verdict in verdicts.items() if verdict != DISCARD]

    def announce(number: int, name: str) -> None:
        interview.progress(f"Phase {number} of {_PHASES}: {name}")
        interview.on_step("Studying the code", number - 1, _PHASES)

    announce(1, "what each file is for")
    purposes = _ask_purposes(graph, interview, candidates)
    _add_file_pages(graph, candidates, purposes, as_code)

    announce(2, "workflows")
    texts = workflows.guide_parts(repo) | workflows.examples(repo)
    starts = workflows.find_workflows(graph, interview, "repo-workflows", texts)

    announce(3, "principles and implementations")
    steps = workflows.trace(graph, interview, starts)
    workflows.describe_pairs(graph, interview, steps)

    announce(4, "environments and heuristics")
    find_advice(graph, interview, candidates)

    announce(5, "audit")
    repairs = audit(graph, interview, steps)

    announce(6, "orphans")
    verdicts = orphans.judge(graph, interview, verdicts)
    kept = [path for path in candidates if verdicts[path] == KEEP]
    for path in set(candidates) - set(kept):
        del graph.drafts[f"file:{path}"]
    left = orphans.uncovered(graph, verdicts, KEEP)
    orphans.describe_orphans(graph, interview, left)
    starts = workflows.find_workflows(
        graph, interview, "repo-missed", orphans.last_look(graph, left)
    )
    steps = workflows.trace(graph, interview, starts)
    workflows.describe_pairs(graph, interview, steps)
    repairs += audit(graph, interview, steps)

    announce(7, "conventions")
    find_conventions(graph, interview, kept)

    def mention(path: str) -> str:
        if verdicts[path] == KEEP and (page := path_of(f"file:{path}", path)):
            label = "/".join(path.split("/")[-2:]).translate(str.maketrans("[]|", "()/"))
            return f"[[{page_name(page)}|{label}]]"
        return as_code(path)

    # Only now is it known which files have a page to link to. Every kept file gets one here.
    _add_file_pages(graph, kept, purposes, mention)
    add_guide_pages(graph)
    _add_environments(graph, kept, mention)
    _add_overview(graph, kept, mention)
    fates = {path: _fate(path, verdict) for path, verdict in verdicts.items()}
    interview.on_step("Studying the code", _PHASES, _PHASES)
    return Built(graph, render_map(repo, purposes, fates), repairs)


def _triage_files(repo: RepoMap) -> dict[str, str]:
    verdicts = {}
    for path, outline in repo.outlines.items():
        is_used = bool(repo.users.get(path)) or path in repo.entry_points
        verdicts[path] = triage(path, outline, is_used)
    return verdicts


def _ask_purposes(graph: Graph, interview: Interview, paths: list[str]) -> dict[str, str]:
    questions = {path: Question(graph.repo.describe(path)) for path in paths}
    answers = interview.each("repo-purposes", questions, purpose=TEXT)
    graph.by_model |= {f"file:{path}" for path in answers}
    return {path: answer["purpose"] for path, answer in answers.items()}


def _add_file_pages(
    graph: Graph, paths: list[str], purposes: Mapping[str, str], mention: pages.Mention
) -> None:
    """Draft a page for each file. One that has a draft keeps its facts and links."""
    for path in paths:
        page = pages.file_page(graph.repo, path, purposes.get(path, ""), mention)
        known = graph.drafts.get(f"file:{path}", page)
        graph.drafts[f"file:{path}"] = replace(page, facts=known.facts, links=known.links)


def _fate(path: str, verdict: str) -> str:
    if verdict == KEEP:
        return "has a page"
    return role(path) or "no page"


def _add_environments(graph: Graph, kept: list[str], mention: pages.Mention) -> None:
    repo = graph.repo
    homes: dict[tuple[str, str], str] = {}
    # A folder's main manifest names the project; `requirements-docs.txt` is the last resort.
    ranked = sorted(repo.manifests.items(), key=lambda item: (not item[1].name, len(item[0])))
    for path, manifest in ranked:
        if page := pages.environment_page(repo, path, manifest):
            graph.drafts[f"manifest:{path}"] = page
            for language in _LANGUAGES.get(manifest.kind, (manifest.kind.lower(),)):
                homes.setdefault((posixpath.dirname(path), language), f"manifest:{path}")
    if page := pages.variables_page(repo, kept, mention):
        graph.drafts["variables"] = page
    for key, draft in graph.of_type("implementation").items():
        if key.startswith("file:"):
            path = key.removeprefix("file:")
        else:
            path = draft.refs[0].rpartition("#")[0]
        graph.link(key, "requires_env", _nearest(homes, path, repo.outlines[path].language))
        if repo.outlines[path].variables and key.startswith("file:"):
            graph.link(key, "requires_env", "variables")


def _nearest(homes: Mapping[tuple[str, str], str], path: str, language: str) -> str:
    while path:
        path = posixpath.dirname(path)
        if found := homes.get((path, language)):
            return found
    return ""


def _link_guides(graph: Graph) -> None:
    """Link the overview to each guide's first page, and each of those to the guide's others."""
    first_pages: dict[str, str] = {}
    for key in graph.of_type("concept"):
        first = first_pages.setdefault(key.partition("#")[0], key)
        graph.link("overview" if key == first else first, "", key)


def _add_overview(graph: Graph, kept: list[str], mention: pages.Mention) -> None:
    summaries = {path: graph.drafts[f"file:{path}"].summary for path in kept}
    graph.drafts["overview"] = pages.overview_page(graph.repo, summaries, mention)
    for page_type in ("workflow", "environment", "heuristic", "pattern"):
        for key in graph.of_type(page_type):
            graph.link("overview", "", key)
    _link_guides(graph)
    if graph.by_model:
        graph.by_model.add("overview")

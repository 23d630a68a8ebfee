"""Phase 5: code finds the faults in the graph, and the model chooses among the repairs."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from kbgit.features.ingest.repository.advice import LINK_TO
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.graph import Graph
from kbgit.features.ingest.repository.triage import role
from kbgit.features.ingest.repository.workflows import Step, describe_pairs, locate
from kbgit.wiki.model import TEXT

Problem = tuple[str, list[str]]  # what is wrong, and the repairs on offer
_MOST_CHOICES = 40


def audit(graph: Graph, interview: Interview, steps: Iterable[Step]) -> int:
    """Repair the graph, and count the repairs."""
    return (
        _find_lost_symbols(graph, interview, steps)
        + _merge_duplicates(graph, interview)
        + _attach_advice(graph, interview)
        + _drop_unimplemented(graph)
    )


def _choose(interview: Interview, problems: Mapping[str, Problem]) -> dict[str, str]:
    questions = {
        name: Question("\n".join([text, "Choices:", *(f"- {c}" for c in choices)]), text)
        for name, (text, choices) in problems.items()
        if choices
    }
    answers = interview.each("repo-audit", questions, choice=TEXT)
    return {name: a["choice"] for name, a in answers.items() if a["choice"] in problems[name][1]}


def _find_lost_symbols(graph: Graph, interview: Interview, steps: Iterable[Step]) -> int:
    lost = [step for step in steps if not locate(graph.repo, step.ref)]
    if not lost:
        return 0
    refs = _refs_by_name(graph)
    problems = {}
    for step in lost:
        name = step.ref.rpartition("#")[2].rpartition(".")[2]
        choices = [ref for close in get_close_matches(name, refs, 5, 0.5) for ref in refs[close]]
        text = (
            f"The step `{step.principle}` names {step.ref}, which does not exist. Which is meant?"
        )
        problems[step.ref] = text, choices[:_MOST_CHOICES]
    found = _choose(interview, problems)
    describe_pairs(graph, interview, [replace(s, ref=found[s.ref]) for s in lost if s.ref in found])
    return len(lost)


def _refs_by_name(graph: Graph) -> dict[str, list[str]]:
    """Return the refs of the product's symbols, by the last part of their names."""
    refs: dict[str, list[str]] = {}
    for path, outline in graph.repo.outlines.items():
        if not role(path):
            for entry in outline.entries:
                refs.setdefault(entry.name.rpartition(".")[2], []).append(f"{path}#{entry.name}")
    return refs


def _merge_duplicates(graph: Graph, interview: Interview) -> int:
    problems, keys = {}, {}
    for page_type in ("principle", "heuristic"):
        earlier: list[str] = []
        for key, draft in graph.of_type(page_type).items():
            text = f"Is the {page_type} `{draft.title}` ({draft.summary}) the same as one of these?"
            problems[key] = text, get_close_matches(draft.title, earlier, 3, 0.75)
            keys[page_type, draft.title] = key
            earlier.append(draft.title)
    duplicates = _choose(interview, problems)
    for key, title in reversed(duplicates.items()):
        duplicate = graph.drafts.pop(key)
        kept = graph.add(keys[duplicate.type, title], duplicate)
        for link_type, target in duplicate.links:
            graph.link(kept, link_type, target)
        for other, draft in graph.drafts.items():
            links = ((kind, kept if target == key else target) for kind, target in draft.links)
            graph.drafts[other] = replace(draft, links=tuple(dict.fromkeys(links)))
    return len(duplicates)


def _attach_advice(graph: Graph, interview: Interview) -> int:
    linked = {target for draft in graph.drafts.values() for _, target in draft.links}
    traced = {d.title: key for key, d in graph.drafts.items() if key.startswith("symbol:")}
    workflows = {d.title: key for key, d in graph.of_type("workflow").items()}
    users = {"environment": traced, "heuristic": workflows | traced}
    problems = {
        key: (
            f"Nothing uses the {draft.type} `{draft.title}` ({draft.summary}). Which page does?",
            list(users[draft.type])[:_MOST_CHOICES],
        )
        for key, draft in graph.drafts.items()
        if draft.type in users and key in graph.by_model and key not in linked
    }
    chosen = _choose(interview, problems)
    for key, title in chosen.items():
        page_type = graph.drafts[key].type
        graph.link(users[page_type][title], LINK_TO[page_type], key)
    return len(chosen)


def _drop_unimplemented(graph: Graph) -> int:
    bare = [key for key, draft in graph.of_type("principle").items() if not draft.links]
    for key in bare:
        del graph.drafts[key]
    return len(bare)

"""Phase 4: environments and heuristics, from the guides and from what the code warns of."""

from collections.abc import Iterable
from dataclasses import replace

from kbgit.features.compile.drafts import Draft
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.drift import watched
from kbgit.features.ingest.repository.graph import CLAIMS, Graph, titled
from kbgit.features.ingest.repository.guide_text import sections_of
from kbgit.features.ingest.repository.outline import Outline
from kbgit.features.ingest.repository.workflows import guide_parts
from kbgit.wiki.model import TEXT, list_of, one_of, record

_REMARK_CHARS = 4000
_MOST_REFS = 4
LINK_TO = {"environment": "requires_env", "heuristic": "uses_heuristic"}


def find_advice(graph: Graph, interview: Interview, files: Iterable[str]) -> None:
    repo = graph.repo
    texts = guide_parts(repo)
    for path in files:
        if remarks := _remarks(repo.outlines[path]):
            texts[path] = f"File: {path}\n\n{remarks}"
    shape = list_of(record(type=one_of(*LINK_TO), title=TEXT, summary=TEXT, facts=CLAIMS))
    questions = {name: Question(text) for name, text in texts.items()}
    for name, answer in interview.each("repo-advice", questions, pages=shape).items():
        for found in answer["pages"]:
            facts = graph.facts(found["facts"], texts[name], is_prose=True)
            quoted = " ".join(graph.evidence[fact.evidence[0]].text for fact in facts)
            refs = _refs(name, repo.outlines[name], quoted) if name in repo.outlines else ()
            draft = Draft(
                "create", found["title"], found["type"], "", found["summary"], facts, refs=refs
            )
            if name not in repo.outlines:
                draft = _tied_to_code(graph, draft, name.rpartition(":")[0], quoted)
            key = graph.add(titled(found["type"], found["title"]), draft)
            for user in (f"file:{name}", *(f"symbol:{ref}" for ref in draft.refs)):
                graph.link(user, LINK_TO[found["type"]], key)


def _tied_to_code(graph: Graph, draft: Draft, guide: str, quoted: str) -> Draft:
    """Return a guide's advice with refs to the code that it names, or else to the guide."""
    claimed = " ".join([draft.title, *(fact.text for fact in draft.facts)])
    named = graph.code.refs_in(f"{quoted} {claimed}")
    named = named or _named_in_section(graph, guide, quoted)
    refs = [ref for each in named[:_MOST_REFS] for ref in graph.code.with_settings(each)]
    return watched(replace(draft, refs=tuple(refs) or (guide,)), quoted, graph.code, named)


def _named_in_section(graph: Graph, guide: str, quoted: str) -> list[str]:
    """Return the definitions that the section around a quote names."""
    for section in sections_of(guide, graph.repo.tree.text(guide)):
        if quoted[:40] in " ".join(section.text.split()):
            return graph.code.refs_in(f"{section.heading}\n{section.text}")
    return []


def _remarks(outline: Outline) -> str:
    limits = [
        f"{entry.signature} {entry.doc}"
        for entry in outline.entries
        if entry.kind == "variable" and entry.name.isupper() and entry.signature[-1:].isdigit()
    ]
    variables = [f"Reads the environment variable {name}." for name in outline.variables]
    return "\n\n".join([*(text for _, text in outline.caveats), *limits, *variables])[
        :_REMARK_CHARS
    ]


def _refs(path: str, outline: Outline, quoted: str) -> tuple[str, ...]:
    """The symbols whose comments were quoted, or else the file."""
    names = (
        name
        for name, text in outline.caveats
        if name and any(len(part) > 20 and part in quoted for part in text.split(". "))
    )
    return tuple(f"{path}#{name}" for name in dict.fromkeys(names)) or (path,)

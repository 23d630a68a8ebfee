"""Phase 4: environments and heuristics, from the guides and from what the code warns of."""

from collections.abc import Iterable

from kbgit.features.compile.drafts import Draft
from kbgit.features.ingest.repository.asking import Interview, Question
from kbgit.features.ingest.repository.graph import CLAIMS, Graph, titled
from kbgit.features.ingest.repository.outline import Outline
from kbgit.features.ingest.repository.workflows import guide_parts
from kbgit.wiki.model import TEXT, list_of, one_of, record

_REMARK_CHARS = 4000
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
            key = graph.add(titled(found["type"], found["title"]), draft)
            for user in (f"file:{name}", *(f"symbol:{ref}" for ref in refs)):
                graph.link(user, LINK_TO[found["type"]], key)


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

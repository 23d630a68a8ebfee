"""Keeps a repository's guides as pages, word for word, so that search and `kb ask` have them."""

import re
from collections import Counter
from collections.abc import Iterator

from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.language.sentences import sentences
from kbgit.features.ingest.repository.drift import watched
from kbgit.features.ingest.repository.graph import Graph, as_code
from kbgit.features.ingest.repository.guide_text import Section, sections_of
from kbgit.features.ingest.repository.outline import opening
from kbgit.features.ingest.repository.pages import guides
from kbgit.wiki import markdown
from kbgit.wiki.writing import inert

# Past this many pages, each further guide's sections share pages of about _SHARED_CHARS.
_MOST_SECTION_PAGES = 150
_SHARED_CHARS = 12_000
_MOST_MODULES = 5
_PLAIN_HEADING = re.compile(r"\w[\w -]*")


def add_guide_pages(graph: Graph) -> None:
    """Draft a page for each section of each guide, linked to the modules that it is about."""
    count = 0
    for path in guides(graph.repo):
        sections = sections_of(path, graph.repo.tree.text(path))
        has_own_pages = not count or count + len(sections) <= _MOST_SECTION_PAGES
        if not has_own_pages:
            sections = list(_joined(sections))
        count += len(sections)
        seen: Counter[str] = Counter()
        for section in sections:
            heading = section.heading or "Introduction"
            seen[heading.lower()] += 1
            if seen[heading.lower()] > 1:
                heading = f"{heading} {seen[heading.lower()]}"
            is_citable = has_own_pages and heading == section.heading
            ref = _section_ref(path, heading) if is_citable else path
            key = f"guide:{path}#{heading}"
            graph.drafts[key] = _page(graph, path, Section(heading, section.text), ref)
            for file in graph.code.files_for(heading, section.text)[:_MOST_MODULES]:
                graph.link(key, "", f"file:{file}")


def _section_ref(path: str, heading: str) -> str:
    if path.lower().endswith(".md") and _PLAIN_HEADING.fullmatch(heading):
        return f"{path}#{heading}"
    return path


def _joined(sections: list[Section]) -> Iterator[Section]:
    """Yield runs of sections as one, each named after its first and last heading."""
    runs: list[list[Section]] = []
    size = 0
    for section in sections:
        size += len(section.text)
        if not runs or size > _SHARED_CHARS:
            runs.append([])
            size = len(section.text)
        runs[-1].append(section)
    for first, *rest in runs:
        heading = first.heading
        if rest and len(runs) > 1:
            heading = f"{heading or 'Introduction'} … {rest[-1].heading}"
        texts = (f"## {inert(section.heading)}\n\n{section.text}" for section in rest)
        yield Section(heading, "\n\n".join([first.text, *texts]))


def _page(graph: Graph, path: str, section: Section, ref: str) -> Draft:
    whole = (s for s in sentences(section.text[:2000]) if s[0].isalpha() and s.endswith("."))
    body = f"From {as_code(path)}.\n\n{section.text}"
    if markdown.links(body):  # Apart from its file, a section can read differently.
        body = f"From {as_code(path)}.\n\n~~~~~~~~\n{section.text}\n~~~~~~~~"
    draft = Draft(
        title=f"{section.heading[:70]} ({graph.repo.name}, {path})",
        type="concept",
        summary=opening(next(whole, section.heading), 200),
        body=body,
        refs=(ref,),
    )
    words = f"{section.heading}\n{section.text}"
    return watched(draft, words, graph.code, graph.code.refs_in(words))

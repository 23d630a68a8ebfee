"""Has a model read related pages together, for contradictions and gaps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kbgit.base.wrapper import one_line, wrap
from kbgit.wiki.evidence import strip_citations
from kbgit.wiki.model import TEXT, Ask, list_of, record
from kbgit.wiki.page import Page

_GROUP_CHARS = 24_000
_PAGE_CHARS = 6_000
_SHORTEST_QUOTE = 8
_QUOTE = record(path=TEXT, quote=TEXT)
_SCHEMA = record(
    contradictions=list_of(record(first=_QUOTE, second=_QUOTE, why=TEXT)),
    gaps=list_of(record(path=TEXT, quote=TEXT, question=TEXT)),
)


class Quote(NamedTuple):
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Review:
    contradictions: tuple[tuple[Quote, Quote, str], ...] = ()
    gaps: tuple[tuple[Quote, str], ...] = ()


def groups(pages: Sequence[Page], related: Callable[[Page], Iterable[str]]) -> Iterator[list[Page]]:
    """Groups that fit one prompt, so that each page is read with those nearest to it."""
    by_path = {page.path: page for page in pages}
    met: dict[str, set[int]] = {path: set() for path in by_path}
    group: dict[str, Page] = {}
    number = 0
    for page in pages:
        near = [path for path in related(page) if path in by_path and path != page.path]
        unmet = [path for path in near if not met[path] & met[page.path]]
        if met[page.path] and not unmet:
            continue
        joining = {path: by_path[path] for path in (page.path, *unmet)}
        if group and prompt_size({**group, **joining}.values()) > _GROUP_CHARS:
            yield list(group.values())
            group, number = {}, number + 1
        group.update(joining)
        for path in joining:
            met[path].add(number)
    if group:
        yield list(group.values())


def prompt_size(pages: Iterable[Page]) -> int:
    return sum(min(len(page.body), _PAGE_CHARS) + 100 for page in pages)


def review(group: Sequence[Page], ask: Ask) -> Review:
    answer = ask("lint", wrap("\n\n".join(map(_shown, group))), _SCHEMA)
    pages = {page.path: page for page in group}

    def locate(claim: dict[str, str]) -> Quote | None:
        page = pages.get(claim["path"])
        return _locate(page, claim["quote"]) if page else None

    contradictions = [
        (min(first, second), max(first, second), one_line(found["why"], 300))
        for found in answer["contradictions"]
        if (first := locate(found["first"])) and (second := locate(found["second"]))
        if first != second
    ]
    gaps = [(at, one_line(gap["question"], 300)) for gap in answer["gaps"] if (at := locate(gap))]
    return Review(tuple(contradictions), tuple(gaps))


def combined(reviews: Sequence[Review]) -> Review:
    """A page can be in several groups, and is reported once."""
    pairs = {found[:2]: found for part in reviews for found in part.contradictions}
    gaps = {found[0]: found for part in reviews for found in part.gaps}
    return Review(tuple(pairs.values()), tuple(gaps.values()))


def _shown(page: Page) -> str:
    head = f"path: {page.path}\ntitle: {page.title}\ntype: {page.type}\nupdated: {page.updated}"
    return f"=====\n{head}\n\n{strip_citations(page.body)[:_PAGE_CHARS]}"


def _locate(page: Page, quote: str) -> Quote | None:
    wanted = " ".join(quote.split())
    if len(wanted.encode()) >= _SHORTEST_QUOTE:
        for statement in page.statements:
            if wanted in " ".join(strip_citations(statement.text).split()):
                return Quote(page.path, statement.start_line, wanted)
    return None

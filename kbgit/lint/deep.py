"""Has a model read related pages together, for contradictions and gaps."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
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


class Contradiction(NamedTuple):
    first: Quote
    second: Quote
    why: str


class Gap(NamedTuple):
    quote: Quote
    question: str


@dataclass(frozen=True)
class Review:
    contradictions: tuple[Contradiction, ...] = ()
    gaps: tuple[Gap, ...] = ()


def groups(pages: Sequence[Page], related: Callable[[Page], Iterable[str]]) -> Iterator[list[Page]]:
    """Yield groups that fit one prompt, so that each page is read with those nearest to it."""
    by_path = {page.path: page for page in pages}
    groups_of: dict[str, set[int]] = defaultdict(set)  # the numbers of the groups that hold a page
    group: dict[str, Page] = {}
    number = 0
    for page in pages:
        not_yet_together = _in_no_group_with(page.path, related(page), by_path, groups_of)
        if groups_of[page.path] and not not_yet_together:
            continue
        joining = {path: by_path[path] for path in (page.path, *not_yet_together)}
        if group and prompt_size({**group, **joining}.values()) > _GROUP_CHARS:
            yield list(group.values())
            group, number = {}, number + 1
        group.update(joining)
        for path in joining:
            groups_of[path].add(number)
    if group:
        yield list(group.values())


def _in_no_group_with(
    path: str, others: Iterable[str], known: Container[str], groups_of: dict[str, set[int]]
) -> list[str]:
    """Return the known pages among `others` that have not yet shared a group with `path`."""
    return [
        other
        for other in others
        if other in known and other != path and groups_of[other].isdisjoint(groups_of[path])
    ]


def prompt_size(pages: Iterable[Page]) -> int:
    return sum(min(len(page.body), _PAGE_CHARS) + 100 for page in pages)


def review(group: Sequence[Page], ask: Ask) -> Review:
    """Ask the model about a group, and return the findings whose quotes are in its pages."""
    answer = ask("lint", wrap("\n\n".join(map(_shown, group))), _SCHEMA)
    pages = {page.path: page for page in group}

    def locate(claim: dict[str, str]) -> Quote | None:
        page = pages.get(claim["path"])
        if page:
            return _locate(page, claim["quote"])
        return None

    contradictions = []
    for found in answer["contradictions"]:
        first, second = locate(found["first"]), locate(found["second"])
        if first and second and first != second:
            why = one_line(found["why"], 300)
            contradictions.append(Contradiction(min(first, second), max(first, second), why))
    gaps = []
    for gap in answer["gaps"]:
        if quote := locate(gap):
            gaps.append(Gap(quote, one_line(gap["question"], 300)))
    return Review(tuple(contradictions), tuple(gaps))


def combined(reviews: Sequence[Review]) -> Review:
    """Return the reviews as one. A finding that several groups gave is kept once."""
    pairs = {
        (found.first, found.second): found for part in reviews for found in part.contradictions
    }
    gaps = {found.quote: found for part in reviews for found in part.gaps}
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

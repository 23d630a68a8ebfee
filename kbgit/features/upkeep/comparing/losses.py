"""Lists what a change would lose, by comparing the pages themselves before and after."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from kbgit.base.repositories import REPOSITORY
from kbgit.features.compile.language.sameness import said
from kbgit.features.upkeep.comparing.wording import claims, covers, without_links
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.page import Page
from kbgit.wiki.triggers import TRIGGERS

# When two pages are merged, these lists are joined.
LIST_KEYS = ("tags", "aliases", "questions", "refs", "sources", REPOSITORY, *TRIGGERS)
# These describe the page that goes, and would be false of the one that stays.
OWN_KEYS = (
    *("title", "type", "summary", "status", "stated_by", "accepted", "made_by", "pinned"),
    *("created", "updated", "verified", "anchors", "code_branch", "code_commit", *LIST_KEYS),
)
_KEPT: dict[str, Callable[[Page], Iterable[str]]] = {
    "source": lambda page: page.sources,
    "ref": lambda page: page.refs,
    "trigger": lambda page: (*page.applies_to, *page.commands, *page.errors),
    "evidence": lambda page: cited_ids(page.body),
    "property": lambda page: (
        f"{key}: {value}"
        for key in page.meta
        if key not in OWN_KEYS
        for value in page.values(key)
        if not value.startswith("[[")
    ),
}


@dataclass(frozen=True)
class Loss:
    kind: str  # fact, source, ref, trigger, evidence or property
    page: str
    text: str


def losses(before: Sequence[Page], after: Sequence[Page]) -> Iterator[Loss]:
    """Yield each fact, source, ref and the like that the pages had and no longer have."""
    yield from _lost_facts(before, after)
    for kind, values in _KEPT.items():
        kept = {value for page in after for value in values(page)}
        for page in before:
            yield from (Loss(kind, page.path, v) for v in values(page) if v not in kept)


def _lost_facts(before: Sequence[Page], after: Sequence[Page]) -> Iterator[Loss]:
    texts = [without_links(statement.text) for page in after for statement in claims(page)]
    verbatim = set(texts)
    for page in before:
        for statement in claims(page):
            if without_links(statement.text) not in verbatim and not covers(texts, statement.text):
                yield Loss("fact", page.path, said(statement.text))

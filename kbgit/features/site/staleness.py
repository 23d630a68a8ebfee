"""Freshness in the past, found by checking that day's pages against that day's code."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate, groupby
from operator import itemgetter

from kbgit.base.verdicts import worst
from kbgit.code.check import check
from kbgit.code.findings import OUTDATED, Claim
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions
from kbgit.features.site.pack_pages import Shelf
from kbgit.features.site.timeline import Node, Timeline
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.refs import anchors_by_ref, parse_refs

# The state of a page that names code, where it was not compared with any.
UNCHECKED = "unchecked"
UNANCHORED = "unanchored"

_MOST_SAMPLES, _FEWEST_SAMPLES = 24, 4
# Large vaults are sampled less often, to check about this many pages in all.
_PAGE_CHECKS = 20_000

Sample = tuple[float, int, int]  # a time, its stale pages, and its pages that name code
Span = tuple[int, int]  # a first and a last step
States = list[tuple[int, str]]  # one page's state, from each step on
_Claims = list[tuple[int, list[Claim]]]  # one page's claims, likewise


class Past:
    def __init__(self, timeline: Timeline, shelf: Shelf, repository: Repository) -> None:
        self._repository, self._versions = repository, Versions()
        self._times = [step.time for step in timeline.steps]
        nodes = (node for node in timeline.nodes if node.shelf is shelf and is_page(node.path))
        self._pages = {node: past for node in nodes if (past := self._claims_over_time(node))}
        budget = _PAGE_CHECKS // max(len(self._pages), 1)
        self._count = min(max(budget, _FEWEST_SAMPLES), _MOST_SAMPLES)
        head = repository.head if self._pages else ""
        log = head and repository.git("rev-list", "--first-parent", "--timestamp", head)
        rows = [line.split() for line in log.splitlines()]
        # Oldest first. A commit is no later than its child, whatever its clock said.
        self._dates = list(accumulate((int(date) for date, _ in rows), min))[::-1]
        self._commits = [commit for _, commit in reversed(rows)]
        self._found: dict[str, dict[Claim, str]] = {}

    def samples(self, now: float) -> Iterator[Sample]:
        """At even times, since pages also go stale while the vault does not change."""
        start = self._times[self._first_step()] if self._pages else now
        for moment in (start + (now - start) * n / self._count for n in range(self._count)):
            if commit := self._code_at(moment):
                step = bisect_right(self._times, moment) - 1
                groups = list(filter(None, (_at(page, step) for page in self._pages.values())))
                states = self._check(commit, {claim for group in groups for claim in group})
                stale = sum(any(states[claim] in OUTDATED for claim in g) for g in groups)
                yield moment, stale, len(groups)

    def states(self) -> tuple[dict[Node, States], list[Span]]:
        """Each page's states before the present, and the steps at which they were checked.

        Between those, a page keeps its last state until its claims change.
        """
        spans = self._spans()
        checked = {}
        for (first, last), commit in spans.items():
            during = (_during(page, first, last) for page in self._pages.values())
            claims = {claim for page in during for _, group in page for claim in group}
            checked[first, last] = self._check(commit, claims)
        return {node: _states(page, checked) for node, page in self._pages.items()}, list(spans)

    def _spans(self) -> dict[Span, str]:
        """Runs of steps that saw the same commit of the code; of many runs, an even choice."""
        steps = range(self._first_step(), len(self._times) - 1) if self._pages else ()
        runs = groupby(steps, lambda step: self._code_at(self._times[step]))
        spans = [((run[0], run[-1]), code) for code, same in runs if code and (run := list(same))]
        count = min(len(spans), 2 * self._count)
        return dict(spans[number * len(spans) // count] for number in range(count))

    def _first_step(self) -> int:
        return min(step for page in self._pages.values() for step, claims in page if claims)

    def _code_at(self, moment: float) -> str:
        """A shallow clone may have no code that old."""
        earlier = bisect_right(self._dates, moment)
        return self._commits[earlier - 1] if earlier else ""

    def _check(self, commit: str, claims: Collection[Claim]) -> Mapping[Claim, str]:
        known = self._found.setdefault(commit, {})
        if new := [claim for claim in claims if claim not in known]:
            findings = check(Tree(self._repository, commit), self._versions, new)
            known.update((claim, finding.state) for claim, finding in findings.items())
        return known

    def _claims_over_time(self, node: Node) -> _Claims:
        found = [(step, _claims(page, self._times[step])) for step, page in node.pages()]
        return found if any(claims for _, claims in found) else []


def unchecked_states(node: Node) -> States:
    """For a page with no code at hand."""
    return _states([(step, _claims(page, 0)) for step, page in node.pages()], {})


def _claims(page: Page | None, time: float) -> list[Claim]:
    if page is None or not page.is_current or not page.refs:
        return []
    anchors = anchors_by_ref(page.anchors)
    return [Claim(ref, tuple(anchors.get(ref, ())), time) for ref in parse_refs(page.refs)]


def _at(page: _Claims, step: int) -> list[Claim]:
    versions = bisect_right(page, step, key=itemgetter(0))
    return page[versions - 1][1] if versions else []


def _during(page: _Claims, first: int, last: int) -> _Claims:
    start, stop = (bisect_left(page, step + 1, key=itemgetter(0)) for step in (first, last))
    return [(first, _at(page, first)), *page[start:stop]]


def _states(page: _Claims, checked: Mapping[Span, Mapping[Claim, str]]) -> States:
    by_step = {step: UNCHECKED if claims else UNANCHORED for step, claims in page}
    for span, found in checked.items():
        by_step |= {step: worst(found[c] for c in claims) for step, claims in _during(page, *span)}
    changes = [next(same) for _, same in groupby(sorted(by_step.items()), itemgetter(1))]
    return changes[1:] if changes[0][1] == UNANCHORED else changes

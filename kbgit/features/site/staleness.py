"""Freshness in the past, found by checking that day's pages against that day's code."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from kbgit.base.repositories import differ
from kbgit.base.verdicts import worst
from kbgit.code.check import check
from kbgit.code.findings import OUTDATED, Claim
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions
from kbgit.features.site.timeline import Node, Timeline
from kbgit.features.site.vault_reader import VaultReader
from kbgit.vault.progress import OnStep
from kbgit.wiki.keywords import keywords_of
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.refs import anchors_by_ref, parse_refs

# The state of a page that names code, where it was not compared with any.
UNCHECKED = "unchecked"
UNANCHORED = "unanchored"

_MOST_SAMPLES = 24
_FEWEST_SAMPLES = 4
# Large vaults are sampled less often, to check about this many pages in all.
_PAGE_CHECKS = 20_000


class Sample(NamedTuple):
    """One point of the staleness plot."""

    time: float
    stale_pages: int
    pages_naming_code: int


class Span(NamedTuple):
    """Consecutive steps, during which the code was at one commit."""

    first: int
    last: int


class StateChange(NamedTuple):
    step: int
    state: str


class _Version(NamedTuple):
    """What a page claimed about the code, from this step on."""

    step: int
    claims: list[Claim]


class PastFreshness:
    """Checks old versions of one vault's pages, and keeps each answer for the next question."""

    def __init__(
        self,
        timeline: Timeline,
        vault: VaultReader,
        repository: Repository,
        on_step: OnStep,
        own_marks: Sequence[str],
    ) -> None:
        self._repository = repository
        self._on_step = on_step
        self._code_versions = Versions()
        self._states_by_commit: dict[str, dict[Claim, str]] = {}
        self._times = [step.time for step in timeline.steps]
        self._pages: dict[Node, list[_Version]] = {}
        for node in timeline.nodes:
            if node.vault is vault and is_page(node.path):
                if differ(node.page.repositories, own_marks):
                    continue
                versions = [
                    _Version(step, _claims(page, self._times[step])) for step, page in node.pages()
                ]
                if any(version.claims for version in versions):
                    self._pages[node] = versions
        affordable = _PAGE_CHECKS // max(len(self._pages), 1)
        self._sample_count = min(max(affordable, _FEWEST_SAMPLES), _MOST_SAMPLES)
        self._code_dates, self._code_commits = (
            _code_history(repository) if self._pages else ([], [])
        )

    def samples(self, now: float) -> Iterator[Sample]:
        """Yield samples at even times, since pages also go stale while the vault is unchanged."""
        if not self._pages:
            return
        start = self._times[self._first_step()]
        for number in range(self._sample_count):
            moment = start + (now - start) * number / self._sample_count
            if commit := self._code_at(moment):
                yield self._sample(moment, commit)
            self._on_step("Plotting staleness", number + 1, self._sample_count)

    def states(self) -> tuple[dict[Node, list[StateChange]], list[Span]]:
        """Return each page's states before the present, and the steps at which they were checked.

        Between those, a page keeps its last state until its claims change.
        """
        spans = self._spans()
        checked = {}
        for span, commit in spans.items():
            claims = {
                claim
                for versions in self._pages.values()
                for version in _versions_during(versions, span)
                for claim in version.claims
            }
            checked[span] = self._check(commit, claims)
            self._on_step("Checking old code", len(checked), len(spans))
        states = {node: _state_changes(versions, checked) for node, versions in self._pages.items()}
        return states, list(spans)

    def _sample(self, moment: float, commit: str) -> Sample:
        step = bisect_right(self._times, moment) - 1
        pages = [claims for each in self._pages.values() if (claims := _claims_at(each, step))]
        states = self._check(commit, {claim for claims in pages for claim in claims})
        stale = sum(any(states[claim] in OUTDATED for claim in claims) for claims in pages)
        return Sample(moment, stale, len(pages))

    def _spans(self) -> dict[Span, str]:
        """Return each span with its commit of the code. Of too many spans, an even choice."""
        if not self._pages:
            return {}
        steps = range(self._first_step(), len(self._times) - 1)
        spans = []
        for commit, group in groupby(steps, lambda step: self._code_at(self._times[step])):
            run = list(group)
            if commit:
                spans.append((Span(run[0], run[-1]), commit))
        count = min(len(spans), 2 * self._sample_count)
        return dict(spans[number * len(spans) // count] for number in range(count))

    def _first_step(self) -> int:
        """Return the first step at which any page named code."""
        versions = (version for each in self._pages.values() for version in each)
        return min(version.step for version in versions if version.claims)

    def _code_at(self, moment: float) -> str:
        """Return the project's commit at that time, or "" if a shallow clone has none that old."""
        earlier = bisect_right(self._code_dates, moment)
        return self._code_commits[earlier - 1] if earlier else ""

    def _check(self, commit: str, claims: Collection[Claim]) -> Mapping[Claim, str]:
        known = self._states_by_commit.setdefault(commit, {})
        if new := [claim for claim in claims if claim not in known]:
            findings = check(Tree(self._repository, commit), self._code_versions, new)
            known.update((claim, finding.state) for claim, finding in findings.items())
        return known


def unchecked_states(node: Node) -> list[StateChange]:
    """Return the past states of a page whose code is not at hand."""
    return _state_changes([_Version(step, _claims(page, 0)) for step, page in node.pages()], {})


def _code_history(repository: Repository) -> tuple[list[int], list[str]]:
    """Return the times and the ids of the current branch's commits, oldest first."""
    if not repository.head:
        return [], []
    log = repository.git("rev-list", "--first-parent", "--timestamp", repository.head)
    rows = [line.split() for line in log.splitlines()]
    # A commit is no later than its child, whatever its clock said.
    dates = list(accumulate((int(date) for date, _ in rows), min))
    return dates[::-1], [commit for _, commit in reversed(rows)]


def _claims(page: Page | None, time: float) -> list[Claim]:
    if page is None or not page.is_current or not page.refs:
        return []
    anchors, keywords = anchors_by_ref(page.anchors), keywords_of(page)
    return [Claim.of(ref, anchors.get(ref, ()), time, keywords) for ref in parse_refs(page.refs)]


def _count_up_to(versions: list[_Version], step: int) -> int:
    return bisect_right(versions, step, key=lambda version: version.step)


def _claims_at(versions: list[_Version], step: int) -> list[Claim]:
    count = _count_up_to(versions, step)
    return versions[count - 1].claims if count else []


def _versions_during(versions: list[_Version], span: Span) -> list[_Version]:
    """Return the version that the span starts with, and those written during it."""
    later = versions[_count_up_to(versions, span.first) : _count_up_to(versions, span.last)]
    return [_Version(span.first, _claims_at(versions, span.first)), *later]


def _state_changes(
    versions: list[_Version], checked: Mapping[Span, Mapping[Claim, str]]
) -> list[StateChange]:
    """Return the steps at which a page's state changed. It starts as naming no code."""
    by_step = {step: UNCHECKED if claims else UNANCHORED for step, claims in versions}
    for span, states in checked.items():
        for step, claims in _versions_during(versions, span):
            by_step[step] = worst(states[claim] for claim in claims)
    changes = []
    previous = UNANCHORED
    for step, state in sorted(by_step.items()):
        if state != previous:
            changes.append(StateChange(step, state))
        previous = state
    return changes

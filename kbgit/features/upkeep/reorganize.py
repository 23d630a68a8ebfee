"""Proposes merges, splits, retirements, tags and links. Code finds them; a model judges some."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from kbgit.base.errors import UsageError
from kbgit.code.findings import GONE
from kbgit.features.check.lint_folder import without_collection
from kbgit.features.freshness.states import check_pages
from kbgit.features.packs.versions import latest_versions
from kbgit.features.upkeep.asking import MOST_ASKED, Asker, Progress
from kbgit.features.upkeep.candidates import Health, describe_health, find_candidates, health
from kbgit.features.upkeep.judging import judge, sparing_persons
from kbgit.features.upkeep.proposals import UpkeepItem, numbered, planned, propose, waiting_steps
from kbgit.features.upkeep.steps import CONNECT, KINDS, LINK, MERGE, RETIRE, SPLIT, Step, stamped
from kbgit.features.upkeep.survey import Survey
from kbgit.vault.models import model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.publish import begin
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.page import page_name
from kbgit.wiki.snapshot import Snapshot

# More links than this would bury the items that need thought.
_MOST_LINKS = 25


@dataclass(frozen=True)
class Candidate:
    kind: str
    reason: str
    pages: tuple[str, ...]


@dataclass(frozen=True)
class Reorganized:
    outcome: Outcome
    items: tuple[UpkeepItem, ...]
    before: Health
    after: Health
    undecided: tuple[Candidate, ...]  # found by code, and not judged by a model
    failed: tuple[str, ...]  # what the model gave no usable answer for, and why


def reorganize(
    ws: Workspace,
    *,
    only: Collection[str] = (),
    limit: int = MOST_ASKED,
    accept: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    on_step: OnStep = ignore_steps,
) -> Reorganized:
    """Propose a fix for each fault in the wiki, or with `accept` commit the fixes.

    `only` names kinds of item, and `limit` bounds the candidates that the model is shown.
    """
    _check_kinds(only)
    base = begin(ws, dry_run)
    asker = Asker(ws, model_for(ws), limit, progress)
    survey, found = candidates(ws, base)
    found = _not_refused(base, found, asker)
    wanted = [step for step in found if not only or step.kind in only]
    steps, undecided = _decided(base, wanted, waiting_steps(ws, "reorganize", base), asker, on_step)
    if accept:
        steps = [sparing_persons(base, step) for step in steps]
    edits, applied = planned(ws, base, steps)
    judged = {step.key: step for step in steps}
    before = after = health(survey, _faults(found, judged))
    if edits:
        result = base.with_edits(edits)
        survey, left = candidates(ws, result, survey)
        after = health(survey, _faults(_not_refused(result, left, asker), {}))
    change = _empty_change(base, describe_health(before, after), asker)
    return Reorganized(
        propose(ws, change, base, steps, accept=accept, only=only, dry_run=dry_run),
        numbered(applied),
        before,
        after,
        tuple(Candidate(step.kind, step.reason, step.pages) for step in undecided),
        tuple(asker.failed),
    )


def _check_kinds(kinds: Collection[str]) -> None:
    for kind in kinds:
        if kind not in KINDS:
            raise UsageError(f"{kind} is not a kind of item", f"use one of {', '.join(KINDS)}")


def _empty_change(base: Snapshot, health_line: str, asker: Asker) -> Change:
    """Return the change that the steps' edits will be put in."""
    change = Change("reorganize", f"Reorganise the wiki\n\n{health_line}", base.commit, {})
    if asker.model and asker.model.calls:
        return replace(change, model=asker.model.name, cost=asker.model.cost)
    return change


@without_collection()
def candidates(
    ws: Workspace, snapshot: Snapshot, earlier: Survey | None = None
) -> tuple[Survey, list[Step]]:
    """Survey the snapshot, and return the survey with every fault that code finds in it."""
    pages = [page for page in snapshot.pages() if page.refs and page.is_current]
    gone = {
        report.path: report.describe()
        for report in (check_pages(ws, pages) if pages else ())
        if report.refs and all(finding.state == GONE for finding in report.refs)
    }
    survey = Survey(snapshot, gone, earlier)
    in_packs = {tag for pack in latest_versions(snapshot).values() for tag in pack.scope.tags}
    return survey, find_candidates(survey, in_packs)


def _not_refused(snapshot: Snapshot, found: Sequence[Step], asker: Asker) -> list[Step]:
    """Return the steps that no person has rejected and the model has not declined."""
    return [
        step
        for step in found
        if not ledger.is_rejected(snapshot, step.key)
        and not (_is_for_a_model(step) and asker.has_declined(_question_key(snapshot, step)))
    ]


def _faults(found: Sequence[Step], judged: dict[str, Step]) -> list[Step]:
    """Return the steps that count against the vault's health: sure, or confirmed by a model."""
    faults: dict[str, Step] = {}
    for step in found:
        if step.is_sure:
            faults.setdefault(step.key, step)
        elif step.key in judged:
            faults.setdefault(step.key, judged[step.key])
    return list(faults.values())


def _is_for_a_model(step: Step) -> bool:
    return not step.is_sure or step.kind == SPLIT


def _question_key(snapshot: Snapshot, step: Step) -> str:
    return f"{step.key} {stamped(snapshot, step).seen}"


def _decided(
    base: Snapshot, found: Sequence[Step], waiting: Sequence[Step], asker: Asker, on_step: OnStep
) -> tuple[list[Step], list[Step]]:
    """Return the steps to propose, and the candidates that nobody has judged."""
    decisions = _Decisions(base, waiting, asker)
    for index, candidate in enumerate(found):
        on_step("Judging candidates", index, len(found))
        if candidate.kind in (LINK, CONNECT):
            decisions.add_link(candidate)
        elif _is_for_a_model(candidate):
            decisions.add_if_model_agrees(candidate)
        else:
            decisions.add(candidate)
    return list(decisions.steps.values()), decisions.undecided


class _Decisions:
    """The steps that one run has chosen so far."""

    def __init__(self, base: Snapshot, waiting: Sequence[Step], asker: Asker) -> None:
        self.steps: dict[str, Step] = {}
        self.undecided: list[Step] = []
        self._base = base
        self._asker = asker
        self._answered = {s.key: s for s in waiting if s.kind in (MERGE, SPLIT, RETIRE)}
        # A model's answer is about pages as they are, so each page gets one such change in a run.
        self._judged_pages: set[str] = set()
        self._link_counts: Counter[str] = Counter()

    def add(self, step: Step) -> None:
        self.steps.setdefault(step.key, step)

    def add_link(self, step: Step) -> None:
        self._link_counts[step.kind] += 1
        if self._link_counts[step.kind] > _MOST_LINKS:
            return
        retired = {other.pages[0] for other in self.steps.values() if other.kind == RETIRE}
        if retired.isdisjoint(step.pages):
            self.add(step)

    def add_if_model_agrees(self, candidate: Step) -> None:
        if not self._judged_pages.isdisjoint(candidate.pages):
            return
        step = self._verdict(candidate)
        if step:
            self._judged_pages.update(step.pages)
            self.add(step)
        elif not self._asker.has_declined(_question_key(self._base, candidate)):
            self.undecided.append(candidate)

    def _verdict(self, candidate: Step) -> Step | None:
        """Return an earlier run's answer, or the model's, or the candidate if code is sure."""
        if candidate.key in self._answered and (self._asker.model or not candidate.is_sure):
            return self._answered[candidate.key]
        if not self._asker.can_ask:
            return candidate if candidate.is_sure else None
        what = " and ".join(map(page_name, reversed(candidate.pages)))
        question = partial(judge, snapshot=self._base, step=candidate)
        return self._asker.ask(_question_key(self._base, candidate), what, question)

"""Proposes merges, splits, retirements, tags and links. Code finds them; a model judges some."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from kbgit.base.errors import UsageError
from kbgit.code.findings import GONE
from kbgit.features.check.lint_folder import without_collection
from kbgit.features.disputes.noticing import raise_disputes
from kbgit.features.freshness.states import check_pages
from kbgit.features.packs.versions import latest_versions
from kbgit.features.upkeep.asking import MOST_ASKED, Asker, Progress
from kbgit.features.upkeep.candidates import Health, describe_health, find_candidates, health
from kbgit.features.upkeep.deciding import decided, is_for_a_model, question_key
from kbgit.features.upkeep.fixes.rivals import contradiction_in
from kbgit.features.upkeep.judging import sparing_persons
from kbgit.features.upkeep.proposals import UpkeepItem, numbered, planned, propose, waiting_steps
from kbgit.features.upkeep.steps import (
    DISPUTE,
    KINDS,
    MERGE,
    Step,
)
from kbgit.features.upkeep.survey import Survey
from kbgit.vault.models import model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.publish import begin
from kbgit.vault.related.meaning import similar_pairs
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Snapshot

_LOOKING = "Comparing pages"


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
    disputes: tuple[Candidate, ...] = ()  # pages that contradict each other, now marked so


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
    on_step(_LOOKING, 0, 1)
    survey, found = candidates(ws, base)
    on_step(_LOOKING, 1, 1)
    found = _not_refused(base, found, asker)
    wanted = [step for step in found if _is_wanted(step, only)]
    steps, undecided = decided(base, wanted, waiting_steps(ws, "reorganize", base), asker, on_step)
    disputes = _raise_disputes(ws, base, steps, dry_run)
    steps = [step for step in steps if step.kind != DISPUTE and set(only) != {DISPUTE}]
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
        disputes,
    )


def _raise_disputes(
    ws: Workspace, base: Snapshot, steps: Sequence[Step], dry_run: bool
) -> tuple[Candidate, ...]:
    """Commit the disputes among the steps, and return them."""
    disputes = [step for step in steps if step.kind == DISPUTE]
    if disputes and not dry_run:
        raise_disputes(ws, [contradiction_in(base, step) for step in disputes])
    return tuple(Candidate(step.kind, step.reason, step.pages) for step in disputes)


def _is_wanted(step: Step, only: Collection[str]) -> bool:
    may_be_a_dispute = step.kind == MERGE and not step.is_sure
    return not only or step.kind in only or (DISPUTE in only and may_be_a_dispute)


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
    if earlier:
        survey = Survey(snapshot, gone, earlier.profiler, earlier.similar)
    else:
        survey = Survey(snapshot, gone, similar=similar_pairs(ws))
    in_packs = {tag for pack in latest_versions(snapshot).values() for tag in pack.scope.tags}
    return survey, find_candidates(survey, in_packs)


def _not_refused(snapshot: Snapshot, found: Sequence[Step], asker: Asker) -> list[Step]:
    """Return the steps that no person has rejected and the model has not declined."""
    return [
        step
        for step in found
        if not ledger.is_rejected(snapshot, step.key)
        and not (is_for_a_model(step) and asker.has_declined(question_key(snapshot, step)))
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

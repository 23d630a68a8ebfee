"""Proposes merges, splits, retirements, tags and links. Code finds them; a model judges some."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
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
    """`only` names kinds of item, and `limit` bounds the candidates that the model is shown."""
    if wrong := [kind for kind in only if kind not in KINDS]:
        raise UsageError(f"{wrong[0]} is not a kind of item", f"use one of {', '.join(KINDS)}")
    base = begin(ws, dry_run)
    asker = Asker(ws, model_for(ws), limit, progress)
    survey, found = candidates(ws, base)
    found = _open(base, found, asker)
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
        after = health(survey, _faults(_open(result, left, asker), {}))
    model = asker.model
    change = Change(
        "reorganize",
        f"Reorganise the wiki\n\n{describe_health(before, after)}",
        base.commit,
        {},
        model=model.name if model and model.calls else "",
        cost=model.cost if model else 0.0,
    )
    return Reorganized(
        propose(ws, change, base, steps, accept=accept, only=only, dry_run=dry_run),
        numbered(applied),
        before,
        after,
        tuple(Candidate(step.kind, step.reason, step.pages) for step in undecided),
        tuple(asker.failed),
    )


@without_collection()
def candidates(
    ws: Workspace, snapshot: Snapshot, earlier: Survey | None = None
) -> tuple[Survey, list[Step]]:
    pages = [page for page in snapshot.pages() if page.refs and page.is_current]
    gone = {
        report.path: report.describe()
        for report in (check_pages(ws, pages) if pages else ())
        if report.refs and all(finding.state == GONE for finding in report.refs)
    }
    survey = Survey(snapshot, gone, earlier)
    in_packs = {tag for pack in latest_versions(snapshot).values() for tag in pack.scope.tags}
    return survey, find_candidates(survey, in_packs)


def _open(snapshot: Snapshot, found: Sequence[Step], asker: Asker) -> list[Step]:
    """Without what a person refused, or the model left alone."""
    return [
        step
        for step in found
        if not ledger.is_rejected(snapshot, step.key)
        and not (_is_for_a_model(step) and asker.has_declined(_question(snapshot, step)))
    ]


def _faults(found: Sequence[Step], judged: dict[str, Step]) -> list[Step]:
    """A doubt counts against the vault's health only once a model has borne it out."""
    settled = (step if step.is_sure else judged.get(step.key) for step in found)
    return list({step.key: step for step in reversed([*settled]) if step}.values())


def _is_for_a_model(step: Step) -> bool:
    return not step.is_sure or step.kind == SPLIT


def _question(snapshot: Snapshot, step: Step) -> str:
    return f"{step.key} {stamped(snapshot, step).seen}"


def _decided(
    base: Snapshot, found: Sequence[Step], waiting: Sequence[Step], asker: Asker, on_step: OnStep
) -> tuple[list[Step], list[Step]]:
    """The steps to propose, and the candidates that nobody has judged."""
    answered = {step.key: step for step in waiting if step.kind in (MERGE, SPLIT, RETIRE)}
    steps: dict[str, Step] = {}
    undecided = []
    # A model's answer is about pages as they are, so each page gets one such change in a run.
    busy: set[str] = set()
    links: Counter[str] = Counter()
    for index, candidate in enumerate(found):
        on_step("Judging candidates", index, len(found))
        step: Step | None = candidate
        if candidate.kind in (LINK, CONNECT):
            links[candidate.kind] += 1
            retired = (s.pages[0] for s in steps.values() if s.kind == RETIRE)
            if links[candidate.kind] > _MOST_LINKS or not {*retired}.isdisjoint(candidate.pages):
                continue
        elif _is_for_a_model(candidate):
            if not busy.isdisjoint(candidate.pages):
                continue
            step = answered.get(candidate.key) if asker.model or not candidate.is_sure else None
            step = step or _asked(base, candidate, asker)
            if step:
                busy.update(step.pages)
            elif not asker.has_declined(_question(base, candidate)):
                undecided.append(candidate)
        if step:
            steps.setdefault(step.key, step)
    return list(steps.values()), undecided


def _asked(base: Snapshot, step: Step, asker: Asker) -> Step | None:
    if not asker.can_ask:
        return step if step.is_sure else None
    what = " and ".join(map(page_name, reversed(step.pages)))
    return asker.ask(_question(base, step), what, partial(judge, snapshot=base, step=step))

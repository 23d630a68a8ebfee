"""The worker's refresh. It goes by the default branch, so that work in progress costs nothing."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.code.anchors import Anchorer
from kbgit.code.trees import Tree
from kbgit.features.freshness.claims import pages_to_check
from kbgit.features.freshness.refresh import (
    Answers,
    ask_about,
    find_cases,
    publish_decisions,
    reasons_to_skip,
)
from kbgit.features.freshness.refresh_answer import CONFIRM, PAGES_PER_BATCH
from kbgit.features.freshness.refresh_approval import keeps_what_people_said
from kbgit.features.freshness.refresh_cases import Case, Decision, moved_refs
from kbgit.features.freshness.states import open_code
from kbgit.features.freshness.verify import names_or_count
from kbgit.llm.errors import Paused
from kbgit.store.proposals import list_proposals
from kbgit.vault.models import model_for
from kbgit.vault.publish import begin, publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot

# The worker's other tasks, and captures, wait while this one runs.
_PAGES_PER_RUN = 2 * PAGES_PER_BATCH
# Code that has just changed usually changes again, and a stale page is labelled meanwhile.
_HOURS_BETWEEN_ROUNDS = 24
_HOURS_AFTER_COMPILE = 24


class _Progress(NamedTuple):
    finished_inputs: str = ""  # what the last run that left nothing undone was looking at
    unanswered: tuple[str, ...] = ()  # the keys of the cases that got no usable answer
    last_round: str = ""  # when the model was last asked about all that was due


def refresh_unattended(ws: Workspace) -> None:
    """Follow moved code and, if there is a model and a round is due, have it judge stale pages.

    Does nothing if the default branch, the vault, the model and the hour are as they last were.
    """
    if ws.checkout is None or ws.settings.text("compile.when") == "manual":
        return
    if not pages_to_check(ws):
        return
    progress = _read_progress(ws)
    with open_code(ws) as repository:
        tip = repository.default_branch
        model = model_for(ws, unattended=True)
        hour = clock.now().partition(":")[0]
        inputs = f"{tip} {ws.store.head()} {model and model.name} {hour}"
        if not tip or inputs == progress.finished_inputs:
            return
        base = begin(ws)
        anchorer = Anchorer(Tree(repository, tip))
        cases = find_cases(ws, base, anchorer)
        if _follow_moved_code(ws, base, anchorer, cases):
            base = begin(ws)
            cases = find_cases(ws, base, anchorer)
        # A page that got no usable answer waits until it, or its code, changes again.
        unanswered = tuple(case.key for case in cases if case.key in progress.unanswered)
        progress = _Progress(inputs, unanswered, progress.last_round)
        due = _cases_due(ws, base, cases, progress) if model else []
        if model is None or not due:
            _write_progress(ws, progress)
            return
        answers = ask_about(ws, base, anchorer, model, due[:_PAGES_PER_RUN])
        decisions = [_without_needless_approval(ws, decision) for decision in answers.decisions]
        decisions = [decision for decision in decisions if not _is_needless_question(decision)]
        publish_decisions(ws, base, model, decisions, dry_run=False)
    _finish_round(ws, progress, due, replace(answers, decisions=decisions))


def _follow_moved_code(
    ws: Workspace, base: Snapshot, anchorer: Anchorer, cases: list[Case]
) -> bool:
    """Commit new refs where code has moved and is otherwise the same. Return whether any had."""
    moved = [case for case in cases if case.has_only_moved]
    edits = {case.page.path: moved_refs(base, anchorer, case) for case in moved}
    if edits:
        reason = f"Follow moved code in {names_or_count(list(edits))}"
        publish(ws, Change("refresh", reason, base.commit, edits))
    return bool(edits)


def _cases_due(ws: Workspace, base: Snapshot, cases: list[Case], progress: _Progress) -> list[Case]:
    """Return the cases to ask the model about now: a round a day, or sooner for a full batch."""
    outdated = [case for case in cases if case.has_changed]
    skipped = reasons_to_skip(ws, base, outdated, asked_for=False)
    # One question about a page is enough for a person, however often its code changes meanwhile.
    proposed = {
        path
        for proposal in list_proposals(ws.store)
        if proposal.change.op == "refresh"
        for path in proposal.change.edits
    }
    due = [
        case
        for case in outdated
        if case.page.path not in skipped
        and case.page.path not in proposed
        and case.key not in progress.unanswered
        and (case.names or not _was_just_compiled(case.page))
    ]
    if len(due) < PAGES_PER_BATCH and _is_within(_HOURS_BETWEEN_ROUNDS, progress.last_round):
        return []
    return due


def _was_just_compiled(page: Page) -> bool:
    """Return True for a page whose subject is probably still being worked on."""
    return bool(page.value("made_by")) and _is_within(_HOURS_AFTER_COMPILE, page.updated)


def _is_within(hours: int, time: str) -> bool:
    then, now = clock.parse_time(time), clock.parse_time(clock.now())
    return then is not None and now is not None and abs(now - then) < timedelta(hours=hours)


def _without_needless_approval(ws: Workspace, decision: Decision) -> Decision:
    case = decision.case
    if decision.approval and keeps_what_people_said(ws, case.page, decision.judgement, case.names):
        return replace(decision, approval="")
    return decision


def _is_needless_question(decision: Decision) -> bool:
    """Return True if a person would be asked about a page in which nobody has found a fault."""
    is_confirmed = decision.judgement.verdict == CONFIRM
    return bool(decision.approval) and is_confirmed and not decision.case.is_outdated


def _finish_round(ws: Workspace, progress: _Progress, due: list[Case], answers: Answers) -> None:
    """Record how far the round got. Raise the error that ended it, unless that was a pause."""
    if answers.interruption:
        _write_progress(ws, _Progress(unanswered=progress.unanswered))
        if not isinstance(answers.interruption, Paused):
            raise answers.interruption
        return
    decided = {decision.case.key for decision in answers.decisions}
    failed = [case.key for case in due[:_PAGES_PER_RUN] if case.key not in decided]
    unanswered = (*progress.unanswered, *failed)
    if len(due) > _PAGES_PER_RUN:
        _write_progress(ws, _Progress(unanswered=unanswered))
    else:
        _write_progress(ws, _Progress(progress.finished_inputs, unanswered, clock.now()))


def _read_progress(ws: Workspace) -> _Progress:
    stored = read_cache(ws.places.in_cache(local_files.REFRESHED))
    if isinstance(stored, tuple):
        return _Progress(*stored)
    return _Progress()


def _write_progress(ws: Workspace, progress: _Progress) -> None:
    with suppress(OSError):
        write_cache(ws.places.in_cache(local_files.REFRESHED), tuple(progress))

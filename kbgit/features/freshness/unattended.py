"""The worker's refresh. It goes by the default branch, so that work in progress costs nothing."""

from contextlib import suppress

from kbgit.base import local_files
from kbgit.base.files import read_cache, write_cache
from kbgit.code.anchors import Anchorer
from kbgit.code.trees import Tree
from kbgit.features.freshness.claims import pages_with_refs
from kbgit.features.freshness.refresh import (
    Answers,
    ask_about,
    find_cases,
    publish_decisions,
    reasons_to_skip,
)
from kbgit.features.freshness.refresh_cases import Case, moved_refs
from kbgit.features.freshness.states import open_code
from kbgit.features.freshness.verify import names_or_count
from kbgit.llm.errors import Paused
from kbgit.vault.models import model_for
from kbgit.vault.publish import begin, publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Snapshot

# The worker's other tasks, and captures, wait while this one runs.
_PAGES_PER_RUN = 20


def refresh_unattended(ws: Workspace) -> None:
    """Follow moved code and, if there is a model, have it judge a batch of outdated pages.

    Does nothing if the default branch, the vault and the model are as the last full run saw them.
    """
    if ws.checkout is None or ws.settings.text("compile.when") == "manual":
        return
    if not pages_with_refs(ws):
        return
    finished_inputs, unanswered = _read_progress(ws)
    with open_code(ws) as repository:
        tip = repository.default_branch
        model = model_for(ws, unattended=True)
        inputs = f"{tip} {ws.store.head()} {model and model.name}"
        if not tip or inputs == finished_inputs:
            return
        base = begin(ws)
        anchorer = Anchorer(Tree(repository, tip))
        cases = find_cases(ws, base, anchorer)
        _follow_moved_code(ws, base, anchorer, cases)
        if model is None:
            _write_progress(ws, inputs, [])
            return
        due, unanswered = _cases_due(ws, base, cases, unanswered)
        batch = due[:_PAGES_PER_RUN]
        answers = ask_about(ws, base, anchorer, model, batch)
        publish_decisions(ws, base, model, answers.decisions, dry_run=False)
    _finish_run(ws, inputs, due, answers, unanswered)


def _follow_moved_code(
    ws: Workspace, base: Snapshot, anchorer: Anchorer, cases: list[Case]
) -> None:
    """Commit new refs for the pages whose code has moved and is otherwise the same."""
    moved = [case for case in cases if case.has_only_moved]
    edits = {case.page.path: moved_refs(base, anchorer, case) for case in moved}
    if edits:
        reason = f"Follow moved code in {names_or_count(list(edits))}"
        publish(ws, Change("refresh", reason, base.commit, edits))


def _cases_due(
    ws: Workspace, base: Snapshot, cases: list[Case], unanswered: list[str]
) -> tuple[list[Case], list[str]]:
    """Return the cases to ask the model about, and the `unanswered` keys that still apply.

    A page that got no usable answer waits until it, or its code, changes again.
    """
    outdated = [case for case in cases if case.is_outdated]
    skipped = reasons_to_skip(ws, base, outdated, asked_for=False)
    due = [
        case for case in outdated if case.page.path not in skipped and case.key not in unanswered
    ]
    return due, [case.key for case in outdated if case.key in unanswered]


def _finish_run(
    ws: Workspace, inputs: str, due: list[Case], answers: Answers, unanswered: list[str]
) -> None:
    """Record how far the run got. Raise the error that ended it, unless that was a pause."""
    if answers.interruption:
        _write_progress(ws, "", unanswered)
        if not isinstance(answers.interruption, Paused):
            raise answers.interruption
        return
    failed = [case.key for case in due if case.page.path in answers.failures]
    is_finished = len(due) <= _PAGES_PER_RUN
    _write_progress(ws, inputs if is_finished else "", unanswered + failed)


def _read_progress(ws: Workspace) -> tuple[str, list[str]]:
    """Return the inputs of the last full run, and the keys of the cases that got no answer."""
    stored = read_cache(ws.places.in_cache(local_files.REFRESHED))
    if not isinstance(stored, tuple):
        return "", []
    finished_inputs, unanswered = stored
    return finished_inputs, unanswered


def _write_progress(ws: Workspace, finished_inputs: str, unanswered: list[str]) -> None:
    with suppress(OSError):
        write_cache(ws.places.in_cache(local_files.REFRESHED), (finished_inputs, unanswered))

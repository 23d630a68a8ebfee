"""The one way to write: lint a change, then commit it or park it as a proposal."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure
from kbgit.base.paths import holds_repository
from kbgit.privacy.passages import public_part
from kbgit.privacy.screen import screened, screened_mixture
from kbgit.store import proposals, transaction
from kbgit.store.authorship import authorship_trailers
from kbgit.store.backup import keep_packed, update_backup
from kbgit.store.message import ITEM_KEY, format_message
from kbgit.store.unsaved import has_copies
from kbgit.vault.failures import record_failure
from kbgit.vault.filed_answers import outdated_answers, outdated_summaries
from kbgit.vault.hand_edits import HandEdits, find_hand_edits, save_held
from kbgit.vault.lint_gate import gate_errors, rejection
from kbgit.vault.outcome import Outcome
from kbgit.vault.renamed_edits import follow_renames
from kbgit.vault.safekeeping import copy_hand_edits
from kbgit.vault.steps import Moment, steps_at
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, page_changes, summarize
from kbgit.wiki.contradictions import lapsed_marks
from kbgit.wiki.page import UNTRUSTED_FOLDERS, page_name
from kbgit.wiki.snapshot import Edits, Snapshot, hash_blob

# A proposal's sources are committed at once, or the worker would propose the same again.
_NEVER_WAITS = (*UNTRUSTED_FOLDERS, ledger.CONSUMED)


@contextmanager
def writing(ws: Workspace, meanwhile: Callable[[], object] | None = None) -> Iterator[Snapshot]:
    """Hold the vault's lock, with hand edits committed. Make no model call inside."""
    with transaction.locked(ws.store):
        commit_hand_edits(ws, meanwhile=meanwhile)
        yield ws.head()


def begin(ws: Workspace, dry_run: bool = False) -> Snapshot:
    """Return the snapshot to work out a change against. The lock is free again on return."""
    if dry_run:
        return ws.head().with_edits(find_hand_edits(ws.store, ws.head()).passing)
    with writing(ws) as head:
        return head


def write(
    ws: Workspace, plan: Callable[[Snapshot], Change], dry_run: bool = False, approved: bool = False
) -> Outcome:
    """Run `plan` under the lock and publish its change."""
    if dry_run:
        base = begin(ws, dry_run=True)
        return _publish(ws, base, plan(base), dry_run, approved)
    # Linting the change will need the list of files and the schema.
    with writing(ws, meanwhile=lambda: ws.head().schema) as head:
        return _publish(ws, head, plan(head), dry_run, approved)


def publish(
    ws: Workspace, change: Change, dry_run: bool = False, approved: bool = False
) -> Outcome:
    """Publish a change that was worked out without the lock, merging if the vault has moved."""
    return write(ws, lambda head: rebased(ws, change, head), dry_run, approved)


def rebased(ws: Workspace, change: Change, head: Snapshot) -> Change:
    """Return `change` on top of `head`. An overlap with later work makes it need approval."""
    if change.base == head.commit:
        return change
    from kbgit.vault.merging.three_way import merge_snapshots

    base = ws.store.snapshot(change.base)
    if _was_compiled_meanwhile(change, base, head):
        return replace(change, base=head.commit, edits={})
    edits, conflicts = merge_snapshots(base, head, base.with_edits(change.edits))
    overlap = f"it overlaps later changes to {', '.join(conflicts)}" if conflicts else ""
    return replace(change, base=head.commit, edits=edits, approval=change.approval or overlap)


def _was_compiled_meanwhile(change: Change, base: Snapshot, head: Snapshot) -> bool:
    """Return True if another process has since compiled every source that `change` compiles."""
    records = [p for p, data in change.edits.items() if p.startswith(ledger.CONSUMED) and data]
    return bool(records) and all(path in head and path not in base for path in records)


def commit_hand_edits(
    ws: Workspace,
    message: str = "",
    op: str = "commit",
    meanwhile: Callable[[], object] | None = None,
) -> tuple[Outcome, HandEdits]:
    """Commit the edits on disk that pass lint, and keep a copy of those that fail.

    Returns what was committed, and every edit that was found. Needs the lock.
    `meanwhile` is called while git looks for them.
    """
    head = ws.head()
    found = find_hand_edits(ws.store, head, repair=True, meanwhile=meanwhile)
    if save_held(ws.store, found.held):
        back_up(ws)
    change = replace(hand_edit_change(head, found.passing, message), op=op)
    if change.edits:
        edits = {**change.edits, **outdated_summaries(head, change.edits)}
        edits |= lapsed_marks(head, edits)
        change = replace(change, edits={**edits, **outdated_answers(ws, head, edits)})
    outcome = describe(head, change)
    if change.edits:
        outcome = replace(outcome, commit=_commit(ws, head, change, found.seen))
    elif found.passing:  # Merged, they add nothing: only the files on disk lag.
        transaction.advance(ws.store, head.commit, head.commit, list(found.passing), found.seen)
    if found.any_dirty or has_copies(ws.places):
        copy_hand_edits(ws)
    return outcome, found


def commit_as_typed(ws: Workspace, found: HandEdits, paths: Collection[str]) -> None:
    """Commit these held edits with their faults, ahead of a commit that fixes them.

    A rollback of the fix then has the typed text to go back to. Needs the lock.
    """
    head = ws.head()
    _commit(ws, head, hand_edit_change(head, {p: found.held[p] for p in paths}), found.seen)


def hand_edit_change(head: Snapshot, edits: Edits, message: str = "") -> Change:
    """Return the change that commits `edits`. With no `message`, its subject names the pages."""
    names = [page_name(path) for path in edits]
    listed = ", ".join(names[:3])
    if len(names) > 3:
        listed += f" and {len(names) - 3} more"
    edits = _effective(head, edits)
    # What a person deletes must not come back with the next compile.
    edits = {**edits, **ledger.track_evidence(head, edits)}
    return Change("commit", screened(message) or f"Edit {listed} by hand", head.commit, edits)


def advance(ws: Workspace, old: str, new: str) -> None:
    """Move the branch to a commit that is already stored, as a pull does. Needs the lock."""
    _after_commit(ws, ws.store.snapshot(old), transaction.advance(ws.store, old, new))


def back_up(ws: Workspace) -> None:
    """Update the backup. A failure is only recorded, unless the vault itself has gone."""
    with _noting_failure(ws, "backup"):
        update_backup(ws.store, ws.places)
        return
    if not holds_repository(str(ws.store.git_dir)):
        raise KbError(
            f"{ws.vault} was deleted before the change was backed up",
            "run the command again, which restores the vault",
        )


def run_after_commit_steps(ws: Workspace) -> None:
    """Have features update what they keep outside the vault. A failure is recorded, not raised."""
    for name, step in steps_at(Moment.AFTER_COMMIT).items():
        with _noting_failure(ws, name):
            step(ws)


def describe(base: Snapshot, change: Change, dry_run: bool = False) -> Outcome:
    """Return the outcome of applying `change` to `base`, with no commit or proposal in it yet."""
    pages = page_changes(base, base.with_edits(change.edits), change.edits)
    return Outcome(
        op=change.op,
        subject=change.reason.partition("\n")[0],
        approval=change.approval,
        summary=summarize(pages),
        pages=tuple(page.path for page in pages),
        paths=tuple(sorted(path for path in change.edits if not path.startswith(ledger.LEDGER))),
        cost=change.cost,
        dry_run=dry_run,
    )


def _publish(
    ws: Workspace, head: Snapshot, change: Change, dry_run: bool, approved: bool
) -> Outcome:
    """Screen and lint the change, then commit it, or propose it if it needs approval."""
    change = replace(
        change,
        reason=screened_mixture(change.reason),
        base=head.commit,
        edits=_effective(head, _public(change.edits)),
    )
    if approved:
        change = replace(change, approval="")
    if not change.approval:
        change = _with_edits(change, lapsed_marks(head, change.edits))
        change = _with_edits(change, outdated_answers(ws, head, change.edits))
    _check_passes_lint(head, change)
    outcome = describe(head, change, dry_run)
    if dry_run or not (change.edits or change.merges):
        return outcome
    if change.approval:
        return replace(outcome, proposal=_propose(ws, head, change, outcome.subject))
    for step in steps_at(Moment.BEFORE_COMMIT).values():
        change = _with_edits(change, step(ws, head, change))
    return replace(outcome, commit=_commit(ws, head, change))


def _with_edits(change: Change, more: Edits) -> Change:
    return replace(change, edits={**change.edits, **more})


def _check_passes_lint(head: Snapshot, change: Change) -> None:
    errors = gate_errors(head, change.edits)
    if blocking := [error for error in errors if error.rule not in change.tolerates]:
        raise rejection(blocking)


def _propose(ws: Workspace, head: Snapshot, change: Change, subject: str) -> str:
    """Park the change for a person to review, commit its sources, and return the proposal's id."""
    at_once = _edits_that_never_wait(change.edits)
    proposal = proposals.park(ws.store, change)
    if at_once:
        reason = f"Propose {proposal}: {subject}"
        _commit(ws, head, replace(change, reason=reason, edits=at_once, trailers=(), items=()))
    else:
        _after_commit(ws, head, ())
    return proposal


def _edits_that_never_wait(edits: Edits) -> Edits:
    """Return a proposal's edits to sources, unless those are what a person is asked to approve."""
    to_sources = {path: data for path, data in edits.items() if path.startswith(_NEVER_WAITS)}
    deletes_a_source = any(
        data is None and not path.startswith(ledger.LEDGER) for path, data in to_sources.items()
    )
    if deletes_a_source or len(to_sources) == len(edits):
        return {}
    return to_sources


def _effective(head: Snapshot, edits: Edits) -> Edits:
    """Return those of the edits that change something."""
    return {
        path: data
        for path, data in edits.items()
        if head.blob_id(path) != ("" if data is None else hash_blob(data))
    }


def _public(edits: Edits) -> Edits:
    """Return `edits` without private passages. Secrets are left for the gate to refuse."""
    public = dict(edits)
    for path, data in edits.items():
        if data:
            public[path] = public_part(data) or b""
    return public


def _commit(
    ws: Workspace, head: Snapshot, change: Change, seen: Mapping[str, str] | None = None
) -> str:
    """Store the commit, move the branch to it, write its files, and return its id."""
    parents = [parent for parent in (head.commit, change.merges) if parent]
    # A rollback rejects these keys, or the same items would be proposed again.
    keys = tuple((ITEM_KEY, item.key) for item in change.items if item.key)
    trailers = (*change.trailers, *keys, *authorship_trailers(ws.places.id))
    message = format_message(replace(change, trailers=trailers))
    commit = ws.store.build_commit(parents, change.edits, message)
    try:
        transaction.advance(ws.store, head.commit, commit, list(change.edits), seen)
    except (OSError, KbError) as error:
        if ws.store.head() != commit:
            raise
        # The commit stands, and the journal has the next command write its files.
        record_failure(ws.places, "write", f"committed, but could not update the files: {error}")
    else:
        clear_failure(ws.places, "write")
    _after_commit(ws, head, list(change.edits))
    return commit


def _after_commit(ws: Workspace, before: Snapshot, changed: Collection[str]) -> None:
    """Update all that follows the branch: the backup, unsaved edits, caches and exports."""
    from kbgit.vault.caches.refresh import refresh_caches

    back_up(ws)
    with _noting_failure(ws, "hand-edits"):
        follow_renames(ws.store, before, changed)
    if has_copies(ws.places):
        copy_hand_edits(ws)
    keep_packed(ws.store)
    with _noting_failure(ws, "caches"):
        refresh_caches(ws, changed)
    run_after_commit_steps(ws)


@contextmanager
def _noting_failure(ws: Workspace, task: str) -> Iterator[None]:
    """Record a failure and go on, as what follows a commit must not make it seem to have failed."""
    try:
        yield
    except (OSError, KbError) as error:
        record_failure(ws.places, task, str(error))
    else:
        clear_failure(ws.places, task)

"""Compiles pending sources into pages, one commit for each. One bad source stops no other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure, failures
from kbgit.features.compile import attempts
from kbgit.features.compile.plan import Plan, plan_compile, plan_expiry
from kbgit.features.compile.refusal_log import record_refusals
from kbgit.features.compile.refusals import count_facts
from kbgit.llm.backends import OFFLINE
from kbgit.llm.errors import Paused, Unavailable
from kbgit.vault.failures import record_failure
from kbgit.vault.index import open_index
from kbgit.vault.models import Model, model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.progress import OnStep, ignore_steps
from kbgit.vault.publish import begin, describe, publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.note import NOTE_FOLDERS
from kbgit.wiki.snapshot import Snapshot

Progress = Callable[[str], None]
_TASK = "compile"


@dataclass(frozen=True)
class Compiled:
    outcomes: tuple[Outcome, ...] = ()
    sources: tuple[str, ...] = ()  # those that were compiled
    failed: tuple[tuple[str, str], ...] = ()  # (source, why); these stay pending
    paused: str = ""  # the cap or rate limit that stopped the run
    dropped: int = 0  # facts that a check refused
    cost: float = 0.0

    @property
    def commit(self) -> str | None:
        """The last commit made."""
        return next((o.commit for o in reversed(self.outcomes) if o.commit), None)

    @property
    def pages(self) -> tuple[str, ...]:
        done = (outcome for outcome in self.outcomes if not outcome.approval)
        return tuple(dict.fromkeys(page for outcome in done for page in outcome.pages))


@dataclass(frozen=True)
class Redo:
    """The steps with which `--redo` has a model read again what was captured with none."""

    # Returns the notes that were never committed, each with its date.
    uncommitted_notes: Callable[[Workspace, Snapshot], dict[str, str]]
    recapture: Callable[[Workspace, list[str]], list[Outcome]]


def compile_sources(
    ws: Workspace,
    only: Iterable[str] | None = None,
    *,
    redo: Redo | None = None,
    dry_run: bool = False,
    unattended: bool = False,
    progress: Progress | None = None,
    on_step: OnStep = ignore_steps,
) -> Compiled:
    """Compile the pending notes, or those of `only`. `redo` adds those compiled with no model."""
    model = model_for(ws, unattended)
    if redo and not model:
        raise KbError(
            "--redo needs a model, and the back end is offline",
            "choose one first, as in `kb config backend claude-code`",
        )
    run = _Run(ws, model, dry_run, begin(ws, dry_run))
    pending = ledger.pending_sources(run.snapshot)
    uncommitted = redo.uncommitted_notes(ws, run.snapshot) if redo and not dry_run else {}
    again = [*_compiled_offline(run.snapshot), *uncommitted] if redo else []
    wanted = {*pending, *again} if only is None else {*pending, *again}.intersection(only)
    dates = {path: run.snapshot.page(path).created for path in wanted} | uncommitted
    queue = sorted(wanted, key=lambda path: (dates[path], path))
    if queue:
        open_index(ws).close()  # One scan of the disk; each commit keeps it current from here.
    paused = ""
    for number, path in enumerate(queue, 1):
        on_step("Writing pages", number - 1, len(queue))
        if unattended and attempts.is_given_up(ws, run.snapshot, path, run.made_by):
            run.failed.append((path, "it keeps failing; `kb compile` tries again and says why"))
            continue
        if progress:
            progress(f"Compiling {path} ({number} of {len(queue)})")
        try:
            run.compile(path, redo)
        except Paused as error:
            paused = error.message
            break
        except Unavailable as error:
            record_failure(ws.places, _TASK, error.message)
            raise
        except KbError as error:
            run.fail(path, error)
    has_shown_it_works = run.sources or (wanted.issuperset(pending) and not paused)
    if not dry_run and not run.failed and has_shown_it_works:
        _update_failure(ws)
    if not dry_run and not paused and only is None and (expiry := plan_expiry(ws, ws.head())):
        run.outcomes.append(publish(ws, expiry))
    return run.result(paused)


def _update_failure(ws: Workspace) -> None:
    """Clear the recorded failure, or make it name a source that is still failing."""
    head = ws.head()
    failing = [path for path in ledger.pending_sources(head) if attempts.has_failed(ws, head, path)]
    recorded = [message for _, task, message in failures(ws.places) if task == _TASK]
    if not failing:
        clear_failure(ws.places, _TASK)
    elif not any(message.startswith(tuple(failing)) for message in recorded):
        record_failure(ws.places, _TASK, f"{failing[0]} is still pending: its last compile failed")


def _compiled_offline(snapshot: Snapshot) -> list[str]:
    notes = snapshot.page_paths(NOTE_FOLDERS)
    return [path for path in notes if ledger.consumed_by(snapshot, path) == OFFLINE]


@dataclass
class _Run:
    ws: Workspace
    model: Model | None
    dry_run: bool
    snapshot: Snapshot
    outcomes: list[Outcome] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)
    dropped: int = 0
    recapture_cost: float = 0.0

    @property
    def made_by(self) -> str:
        return self.model.name if self.model else OFFLINE

    def compile(self, path: str, redo: Redo | None) -> None:
        if not self.dry_run:
            if redo:
                path = self._recapture(path, redo)
            self.snapshot = begin(self.ws)
        is_done = ledger.consumed_by(self.snapshot, path) not in ("", OFFLINE if redo else "")
        if is_done or path not in self.snapshot:
            return  # Another process got there first, or the session taught nothing.
        unindexed = self.result().pages if self.dry_run else ()
        plan = plan_compile(self.ws, self.snapshot, path, self.model, unindexed=unindexed)
        self.outcomes += self._rehearse(plan) if self.dry_run else self._publish(plan, path)
        self.sources.append(path)
        self.dropped += count_facts(plan.refused)

    def fail(self, path: str, error: KbError) -> None:
        self.failed.append(
            (path, f"{error.message}; {error.hint}" if error.hint else error.message)
        )
        if not self.dry_run:
            attempts.note_failure(self.ws, self.snapshot, path, self.made_by)
            record_failure(self.ws.places, _TASK, f"{path} is still pending: {error.message}")

    def result(self, paused: str = "") -> Compiled:
        cost = self.recapture_cost + (self.model.cost if self.model else 0.0)
        outcomes, sources, failed = tuple(self.outcomes), tuple(self.sources), tuple(self.failed)
        return Compiled(outcomes, sources, failed, paused, self.dropped, cost)

    def _recapture(self, path: str, redo: Redo) -> str:
        """Have the model read the session again. Return the path that its note then has."""
        for outcome in redo.recapture(self.ws, [path]):
            self.recapture_cost += outcome.cost
            if outcome.commit:
                self.outcomes.append(outcome)
                path = outcome.paths[0]
        return path

    def _rehearse(self, plan: Plan) -> list[Outcome]:
        outcomes = [describe(self.snapshot, plan.change, dry_run=True)]
        self.snapshot = self.snapshot.with_edits(plan.change.edits)
        return outcomes + ([describe(self.snapshot, plan.held, dry_run=True)] if plan.held else [])

    def _publish(self, plan: Plan, path: str) -> list[Outcome]:
        outcomes = [publish(self.ws, plan.change)]
        record_refusals(self.ws.places, path, _TASK, plan.refused)
        attempts.forget_failures(self.ws, self.snapshot, path)
        if plan.held and (commit := outcomes[0].commit):
            outcomes.append(publish(self.ws, replace(plan.held, base=commit)))
        return outcomes

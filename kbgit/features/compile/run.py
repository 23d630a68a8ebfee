"""Compiles pending sources into pages, one commit for each. One bad source stops no other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from kbgit.base.errors import KbError
from kbgit.base.failures import clear_failure, failures
from kbgit.features.compile import attempts
from kbgit.features.compile.expiry import retire_expired_bugs
from kbgit.features.compile.guard_offers import offer_guards
from kbgit.features.compile.plan import Plan, plan_compile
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
    """What one run of compile did."""

    outcomes: tuple[Outcome, ...] = ()
    sources: tuple[str, ...] = ()  # those that were compiled
    failed: tuple[tuple[str, str], ...] = ()  # (source, why); these stay pending
    paused: str = ""  # the cap or rate limit that stopped the run
    dropped: int = 0  # facts that a check refused
    cost: float = 0.0
    offers: tuple[Outcome, ...] = ()  # guards that wait for `kb review`; nothing depends on them
    warnings: tuple[str, ...] = ()  # about contradictions among the new pages

    @property
    def commit(self) -> str | None:
        """Return the last commit that was made, if any was."""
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
    queue = _queue(run, pending, only, redo)
    if queue:
        open_index(ws).close()  # One scan of the disk; each commit keeps it current from here.
    paused = _compile_each(run, queue, redo, unattended, progress, on_step)
    if dry_run:
        return run.result(paused)
    has_shown_it_works = run.sources or (set(pending) <= set(queue) and not paused)
    if has_shown_it_works and not run.failed:
        _update_failure(ws)
    if only is None and not paused and (retirement := retire_expired_bugs(ws)):
        run.outcomes.append(retirement)
    done = run.result(paused)
    if done.pages:
        return replace(done, offers=tuple(offer_guards(ws, done.pages)))
    return done


def _queue(
    run: "_Run", pending: Iterable[str], only: Iterable[str] | None, redo: Redo | None
) -> list[str]:
    """Return the notes to compile, oldest first."""
    paths = list(pending)
    if redo:
        paths += _compiled_offline(run.snapshot)
    dates = {path: run.snapshot.page(path).created for path in paths}
    if redo and not run.dry_run:
        dates |= redo.uncommitted_notes(run.ws, run.snapshot)
    wanted = set(dates)
    if only is not None:
        wanted.intersection_update(only)
    return sorted(wanted, key=lambda path: (dates[path], path))


def _compile_each(
    run: "_Run",
    queue: list[str],
    redo: Redo | None,
    unattended: bool,
    progress: Progress | None,
    on_step: OnStep,
) -> str:
    """Compile the notes in order. Return the cap or rate limit that stopped the run, or ""."""
    for number, path in enumerate(queue, 1):
        on_step("Writing pages", number - 1, len(queue))
        if unattended and attempts.is_given_up(run.ws, run.snapshot, path, run.made_by):
            run.failed.append((path, "it keeps failing; `kb compile` tries again and says why"))
            continue
        if progress:
            progress(f"Compiling {path} ({number} of {len(queue)})")
        try:
            run.compile(path, redo)
        except Paused as error:
            return error.message
        except Unavailable as error:
            record_failure(run.ws.places, _TASK, error.message)
            raise
        except KbError as error:
            run.fail(path, error)
    return ""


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
    """The state of one pass over the pending notes."""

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
        compiled_by = ledger.consumed_by(self.snapshot, path)
        needs_upgrade = redo is not None and compiled_by == OFFLINE
        is_done = bool(compiled_by) and not needs_upgrade
        if is_done or path not in self.snapshot:
            return  # Another process got there first, or the session taught nothing.
        unindexed = self.result().pages if self.dry_run else ()
        plan = plan_compile(self.ws, self.snapshot, path, self.model, unindexed=unindexed)
        if self.dry_run:
            self.outcomes += self._preview(plan)
        else:
            self.outcomes += self._publish(plan, path)
        self.sources.append(path)
        self.dropped += count_facts(plan.refused)

    def fail(self, path: str, error: KbError) -> None:
        explanation = error.message
        if error.hint:
            explanation += f"; {error.hint}"
        self.failed.append((path, explanation))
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

    def _preview(self, plan: Plan) -> list[Outcome]:
        """Describe the plan for a dry run, and let the next note see its edits."""
        outcomes = [describe(self.snapshot, plan.change, dry_run=True)]
        self.snapshot = self.snapshot.with_edits(plan.change.edits)
        if plan.held:
            outcomes.append(describe(self.snapshot, plan.held, dry_run=True))
        return outcomes

    def _publish(self, plan: Plan, path: str) -> list[Outcome]:
        outcomes = [publish(self.ws, plan.change)]
        record_refusals(self.ws.places, path, _TASK, plan.refused)
        attempts.forget_failures(self.ws, self.snapshot, path)
        if plan.held and (commit := outcomes[0].commit):
            outcomes.append(publish(self.ws, replace(plan.held, base=commit)))
        return outcomes

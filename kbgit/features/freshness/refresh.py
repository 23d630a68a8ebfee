"""Has the model confirm, rewrite or retire stale pages. Only a confirmation needs no approval."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from kbgit.base.errors import KbError
from kbgit.base.files import read_cache, write_cache
from kbgit.code.anchors import Anchorer
from kbgit.code.check import check
from kbgit.code.findings import FRESH, OUTDATED
from kbgit.code.trees import Tree, checked_out
from kbgit.features.freshness.claims import claims_of, pages_with_refs
from kbgit.features.freshness.refresh_cases import Case, Decision, decide, moved_refs
from kbgit.features.freshness.states import open_code
from kbgit.features.freshness.verify import named, wiki_pages
from kbgit.llm.errors import NoAnswer, Paused, Unavailable
from kbgit.store.proposals import list_proposals
from kbgit.vault.models import Model, model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import begin, publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, Item
from kbgit.wiki.snapshot import Snapshot

# The worker's other chores, and captures, wait while this one runs.
_PAGES_PER_CHORE = 20


@dataclass(frozen=True)
class PageResult:
    path: str
    result: str  # confirm, rewrite, retire, skipped or failed
    reason: str


@dataclass(frozen=True)
class Refreshed:
    pages: tuple[PageResult, ...]
    outcomes: tuple[Outcome, ...] = ()

    @property
    def commit(self) -> str | None:
        return next((outcome.commit for outcome in self.outcomes if outcome.commit), None)

    @property
    def proposal(self) -> str | None:
        return next((outcome.proposal for outcome in self.outcomes if outcome.proposal), None)

    @property
    def failed(self) -> bool:
        return any(page.result == "failed" for page in self.pages)


def refresh(
    ws: Workspace,
    names: Sequence[str] = (),
    dry_run: bool = False,
    progress: Callable[[str], None] | None = None,
) -> Refreshed:
    """Judge the named pages, or all that are outdated, against the code on disk."""
    only = wiki_pages(ws, names)
    base = begin(ws, dry_run)
    with open_code(ws) as repository:
        anchorer = Anchorer(checked_out(repository))
        cases = [case for case in _cases(ws, base, anchorer, only) if case.is_outdated]
        reasons = _reasons_to_skip(ws, base, cases, asked_for=bool(only))
        outdated = {case.page.path for case in cases}
        reasons |= {path: "it is not stale" for path in only if path not in outdated}
        cases = [case for case in cases if case.page.path not in reasons]
        skipped = tuple(PageResult(path, "skipped", why) for path, why in reasons.items())
        if not cases:
            return Refreshed(skipped)
        model = model_for(ws)
        if model is None:
            raise KbError(
                "refreshing a page takes a model, and the back end is `offline`",
                "choose one with `kb config backend NAME`, or read the page and `kb verify` it",
            )
        decisions, failed, stop = _ask(ws, base, anchorer, model, cases, progress)
    if stop and not decisions:
        raise stop
    results = [PageResult(d.case.page.path, d.verdict, d.reason) for d in decisions]
    results += (PageResult(path, "failed", message) for path, message in failed.items())
    return Refreshed((*results, *skipped), _publish(ws, base, model, decisions, dry_run))


def chore(ws: Workspace) -> None:
    """Refresh against the default branch, so that work in progress costs nothing."""
    if ws.checkout is None or ws.settings.text("compile.when") == "manual":
        return
    if not pages_with_refs(ws):
        return
    with open_code(ws) as repository:
        state_file, tip = ws.places.in_cache("refreshed"), repository.default_branch
        stored = read_cache(state_file)
        done, unanswered = stored if isinstance(stored, tuple) else ("", [])
        model = model_for(ws, unattended=True)
        moment = f"{tip} {ws.store.head()} {model and model.name}"
        if not tip or done == moment:
            return
        base = begin(ws)
        anchorer = Anchorer(Tree(repository, tip))
        cases = _cases(ws, base, anchorer, ())
        moves = {c.page.path: moved_refs(base, anchorer, c) for c in cases if c.has_only_moved}
        if moves:
            reason = f"Follow moved code in {named(list(moves))}"
            publish(ws, Change("refresh", reason, base.commit, moves))
        cases = [case for case in cases if case.is_outdated] if model else []
        # A page that got no usable answer waits until it, or its code, changes again.
        unanswered = [case.key for case in cases if case.key in unanswered]
        skipped = _reasons_to_skip(ws, base, cases, asked_for=False)
        cases = [c for c in cases if c.page.path not in skipped and c.key not in unanswered]
        stop = None
        if model and cases:
            batch = cases[:_PAGES_PER_CHORE]
            decisions, failed, stop = _ask(ws, base, anchorer, model, batch, None)
            _publish(ws, base, model, decisions, dry_run=False)
            unanswered += [c.key for c in batch if c.page.path in failed and not stop]
    with suppress(OSError):
        is_finished = not stop and len(cases) <= _PAGES_PER_CHORE
        write_cache(state_file, (moment if is_finished else "", unanswered))
    if stop and not isinstance(stop, Paused):
        raise stop


def _cases(ws: Workspace, base: Snapshot, anchorer: Anchorer, only: Sequence[str]) -> list[Case]:
    paths = only or [page.path for page in pages_with_refs(ws) if page.is_current]
    pages = [base.page(path) for path in paths if path in base]
    claims = claims_of(ws, pages)
    asked = {claim for group in claims.values() for claim in group}
    findings = check(anchorer.tree, anchorer.versions, asked)
    cases = []
    for page in pages:
        found = tuple((claim, findings[claim]) for claim in claims[page.path])
        # What is unmerged here is not this tree's to judge.
        if only or all(finding.state in (FRESH, *OUTDATED) for _, finding in found):
            cases.append(Case.of(page, found, anchorer))
    return cases


def _reasons_to_skip(
    ws: Workspace, base: Snapshot, cases: list[Case], *, asked_for: bool
) -> dict[str, str]:
    waiting = {
        item.key: proposal.id
        for proposal in (list_proposals(ws.store) if cases else ())
        for item in proposal.change.items
    }
    reasons = {}
    for case in cases:
        if case.key in waiting:
            reasons[case.page.path] = f"it waits for `kb review {waiting[case.key]}`"
        elif not asked_for and case.page.value("generated"):
            reasons[case.page.path] = "`kb ingest .` rebuilds it"
        elif not asked_for and ledger.is_rejected(base, case.key):
            reasons[case.page.path] = "its last refresh was rejected; name it to ask again"
    return reasons


def _ask(
    ws: Workspace,
    base: Snapshot,
    anchorer: Anchorer,
    model: Model,
    cases: list[Case],
    progress: Callable[[str], None] | None,
) -> tuple[list[Decision], dict[str, str], Unavailable | None]:
    """The answers, each failed page's message, and the error that ended the batch early."""
    decisions, failed = [], {}
    for number, case in enumerate(cases):
        if progress:
            progress(f"Refreshing {case.page.path} ({number + 1} of {len(cases)})")
        try:
            decisions.append(decide(ws, base, anchorer, model, case))
        except NoAnswer as error:
            failed[case.page.path] = error.message
        except Unavailable as error:
            return decisions, failed | {c.page.path: error.message for c in cases[number:]}, error
    return decisions, failed, None


def _publish(
    ws: Workspace, base: Snapshot, model: Model, decisions: list[Decision], dry_run: bool
) -> tuple[Outcome, ...]:
    outcomes = []
    for verb, is_sure in (("Confirm", True), ("Refresh", False)):
        group = {d.case.page.path: d for d in decisions if is_sure != bool(d.approval)}
        if not group:
            continue
        approval = "; ".join(dict.fromkeys(d.approval for d in group.values()))
        items = tuple(
            Item(f"{d.verdict.capitalize()} {d.case.page.name}: {d.reason}", (path,), d.case.key)
            for path, d in group.items()
        )
        change = Change(
            "refresh",
            "\n".join([f"{verb} {named(list(group))}", "", *(item.reason for item in items)]),
            base.commit,
            {path: decision.data for path, decision in group.items()},
            model=model.name,
            cost=sum(decision.cost for decision in group.values()),
            approval=approval,
            items=items if approval else (),
        )
        outcomes.append(publish(ws, change, dry_run))
    return tuple(outcomes)

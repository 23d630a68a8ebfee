"""Has the model confirm, rewrite or retire stale pages, several in each call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kbgit.base.errors import KbError
from kbgit.code.anchors import Anchorer
from kbgit.code.check import check
from kbgit.code.findings import OUTDATED
from kbgit.code.trees import checked_out
from kbgit.features.freshness.claims import all_claims, claims_of, pages_to_check
from kbgit.features.freshness.contradictions import gone_at
from kbgit.features.freshness.refresh_answer import CONFIRM, in_batches, judge
from kbgit.features.freshness.refresh_cases import Case, Decision, decide, question_about
from kbgit.features.freshness.shallow import ShallowHistory, cut_points
from kbgit.features.freshness.states import check_pages, open_code
from kbgit.features.freshness.verify import names_or_count, wiki_pages
from kbgit.llm.errors import NoAnswer, Unavailable
from kbgit.store.proposals import list_proposals
from kbgit.vault.models import Model, model_for
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import begin, publish
from kbgit.vault.workspace import Workspace
from kbgit.wiki import ledger
from kbgit.wiki.change import Change, Item
from kbgit.wiki.snapshot import Snapshot


@dataclass(frozen=True)
class Answers:
    """What came of asking the model about some pages."""

    decisions: list[Decision]
    # The error message for each page that got no decision, by path.
    failures: dict[str, str]
    # The error that stopped the asking before the last page.
    interruption: Unavailable | None = None


@dataclass(frozen=True)
class PageResult:
    path: str
    result: str  # confirm, rewrite, retire, skipped or failed
    reason: str


@dataclass(frozen=True)
class Refreshed:
    """The result for each page, and the commit and the proposal that were made."""

    pages: tuple[PageResult, ...]
    outcomes: tuple[Outcome, ...] = ()

    @property
    def commit(self) -> str | None:
        for outcome in self.outcomes:
            if outcome.commit:
                return outcome.commit
        return None

    @property
    def proposal(self) -> str | None:
        for outcome in self.outcomes:
            if outcome.proposal:
                return outcome.proposal
        return None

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
        cases, skipped = _choose_cases(ws, base, anchorer, only)
        if not cases:
            return Refreshed(skipped)
        model = model_for(ws)
        if model is None:
            raise KbError(
                "refreshing a page takes a model, and the back end is `offline`",
                "choose one with `kb config backend NAME`, or read the page and `kb verify` it",
            )
        answers = ask_about(ws, base, anchorer, model, cases, progress)
    if answers.interruption and not answers.decisions:
        raise answers.interruption
    decided = [
        PageResult(decision.case.page.path, decision.judgement.verdict, decision.judgement.reason)
        for decision in answers.decisions
    ]
    failed = [PageResult(path, "failed", message) for path, message in answers.failures.items()]
    outcomes = publish_decisions(ws, base, model, answers.decisions, dry_run)
    return Refreshed((*decided, *failed, *skipped), outcomes)


def _choose_cases(
    ws: Workspace, base: Snapshot, anchorer: Anchorer, only: Sequence[str]
) -> tuple[list[Case], tuple[PageResult, ...]]:
    """Return the cases to ask the model about, and a result for each page that is skipped."""
    outdated = [case for case in find_cases(ws, base, anchorer, only) if case.has_changed]
    reasons = reasons_to_skip(ws, base, outdated, asked_for=bool(only))
    outdated_paths = {case.page.path for case in outdated}
    for path in only:
        if path not in outdated_paths:
            reasons[path] = "it is not stale"
    chosen = [case for case in outdated if case.page.path not in reasons]
    return chosen, tuple(PageResult(path, "skipped", why) for path, why in reasons.items())


def find_cases(
    ws: Workspace, base: Snapshot, anchorer: Anchorer, only: Sequence[str] = ()
) -> list[Case]:
    """Check the pages at the paths in `only`, or all current ones, against the anchorer's tree."""
    paths, suspects = _paths_to_check(ws, only)
    pages = [base.page(path) for path in paths if path in base]
    claims = claims_of(ws, pages)
    findings = check(anchorer.tree, anchorer.versions, all_claims(claims))
    undecided = ShallowHistory(anchorer.tree, cut_points(ws)).undecided(findings)
    gone = gone_at(ws, anchorer.tree, [page for page in pages if page.path in suspects])
    cases = []
    for page in pages:
        checked = tuple((claim, findings[claim]) for claim in claims[page.path])
        case = Case.of(page, checked, gone.get(page.path, ()), anchorer)
        # What is unmerged here, or may be for all that a shallow clone knows, is not for judging.
        if only or not (case.is_unmerged or undecided.intersection(claims[page.path])):
            cases.append(case)
    return cases


def _paths_to_check(ws: Workspace, only: Sequence[str]) -> tuple[Sequence[str], set[str]]:
    """Return the pages that could be outdated, and those of them that may quote a lost name."""
    listed = [page for page in pages_to_check(ws) if page.is_current]
    # The checkout's verdicts are cached, and say which pages are worth a search of history.
    reports = check_pages(ws, listed, recent=True)
    suspects = {report.path for report in reports if report.names}
    # A model would take the names that wait on a branch for mistakes.
    waiting = {each.path for each in reports if each.unmerged_names and each.state not in OUTDATED}
    paths = [page.path for page in listed if page.refs or page.path in suspects]
    return only or [path for path in paths if path not in waiting], suspects


def reasons_to_skip(
    ws: Workspace, base: Snapshot, cases: list[Case], *, asked_for: bool
) -> dict[str, str]:
    """Return, by path, why the model should not be asked about some of these pages.

    `asked_for` says that a person named the pages.
    """
    if not cases:
        return {}
    waiting = {
        item.key: proposal.id
        for proposal in list_proposals(ws.store)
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


def ask_about(
    ws: Workspace,
    base: Snapshot,
    anchorer: Anchorer,
    model: Model,
    cases: list[Case],
    progress: Callable[[str], None] | None = None,
) -> Answers:
    """Ask the model about the cases, in batches. If it becomes unavailable, the rest fail."""
    waiting = {case.page.path: case for case in cases}
    # Pages on the same code go together, so that its diff is sent once.
    ordered = sorted(cases, key=lambda case: sorted(case.page.refs))
    decisions: list[Decision] = []
    failures: dict[str, str] = {}
    for batch in in_batches(question_about(ws, anchorer, case) for case in ordered):
        paths = [question.page.path for question in batch]
        if progress:
            progress(f"Refreshing {names_or_count(paths)} ({len(waiting)} to go)")
        spent, fault = model.cost, "the model gave no usable answer about it"
        try:
            judgements = judge(model.ask, batch)
        except NoAnswer as error:
            judgements, fault = {}, error.message
        except Unavailable as error:
            return Answers(decisions, failures | dict.fromkeys(waiting, error.message), error)
        for path in paths:
            case = waiting.pop(path)
            if path in judgements:
                cost = (model.cost - spent) / len(judgements)
                decisions.append(decide(ws, base, anchorer, case, judgements[path], cost))
            else:
                failures[path] = fault
    return Answers(decisions, failures)


def publish_decisions(
    ws: Workspace, base: Snapshot, model: Model, decisions: list[Decision], dry_run: bool
) -> tuple[Outcome, ...]:
    """Make one commit of the decisions that need no approval, and one proposal of the others."""
    confirmed = [decision for decision in decisions if not decision.approval]
    proposed = [decision for decision in decisions if decision.approval]
    outcomes = []
    for group in (confirmed, proposed):
        if group:
            outcomes.append(publish(ws, _as_change(base, model, group), dry_run))
    return tuple(outcomes)


def _as_change(base: Snapshot, model: Model, decisions: list[Decision]) -> Change:
    edits = {decision.case.page.path: decision.data for decision in decisions}
    items = tuple(_as_item(decision) for decision in decisions)
    approval = "; ".join(dict.fromkeys(decision.approval for decision in decisions))
    only_confirms = all(decision.judgement.verdict == CONFIRM for decision in decisions)
    verb = "Confirm" if only_confirms and not approval else "Refresh"
    subject = f"{verb} {names_or_count(list(edits))}"
    return Change(
        "refresh",
        "\n".join([subject, "", *(item.reason for item in items)]),
        base.commit,
        edits,
        model=model.name,
        cost=sum(decision.cost for decision in decisions),
        approval=approval,
        items=items if approval else (),
    )


def _as_item(decision: Decision) -> Item:
    page, judgement = decision.case.page, decision.judgement
    reason = f"{judgement.verdict.capitalize()} {page.name}: {judgement.reason}"
    return Item(reason, (page.path,), decision.case.key)

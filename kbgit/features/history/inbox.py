"""Everything that waits for a person, worst first, and the ways to settle a page."""

from dataclasses import dataclass, replace

from kbgit.code.diffs import describe_change, describe_removal
from kbgit.code.findings import OUTDATED
from kbgit.code.trees import checked_out
from kbgit.features.freshness.claims import claims_of, pages_to_check
from kbgit.features.freshness.states import PageReport, check_pages, open_code
from kbgit.features.history.disputes import list_disputes
from kbgit.features.history.review import Pending, ProposedItem, pending_proposals
from kbgit.privacy.redact import redact
from kbgit.vault.merging.dispute_edits import Dispute
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki import clock
from kbgit.wiki.change import Change
from kbgit.wiki.page import page_name
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_meta

# What is known to be wrong comes first, then what may be, and last what would only be better.
_WORST_FIRST = ("contradicted", "dispute", "gone", "proposal", "stale", "guard")


@dataclass(frozen=True)
class Offer:
    """One item of a proposal."""

    proposal: Pending
    item: ProposedItem


@dataclass(frozen=True)
class Waiting:
    """One decision for a person. Its `key` stays the same while others are settled."""

    key: str
    kind: str
    subject: Offer | Dispute | PageReport


def inbox(ws: Workspace) -> list[Waiting]:
    """Return the proposals' items, the disputes and the outdated pages, worst first."""
    outdated = {report.path: report for report in outdated_pages(ws)}
    waiting = [Waiting(dispute.id, "dispute", dispute) for dispute in list_disputes(ws)]
    for proposal in pending_proposals(ws):
        for item in proposal.items:
            kinds = ["guard" if proposal.op == "guard" else "proposal"]
            if proposal.op == "refresh":
                # The model's correction stands in for the page, in the page's place.
                paths = [page.path for page in item.pages if page.path in outdated]
                kinds += [outdated.pop(path).state for path in paths]
            kind = min(kinds, key=_WORST_FIRST.index)
            waiting.append(Waiting(f"{proposal.id} {item.number}", kind, Offer(proposal, item)))
    waiting += [Waiting(path, report.state, report) for path, report in outdated.items()]
    return sorted(waiting, key=lambda each: _WORST_FIRST.index(each.kind))


def outdated_pages(ws: Workspace) -> list[PageReport]:
    """Return the current pages that are contradicted, gone or stale, in that order."""
    pages = [page for page in pages_to_check(ws) if page.is_current]
    reports = check_pages(ws, pages, recent=True)
    found = [replace(each, refs=each.problems) for each in reports if each.state in OUTDATED]
    return sorted(found, key=lambda report: _WORST_FIRST.index(report.state))


def code_changes(ws: Workspace, report: PageReport) -> str:
    """Return the diff of the code that the page rests on, since the page was known to hold."""
    claims = claims_of(ws, [ws.working().page(report.path)])[report.path]
    findings = {finding.ref: finding for finding in report.refs if finding.state in OUTDATED}
    with open_code(ws) as repository:
        tree = checked_out(repository)
        diffs = [
            describe_change(tree, claim, findings[claim.ref], lambda _path: True)
            for claim in claims
            if claim.ref in findings
        ]
        diffs = [*(describe_removal(tree, gone) for gone in report.names), *diffs]
    return redact("\n".join(diffs))


def retire(ws: Workspace, path: str, dry_run: bool = False) -> Outcome:
    """Mark a page as no longer true. It stays in the vault, and agents stop getting it."""

    def plan(head: Snapshot) -> Change:
        edits = {}
        if data := head.read(path):
            edits[path] = set_meta(data, {"status": "retired", "updated": clock.now()})
        return Change("review", f"Retire {page_name(path)}", head.commit, edits)

    return write(ws, plan, dry_run)

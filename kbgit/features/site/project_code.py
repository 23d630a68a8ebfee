"""What the site shows of the project: each page's state, its code, and staleness over time."""

import time
from dataclasses import dataclass, field

from kbgit.base.verdicts import ELSEWHERE, contradiction
from kbgit.code.findings import OUTDATED
from kbgit.features.freshness.claims import names_of
from kbgit.features.freshness.states import check_pages, open_code
from kbgit.features.site.excerpts import excerpts, ref_record
from kbgit.features.site.records import Record
from kbgit.features.site.staleness import (
    UNCHECKED,
    PastFreshness,
    Sample,
    Span,
    StateChange,
    unchecked_states,
)
from kbgit.features.site.timeline import Node, Timeline
from kbgit.features.site.vault_reader import VaultReader
from kbgit.vault.progress import OnStep
from kbgit.vault.repositories import learn_marks
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import is_page
from kbgit.wiki.refs import parse_refs


@dataclass
class ProjectCode:
    states: dict[Node, str] = field(default_factory=dict)  # today's, for pages that name code
    stale_because: dict[Node, str] = field(default_factory=dict)
    refs: dict[Node, list[Record]] = field(default_factory=dict)
    staleness: list[Sample] = field(default_factory=list)
    past: dict[Node, list[StateChange]] = field(default_factory=dict)
    checked: list[Span] = field(default_factory=list)  # the steps at which `past` is exact


def read_code(
    ws: Workspace, timeline: Timeline, vault: VaultReader, on_step: OnStep
) -> ProjectCode:
    """Check the pages of `vault`, the workspace's own, against the project, now and in the past.

    Pages of another vault, or of a vault with no project, are marked as unchecked.
    """
    code = ProjectCode()
    to_check = []
    for node in timeline.nodes:
        if not is_page(node.path):
            continue
        names_code = bool(node.blob and node.page.refs)
        if node.vault is vault and ws.code_root is not None:
            if names_code or (node.blob and names_of(node.page)):
                to_check.append(node)
            continue
        code.past[node] = unchecked_states(node)
        if names_code:
            refs = parse_refs(node.page.refs)
            code.states[node] = UNCHECKED
            code.refs[node] = [{"ref": str(ref), "state": UNCHECKED} for ref in refs]
    if ws.code_root is None:
        return code

    now = time.time()
    own_marks = learn_marks(ws.places, ws.checkout) if ws.checkout else []
    with open_code(ws) as repository:
        past = PastFreshness(timeline, vault, repository, on_step, own_marks)
        code.staleness = list(past.samples(now))
        states, code.checked = past.states()
    code.past.update(states)
    _check_today(ws, vault, to_check, code)
    if current := [
        code.states[node]
        for node in to_check
        if node.page.is_current and code.states[node] not in ("unanchored", ELSEWHERE)
    ]:
        stale = sum(state in OUTDATED for state in current)
        code.staleness.append(Sample(now, stale, len(current)))
    return code


def _check_today(ws: Workspace, vault: VaultReader, nodes: list[Node], code: ProjectCode) -> None:
    """Add to `code` the present state and the refs of each of `nodes`."""
    reports = check_pages(ws, (vault.snapshot.page(node.path) for node in nodes))
    exclusions, root = ws.exclusions, str(ws.code_root)
    locations = (finding.location for report in reports for finding in report.refs)
    with open_code(ws) as repository:
        quoted = excerpts(repository, locations, lambda p: exclusions.covers(p, root), vault.masker)
    for node, report in zip(nodes, reports, strict=True):
        refs = [ref_record(f, quoted.get(f.location), vault.masker) for f in report.refs]
        code.states[node] = str(report.state)
        code.refs[node] = refs
        if line := contradiction(report.state):
            code.stale_because[node] = line
        elif report.state in OUTDATED:
            causes = (ref for ref in refs if ref["state"] in OUTDATED)
            code.stale_because[node] = "; ".join(f"{ref['ref']} {ref['change']}" for ref in causes)

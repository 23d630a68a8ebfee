"""What the site shows of the project: each page's state, its code, and staleness over time."""

import time
from dataclasses import dataclass, field
from typing import Any

from kbgit.code.findings import OUTDATED
from kbgit.features.freshness.states import check_pages, open_code
from kbgit.features.site.excerpts import described, excerpts
from kbgit.features.site.pack_pages import Shelf
from kbgit.features.site.staleness import UNCHECKED, Past, Sample, Span, States, unchecked_states
from kbgit.features.site.timeline import Node, Timeline
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import is_page
from kbgit.wiki.refs import parse_refs


@dataclass(frozen=True)
class Code:
    states: dict[Node, str] = field(default_factory=dict)
    refs: dict[Node, list[dict[str, Any]]] = field(default_factory=dict)
    staleness: list[Sample] = field(default_factory=list)
    past: dict[Node, States] = field(default_factory=dict)
    checked: list[Span] = field(default_factory=list)  # the steps at which `past` is exact


def read_code(ws: Workspace, timeline: Timeline, shelf: Shelf) -> Code:
    """`shelf` is the workspace's own vault."""
    code = Code()
    naming = [n for n in timeline.nodes if n.blob and is_page(n.path) and n.page.refs]
    for node in naming:
        code.states[node] = UNCHECKED
        code.refs[node] = [{"ref": str(r), "state": UNCHECKED} for r in parse_refs(node.page.refs)]
    unseen = (n for n in timeline.nodes if n.shelf is not shelf or ws.code_root is None)
    code.past.update((node, unchecked_states(node)) for node in unseen if is_page(node.path))
    if ws.code_root is None:
        return code
    nodes = [node for node in naming if node.shelf is shelf]
    reports = check_pages(ws, (shelf.snapshot.page(node.path) for node in nodes))
    root, now = str(ws.code_root), time.time()
    excluded = ws.exclusions
    with open_code(ws) as repository:
        places = (finding.location for report in reports for finding in report.refs)
        quoted = excerpts(repository, places, lambda p: excluded.covers(p, root), shelf.screen)
        past = Past(timeline, shelf, repository)
        code.staleness.extend(past.samples(now))
        states, spans = past.states()
    code.past.update(states)
    code.checked.extend(spans)
    for node, report in zip(nodes, reports, strict=True):
        code.states[node] = report.state
        code.refs[node] = [described(f, quoted.get(f.location), shelf.screen) for f in report.refs]
    if current := [code.states[node] for node in nodes if node.page.is_current]:
        code.staleness.append((now, sum(state in OUTDATED for state in current), len(current)))
    return code

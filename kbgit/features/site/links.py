"""The links between pages, each with the commits between which it existed."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from kbgit.features.site.timeline import Node, Timeline
from kbgit.wiki.page import Page


class _Target(NamedTuple):
    number: int
    kind: str  # the property that holds the link, or "" for one in the text


def link_rows(timeline: Timeline) -> Iterator[list[object]]:
    """Yield `[from, to, kind, *steps]`, where the steps make the link and end it, in turn."""
    for number, node in enumerate(timeline.nodes):
        steps: dict[_Target, list[int]] = {}
        before: set[_Target] = set()
        for step, page in node.pages():
            after = _targets(timeline, node, page, step) if page else set()
            for target in sorted(before ^ after):
                steps.setdefault(target, []).append(step)
            before = after
        for target, switches in steps.items():
            yield [number, target.number, target.kind, *switches]


def _targets(timeline: Timeline, node: Node, page: Page, step: int) -> set[_Target]:
    # The present text links to what has the name now, whenever it was written.
    when = inf if step == node.versions[-1].step else step
    targets = set()
    for link in page.links:
        number = timeline.find(node.vault, link.target, node.path, when)
        if number is not None and number != timeline.numbers[node]:
            targets.add(_Target(number, "" if link.type == "link" else link.type))
    return targets

"""The pages and links of the graph, each with the commits between which it existed."""

import posixpath
from collections.abc import Iterable, Iterator
from math import inf

from kbgit.features.site.staleness import States
from kbgit.features.site.timeline import Node, Timeline
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.refs import parse_refs

_LONGEST = 300


def card(node: Node, state: str, past: States) -> dict[str, object]:
    """What the site knows of a page before it is opened. Empty values are left out."""
    page, is_source = node.page, not is_page(node.path)
    found = {
        "path": node.shelf.prefix + node.shelf.screen.code(node.path),
        "title": page.title[:_LONGEST]
        if page.value("title")
        else node.shelf.screen.code(page.name),
        "type": "source" if is_source else page.type[:40] or "page",
        "summary": page.summary[:_LONGEST].replace("`", ""),
        "tags": page.tags[:20],
        "topic": _topic(page),
        "state": state,
        "past": past,
        "status": page.status[:40],
        "retired": not page.is_current,
        "disputed": page.flag("disputed"),
        "pinned": page.pinned,
        "claimedBy": "" if page.is_trusted else page.stated_by[:40],
        "untrusted": is_source,
        "personal": bool(node.shelf.prefix),
        "life": _switches((v.step, bool(v.blob)) for v in node.versions),
        "retiredAt": _switches((step, bool(p and not p.is_current)) for step, p in node.pages()),
        "disputedAt": _switches((step, bool(p and p.flag("disputed"))) for step, p in node.pages()),
    }
    return {key: value for key, value in found.items() if value}


def links(timeline: Timeline) -> Iterator[list[object]]:
    """`[from, to, kind, *steps]`, where each step makes the link or ends it, in turn."""
    for number, node in enumerate(timeline.nodes):
        steps: dict[tuple[int, str], list[int]] = {}
        before: set[tuple[int, str]] = set()
        for step, page in node.pages():
            # The present text links to what has the name now, whenever it was written.
            when = inf if step == node.versions[-1].step else step
            now = {
                (target, "" if link.type == "link" else link.type)
                for link in (page.links if page else ())
                if (target := timeline.find(node.shelf, link.target, node.path, when)) is not None
                and target != number
            }
            for end in sorted(before ^ now):
                steps.setdefault(end, []).append(step)
            before = now
        yield from ([number, *end, *switches] for end, switches in steps.items())


def _switches(states: Iterable[tuple[int, bool]]) -> list[int]:
    """The steps at which something that starts false changes."""
    found: list[int] = []
    for step, state in states:
        if state != len(found) % 2:
            found.append(step)
    return found


def _topic(page: Page) -> str:
    """What draws pages together when no link does."""
    if page.tags:
        tag = next((tag for tag in page.tags if tag.startswith("domain/")), page.tags[0])
        return tag.removeprefix("domain/")[:60]
    return next((posixpath.dirname(ref.path)[:60] for ref in parse_refs(page.refs)), "")

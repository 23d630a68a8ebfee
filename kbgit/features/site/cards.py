"""What the site knows of each page before it is opened: enough to list, draw and find it."""

import posixpath
from collections.abc import Iterable

from kbgit.features.site.project_code import ProjectCode
from kbgit.features.site.records import Record, without_empty_values
from kbgit.features.site.staleness import UNANCHORED
from kbgit.features.site.timeline import Node, Timeline
from kbgit.wiki.page import Page, is_page
from kbgit.wiki.refs import parse_refs

LONGEST_TEXT = 300
_LONGEST_WORD = 40
_LONGEST_TOPIC = 60
_MOST_TAGS = 20
_OPS_THAT_MERGE = ("reorganize", "dream")


def page_cards(timeline: Timeline, code: ProjectCode) -> list[Record]:
    """Return a card for each page that the vault has ever had, in the order of their numbers."""
    cards = [_card(node, code) for node in timeline.nodes]
    for node, keeper in _merges(timeline).items():
        cards[timeline.numbers[node]]["mergedInto"] = timeline.numbers[keeper]
    return cards


def _card(node: Node, code: ProjectCode) -> Record:
    page, prefix, masker = node.page, node.vault.prefix, node.vault.masker
    is_source = not is_page(node.path)
    # A page with no title is named after its file, and paths have not been masked yet.
    title = page.title if page.value("title") else masker.code(page.name)
    page_type = "source" if is_source else page.type
    former_paths = sorted({version.path for version in node.versions} - {node.path})
    past = list(node.pages())
    return without_empty_values(
        {
            "path": prefix + masker.code(node.path),
            "formerPaths": [prefix + masker.code(path) for path in former_paths],
            "title": title[:LONGEST_TEXT],
            "type": page_type[:_LONGEST_WORD] or "page",
            "summary": page.summary[:LONGEST_TEXT].replace("`", ""),
            "tags": page.tags[:_MOST_TAGS],
            "topic": _topic(page)[:_LONGEST_TOPIC],
            "state": code.states.get(node, UNANCHORED),
            "staleBecause": code.stale_because.get(node, "")[:LONGEST_TEXT],
            "past": code.past.get(node),
            "status": page.status[:_LONGEST_WORD],
            "retired": not page.is_current,
            "disputed": page.flag("disputed"),
            "unreadable": bool(page.problem),
            "pinned": page.pinned,
            "guard": page.flag("guard"),
            "appliesTo": page.applies_to,
            "claimedBy": "" if page.is_trusted else page.stated_by[:_LONGEST_WORD],
            "untrusted": is_source,
            "personal": bool(prefix),
            "life": _switches((step, then is not None) for step, then in past),
            "retiredAt": _switches((step, _is_retired(then)) for step, then in past),
            "disputedAt": _switches((step, _is_disputed(then)) for step, then in past),
        }
    )


def _is_retired(page: Page | None) -> bool:
    return page is not None and not page.is_current


def _is_disputed(page: Page | None) -> bool:
    return page is not None and page.flag("disputed")


def _switches(values: Iterable[tuple[int, bool]]) -> list[int]:
    """Return the steps at which a value that starts false changes."""
    steps = []
    previous = False
    for step, value in values:
        if value != previous:
            steps.append(step)
        previous = value
    return steps


def _topic(page: Page) -> str:
    """Return what draws the page to others in the graph when no link does: a tag, or a folder."""
    if page.tags:
        domains = [tag.removeprefix("domain/") for tag in page.tags if tag.startswith("domain/")]
        return (domains or page.tags)[0]
    refs = parse_refs(page.refs)
    return posixpath.dirname(refs[0].path) if refs else ""


def _merges(timeline: Timeline) -> dict[Node, Node]:
    """Return each page that was merged into another, with the page that took its text.

    A merge removes one page, and leaves its title as the title or an alias of the other.
    """
    by_name: dict[str, list[Node]] = {}
    for node in timeline.nodes:
        for name in (node.page.title, *node.page.aliases):
            by_name.setdefault(name.casefold(), []).append(node)
    merges = {}
    for node in timeline.nodes:
        if node.blob:
            continue
        removed_at = node.versions[-1].step
        for other in by_name[node.page.title.casefold()]:
            if other.vault is not node.vault or not other.exists_after(removed_at):
                continue
            changed_with_it = any(version.step == removed_at for version in other.versions)
            # The page that is kept does not change if the two were the same.
            if changed_with_it or timeline.steps[removed_at].revision.op in _OPS_THAT_MERGE:
                merges[node] = other
                break
    return merges

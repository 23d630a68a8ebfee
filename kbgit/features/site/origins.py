"""`kb blame` for every page at once, from the versions that the site has already read."""

from typing import Any

from kbgit.features.history.blame import quotes_for, statement_identity
from kbgit.features.site.timeline import Node, Timeline
from kbgit.wiki.evidence import citations
from kbgit.wiki.page import is_page


def origins(timeline: Timeline, node: Node) -> list[dict[str, Any]]:
    """For each statement: the step that first wrote it, who said it and, if allowed, the quotes."""
    if not is_page(node.path):
        return []
    shelf, page = node.shelf, node.page
    first: dict[str, int] = {}
    for step, version in node.pages() if len(node.versions) > 1 else ():
        for statement in version.statements if version else ():
            first.setdefault(statement_identity(statement), step)
    found = []
    for statement in page.statements:
        origin: dict[str, Any] = {
            "step": first[statement_identity(statement)] if first else node.versions[0].step
        }
        if cited := citations(statement.text):
            origin["speakers"] = list(dict.fromkeys(citation.speaker for citation in cited))
        if cited and shelf.screen.sources:
            origin["quotes"] = [
                [
                    quote.speaker,
                    shelf.screen.text(quote.text),
                    timeline.find(shelf, quote.source, ""),
                ]
                for quote in quotes_for(shelf.snapshot, page, statement.text)
            ]
        found.append(origin)
    return found

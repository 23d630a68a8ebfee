"""`kb blame` for every page at once, from the versions that the site has already read."""

from kbgit.features.history.blame import quotes_for, statement_identity
from kbgit.features.site.records import Record
from kbgit.features.site.timeline import Node, Timeline
from kbgit.wiki.evidence import citations
from kbgit.wiki.page import is_page


def statement_origins(timeline: Timeline, node: Node) -> list[Record]:
    """Return for each statement the step that wrote it, who said it and, if allowed, the quotes."""
    if not is_page(node.path):
        return []
    origins = []
    for statement, step in zip(node.page.statements, _first_steps(node), strict=True):
        origin: Record = {"step": step}
        if cited := citations(statement.text):
            origin["speakers"] = list(dict.fromkeys(citation.speaker for citation in cited))
            if node.vault.masker.shows_sources:
                origin["quotes"] = _quotes(timeline, node, statement.text)
        origins.append(origin)
    return origins


def _first_steps(node: Node) -> list[int]:
    """Return the step at which each of the page's statements first appeared."""
    statements = node.page.statements
    if len(node.versions) == 1:  # Most pages, and identities are slow to work out.
        return [node.versions[0].step] * len(statements)
    first_steps: dict[str, int] = {}
    for step, page in node.pages():
        for statement in page.statements if page else ():
            first_steps.setdefault(statement_identity(statement), step)
    return [first_steps[statement_identity(statement)] for statement in statements]


def _quotes(timeline: Timeline, node: Node, statement: str) -> list[Record]:
    vault = node.vault
    return [
        {
            "speaker": quote.speaker,
            "text": vault.masker.text(quote.text),
            "page": timeline.find(vault, quote.source, ""),
        }
        for quote in quotes_for(vault.snapshot, node.page, statement)
    ]

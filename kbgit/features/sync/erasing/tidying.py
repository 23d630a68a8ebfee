"""Repairs a vault whose history was rewritten: no dead links, and no source to compile again."""

from collections.abc import Callable, Collection
from dataclasses import replace

from kbgit.privacy.forgetting import MASK, Forgetting
from kbgit.wiki import ledger
from kbgit.wiki.evidence import citations
from kbgit.wiki.merge.pieces import join_pieces, split_pieces
from kbgit.wiki.page import UNTRUSTED_FOLDERS, Page, page_name
from kbgit.wiki.relink import unlink
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_body, set_meta


def tidy(before: Snapshot, after: Snapshot, forgetting: Forgetting) -> dict[str, bytes | None]:
    """Return the edits that repair `after`, which is `before` once `forgetting` is applied."""
    edits = _still_consumed(before, after, forgetting)
    if gone := {path for path in before.paths if not forgetting.new_path(path)}:
        traces = {MASK, *map(page_name, gone)}
        for page in after.pages():
            if not page.problem and any(trace in page.text for trace in traces):
                edits[page.path] = _without_remains(page, before, after, gone)
    return {path: data for path, data in edits.items() if data != after.read(path)}


def _still_consumed(
    before: Snapshot, after: Snapshot, forgetting: Forgetting
) -> dict[str, bytes | None]:
    """Return the edits that keep a compiled source from seeming new once it has a mask in it."""
    edits: dict[str, bytes | None] = {}
    for source in before.paths:
        if not source.startswith(UNTRUSTED_FOLDERS):
            continue
        new_path, compiled_by = forgetting.new_path(source), ledger.consumed_by(before, source)
        if not (new_path and compiled_by and new_path in after):
            continue
        if not ledger.is_consumed(after, new_path):
            edits |= ledger.consume(after, new_path, compiled_by)
    return edits


def _without_remains(page: Page, before: Snapshot, after: Snapshot, gone: Collection[str]) -> bytes:
    """Return the page without its citations, sources and links that lead to a `gone` file."""

    def is_lost(target: str) -> bool:
        was_forgotten = MASK in target or before.resolver.resolve(target, page.path) in gone
        return was_forgotten and not after.resolver.resolve(target, page.path)

    data = _without_lost_citations(page, after.read(page.path) or b"", is_lost)
    if page.summary.strip(".") == MASK:
        data = set_meta(data, {"summary": None})
    sources = [source for source in page.sources if not is_lost(source)]
    if len(sources) < len(page.sources):
        data = set_meta(data, {"sources": sources})
    return unlink(data, lambda link: is_lost(link.target))


def _without_lost_citations(page: Page, data: bytes, is_lost: Callable[[str], bool]) -> bytes:
    """Drop each lost citation, and each statement that is left with none."""

    def stands(citation_text: str) -> bool:
        return not any(is_lost(citation.target) for citation in citations(citation_text))

    pieces, tail = split_pieces(page.body)
    kept = []
    for piece in pieces:
        standing = tuple(filter(stands, piece.citations))
        if standing or not piece.citations:
            kept.append(replace(piece, citations=standing))
    if kept == pieces:
        return data
    return set_body(data, join_pieces(kept, tail))

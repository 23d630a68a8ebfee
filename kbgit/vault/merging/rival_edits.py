"""Lists the pages that contradict each other, and works out the edits that settle one pair."""

from collections.abc import Iterable

from kbgit.wiki import ledger
from kbgit.wiki.contradictions import (
    Claim,
    Contradiction,
    contradictions_of,
    link_to,
    pair_key,
    unmarked,
)
from kbgit.wiki.page import Page
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_body, set_meta


def open_contradictions(snapshot: Snapshot, pages: Iterable[Page]) -> list[Contradiction]:
    """Return one contradiction for each pair of pages, with the pages in the order of paths."""
    found: dict[tuple[str, str], Contradiction] = {}
    for page in pages:
        for own, rival in contradictions_of(snapshot, page):
            if page.path < rival.page.path:
                found.setdefault((page.path, rival.page.path), (own, rival))
    return list(found.values())


def rival_settlement(
    snapshot: Snapshot, path: str, rival: str, keep: int | None
) -> dict[str, bytes | None]:
    """Return the edits that keep the first or the second page's claim, or with None both."""
    pages = [snapshot.page(path), snapshot.page(rival)]
    if keep is None:
        edits = ledger.reject(pair_key(*pages))
    else:
        winner, loser = pages if keep == 1 else pages[::-1]
        claims = contradictions_of(snapshot, loser)
        lost = [own for own, other in claims if other.page.path == winner.path]
        edits = _overruled(snapshot, winner, loser, lost)
    return {**edits, **unmarked(snapshot.with_edits(edits), [path, rival])}


def _overruled(
    snapshot: Snapshot, winner: Page, loser: Page, lost: list[Claim]
) -> dict[str, bytes | None]:
    """Supersede a page whose main point lost. One that was wrong in a detail loses only that."""
    data = snapshot.read(loser.path) or b""
    details = [claim.statement for claim in lost if claim.statement]
    if len(details) == len(lost):
        dropped = {line for s in details for line in range(s.start_line, s.end_line + 1)}
        lines = enumerate(loser.body.split("\n"), loser.body_line)
        body = "\n".join(text for number, text in lines if number not in dropped)
        edits = {loser.path: set_body(data, body)}
        return {**edits, **ledger.track_evidence(snapshot, edits)}
    replaced = [*winner.values("supersedes"), link_to(snapshot, loser, winner)]
    return {
        loser.path: set_meta(data, {"status": "superseded"}),
        winner.path: set_meta(snapshot.read(winner.path) or b"", {"supersedes": replaced}),
    }

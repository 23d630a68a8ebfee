"""Lists the disputes within pages and between them, and works out the edits that settle one."""

import hashlib
import json
from dataclasses import dataclass, replace

from kbgit.vault.merging.incoming import needs_review, unsafe_path
from kbgit.vault.merging.rival_edits import open_contradictions, rival_settlement
from kbgit.wiki import ledger
from kbgit.wiki.contradictions import CONTRADICTION, Claim
from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.merge.disputes import MARKERS, RECORDS, REMOVED, STATEMENT, read_property_entry
from kbgit.wiki.merge.pieces import Piece, join_pieces, split_pieces
from kbgit.wiki.page import Page
from kbgit.wiki.relink import delete
from kbgit.wiki.snapshot import Snapshot
from kbgit.wiki.writing import set_body, set_meta

GONE = "(removed)"
FLAGGED = "flagged "


@dataclass(frozen=True)
class Dispute:
    id: str
    path: str
    what: str
    versions: tuple[str, ...]  # empty if the page was edited since, and only the mark is left
    entry: str  # its line in the page's `disputes`, or its folder in the ledger
    other: str = ""  # the page that it contradicts, whose claim is the second version


def find_disputes(snapshot: Snapshot) -> list[Dispute]:
    marked = (p for p in snapshot.page_paths() if b"disputed" in (snapshot.read(p) or b""))
    pages = [snapshot.page(path) for path in marked]
    found = [dispute for page in pages for dispute in _in_page(page)]
    found += [_between_pages(*claims) for claims in open_contradictions(snapshot, pages)]
    for record in sorted(snapshot.paths):
        if record.startswith(RECORDS) and record.endswith("/path"):
            found.append(_in_ledger(snapshot, record.removesuffix("path")))
    return found


def _dispute(path: str, entry: str, what: str, versions: list[str]) -> Dispute:
    digest = hashlib.sha256(f"{path}\0{entry}".encode("utf-8", "replace")).hexdigest()
    return Dispute(f"d{digest[:7]}", path, what, tuple(versions), entry)


def _in_page(page: Page) -> list[Dispute]:
    if not page.flag("disputed"):
        return []
    entries = page.values("disputes") or ("",)
    own = (entry for entry in entries if not entry.startswith(CONTRADICTION))
    return [_dispute(page.path, entry, *_described(page, entry)) for entry in own]


def _between_pages(one: Claim, other: Claim) -> Dispute:
    """Return a dispute whose id depends only on the two pages, so that every clone has the same."""
    rival = other.page.path
    versions = [f"{claim.page.name}: {claim.text}" for claim in (one, other)]
    dispute = _dispute(one.page.path, CONTRADICTION + rival, f"it contradicts {rival}", versions)
    return replace(dispute, other=rival)


def _described(page: Page, entry: str) -> tuple[str, list[str]]:
    """Return what an entry of the page's `disputes` is about, and the versions to choose from."""
    if entry == REMOVED:
        return "one side removed the page and the other changed it", ["the page as it is", GONE]
    if entry == MARKERS:
        return "it holds both sides of a git conflict", []
    if entry.startswith(FLAGGED):
        return f"an agent flagged it: {entry.removeprefix(FLAGGED)}", []
    if rivals := _rivals(page, entry):
        versions = [piece.claim for piece in rivals]
        if len(versions) == 1:
            versions.append(GONE)
        return "both sides changed a statement", versions
    if lost := read_property_entry(entry):
        key, other_value = lost
        return f"both sides changed `{key}`", [_shown(page.meta.get(key)), _shown(other_value)]
    return "the page is marked as disputed", []


def _shown(value: object) -> str:
    if value is None:
        return GONE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _rivals(page: Page, entry: str) -> list[Piece]:
    """Return the versions of a statement that `entry` names, if the page still has them all."""
    kind, *digests = entry.split() or [""]
    pieces = {piece.digest: piece for piece in split_pieces(page.body)[0]}
    if kind != STATEMENT or not set(digests) <= set(pieces):
        return []
    return [pieces[digest] for digest in digests]


def _in_ledger(snapshot: Snapshot, folder: str) -> Dispute:
    path = (snapshot.read(folder + "path") or b"").decode(errors="replace")
    versions = [f"as in {folder}{n}" if f"{folder}{n}" in snapshot else GONE for n in (1, 2)]
    # A record can be pulled, so it must not be a way to write where a pull could not.
    can_write = not unsafe_path(path) and not needs_review(path)
    return _dispute(path, folder, "both sides changed the file", versions if can_write else [])


def settlement(snapshot: Snapshot, dispute: Dispute, keep: int | None) -> dict[str, bytes | None]:
    """Return the edits that keep version number `keep`, or with None the text as it stands."""
    if dispute.other:
        return rival_settlement(snapshot, dispute.path, dispute.other, keep)
    if dispute.entry.startswith(RECORDS):
        return _settle_file(snapshot, dispute, keep)
    path, entry = dispute.path, dispute.entry
    page, data = snapshot.page(path), snapshot.read(path) or b""
    cited = cited_ids(page.body)
    edits: dict[str, bytes | None] = {}
    if entry == REMOVED:
        if keep == 2:
            return {**delete(snapshot, [path]), **ledger.remove_evidence(cited)}
        edits = ledger.restore_evidence(snapshot, cited)
    elif keep and (rivals := _rivals(page, entry)):
        body = _without(page.body, rivals[: keep - 1] + rivals[keep:])
        data = set_body(data, body)
        edits = ledger.remove_evidence(set(cited) - set(cited_ids(body)))
    elif keep == 2 and (lost := read_property_entry(entry)):
        key, other_value = lost
        data = set_meta(data, {key: other_value})
    return {**edits, path: _without_entry(page, data, entry)}


def _settle_file(snapshot: Snapshot, dispute: Dispute, keep: int | None) -> dict[str, bytes | None]:
    """Return the edits that end a dispute over a whole file, which the ledger records."""
    record = dispute.entry
    edits: dict[str, bytes | None] = {p: None for p in snapshot.paths if p.startswith(record)}
    if keep:
        edits[dispute.path] = snapshot.read(f"{record}{keep}")
    return edits


def _without_entry(page: Page, data: bytes, entry: str) -> bytes:
    remaining = [other for other in page.values("disputes") if other != entry]
    return set_meta(data, {"disputes": remaining, "disputed": True if remaining else None})


def _without(body: str, unwanted: list[Piece]) -> str:
    """Return the body without these pieces. The next piece inherits the blank lines before one."""
    pieces, tail = split_pieces(body)
    for piece in unwanted:
        at = pieces.index(piece)
        del pieces[at]
        if at < len(pieces) and not (at and pieces[at].gap):
            pieces[at] = replace(pieces[at], gap=piece.gap)
    return join_pieces(pieces, tail)

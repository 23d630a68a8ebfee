"""Lists the disagreements that merges left, and works out the edits that settle one."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kbgit.vault.incoming import needs_review, unsafe_path
from kbgit.wiki import ledger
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


def find_disputes(snapshot: Snapshot) -> list[Dispute]:
    marked = (p for p in snapshot.page_paths() if b"disputed" in (snapshot.read(p) or b""))
    found = [dispute for path in marked for dispute in _in_page(snapshot.page(path))]
    for record in sorted(snapshot.paths):
        if record.startswith(RECORDS) and record.endswith("/path"):
            found.append(_in_ledger(snapshot, record.removesuffix("path")))
    return found


def _dispute(path: str, entry: str, what: str, versions: list[str]) -> Dispute:
    digest = hashlib.sha256(f"{path}\0{entry}".encode("utf-8", "replace")).hexdigest()
    return Dispute(f"d{digest[:7]}", path, what, tuple(versions), entry)


def _in_page(page: Page) -> Iterator[Dispute]:
    for entry in (page.values("disputes") or ("",)) if page.flag("disputed") else ():
        if entry == REMOVED:
            what = "one side removed the page and the other changed it"
            yield _dispute(page.path, entry, what, ["the page as it is", GONE])
        elif entry == MARKERS:
            yield _dispute(page.path, entry, "it holds both sides of a git conflict", [])
        elif entry.startswith(FLAGGED):
            yield _dispute(page.path, entry, f"an agent flagged it: {entry[len(FLAGGED) :]}", [])
        elif rivals := _rivals(page, entry):
            texts = [piece.claim for piece in rivals]
            what = "both sides changed a statement"
            yield _dispute(page.path, entry, what, texts if len(texts) > 1 else [*texts, GONE])
        elif lost := read_property_entry(entry):
            values = [_shown(value) for value in (page.meta.get(lost[0]), lost[1])]
            yield _dispute(page.path, entry, f"both sides changed `{lost[0]}`", values)
        else:
            yield _dispute(page.path, entry, "the page is marked as disputed", [])


def _shown(value: object) -> str:
    if value is None:
        return GONE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _rivals(page: Page, entry: str) -> list[Piece]:
    """The versions that `entry` names, if the page still has them all."""
    kind, *digests = entry.split() or [""]
    pieces = {piece.digest: piece for piece in split_pieces(page.body)[0]}
    return [pieces[d] for d in digests] if kind == STATEMENT and set(digests) <= set(pieces) else []


def _in_ledger(snapshot: Snapshot, folder: str) -> Dispute:
    path = (snapshot.read(folder + "path") or b"").decode(errors="replace")
    versions = [f"as in {folder}{n}" if f"{folder}{n}" in snapshot else GONE for n in (1, 2)]
    # A record can be pulled, so it must not be a way to write where a pull could not.
    can_write = not unsafe_path(path) and not needs_review(path)
    return _dispute(path, folder, "both sides changed the file", versions if can_write else [])


def settlement(snapshot: Snapshot, dispute: Dispute, keep: int | None) -> dict[str, bytes | None]:
    """Edits that keep version number `keep`, or with None leave the text as it stands."""
    path, entry = dispute.path, dispute.entry
    if entry.startswith(RECORDS):
        cleared = dict.fromkeys(record for record in snapshot.paths if record.startswith(entry))
        return {**cleared, path: snapshot.read(f"{entry}{keep}")} if keep else cleared
    page, data = snapshot.page(path), snapshot.read(path) or b""
    edits: dict[str, bytes | None] = {}
    if entry == REMOVED:
        if keep == 2:
            return {**delete(snapshot, [path]), **ledger.remove_evidence(cited_ids(page.body))}
        edits = ledger.restore_evidence(snapshot, cited_ids(page.body))
    elif keep and (rivals := _rivals(page, entry)):
        body = _without(page.body, [piece for n, piece in enumerate(rivals, 1) if n != keep])
        data = set_body(data, body)
        edits = ledger.remove_evidence(set(cited_ids(page.body)) - set(cited_ids(body)))
    elif keep == 2 and (lost := read_property_entry(entry)):
        data = set_meta(data, {lost[0]: lost[1]})
    remaining = [other for other in page.values("disputes") if other != entry]
    return {
        **edits,
        path: set_meta(data, {"disputes": remaining, "disputed": bool(remaining) or None}),
    }


def _without(body: str, unwanted: list[Piece]) -> str:
    pieces, tail = split_pieces(body)
    for piece in unwanted:
        at = pieces.index(piece)
        del pieces[at]
        if at < len(pieces) and not (at and pieces[at].gap):
            pieces[at] = replace(pieces[at], gap=piece.gap)
    return join_pieces(pieces, tail)

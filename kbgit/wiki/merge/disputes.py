"""How a merge records a disagreement, so that any clone can list and settle it.

A page keeps both versions as ordinary statements. Its `disputes` property names them by digest,
which keeps markers out of the text. Any other file has its versions set aside in the ledger.
"""

import hashlib
import json
from collections.abc import Iterable

from kbgit.wiki.ledger import LEDGER
from kbgit.wiki.merge.pieces import Piece
from kbgit.wiki.page import parse_page
from kbgit.wiki.writing import set_meta

STATEMENT, PROPERTY, REMOVED, MARKERS = "statement", "property", "removed", "markers"
RECORDS = f"{LEDGER}disputes/"


def statement_entry(versions: Iterable[Piece]) -> str:
    """Return the `disputes` entry for a statement. One version means the other side removed it."""
    return " ".join([STATEMENT, *(piece.digest for piece in versions)])


def property_entry(key: str, lost: object) -> str:
    return f"{PROPERTY} {json.dumps([key, lost], ensure_ascii=False)}"


def read_property_entry(entry: str) -> tuple[str, object] | None:
    try:
        key, lost = json.loads(entry.removeprefix(PROPERTY))
    except (ValueError, TypeError, RecursionError):
        return None
    return (key, lost) if isinstance(key, str) else None


def with_disputes(data: bytes, added: Iterable[str]) -> bytes:
    page = parse_page("", data)
    entries = list(dict.fromkeys([*page.values("disputes"), *added]))
    if page.problem or not entries:
        return data
    return set_meta(data, {"disputed": True, "disputes": entries})


def file_record(path: str, versions: Iterable[bytes | None]) -> dict[str, bytes | None]:
    """Return ledger files that hold the path and its versions. One version means one is gone."""
    kept = sorted(version for version in versions if version is not None)
    folder = RECORDS + hashlib.sha256(b"\0".join([path.encode(), *kept])).hexdigest()[:16]
    numbered = {f"{folder}/{number}": data for number, data in enumerate(kept, 1)}
    return {f"{folder}/path": path.encode(), **numbered}

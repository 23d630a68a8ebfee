"""Turns pages into claims about code, without parsing a page that has not changed."""

import time
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from typing import Any

from kbgit.base.code_files import read_code
from kbgit.base.files import read_cache, write_cache
from kbgit.base.forked import fork
from kbgit.base.verdicts import SETTLE_NS, stamp
from kbgit.code.findings import Claim
from kbgit.features.freshness.dates import written_times
from kbgit.index.scan import scan
from kbgit.privacy.passages import public_part
from kbgit.privacy.redact import redact
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import parse_time
from kbgit.wiki.page import WIKI, Page, parse_page
from kbgit.wiki.refs import anchors_by_ref, parse_refs

_DATES = ("verified", "updated", "created")
_KEPT = ("title", "type", "summary", "status", "refs", "anchors", *_DATES)
_DAY = 24 * 3600
_PAGES_WORTH_A_FORK = 200

# By path, when the file last changed, and its properties.
_Read = dict[str, tuple[int, dict[str, Any]]]


def pages_with_refs(ws: Workspace, folders: tuple[str, ...] = (WIKI,)) -> list[Page]:
    """The pages on disk that name code. They carry the properties that matter here, no text."""
    file, vault = ws.places.in_cache("refs"), str(ws.vault)
    stored = read_cache(file)
    old: dict[str, tuple[Any, dict[str, Any]]] = stored if isinstance(stored, dict) else {}
    new = {path: entry for path, entry in old.items() if not path.startswith(folders)}
    settled = time.time_ns() - SETTLE_NS
    stamps = scan(vault, (name.rstrip("/") for name in folders))
    unread = [path for path, now in stamps.items() if path not in old or old[path][0] != now]
    read, pages = _read_all(vault, unread), []
    for path, now in sorted(stamps.items()):
        changed_at, meta = read[path] if path in read else (0, old[path][1])
        if changed_at < settled:
            new[path] = (now, meta)
        if meta.get("refs"):
            pages.append(Page(path, "", None, meta, ""))
    if new != old:
        with suppress(OSError):
            write_cache(file, new)
    return pages


def _read_all(vault: str, paths: list[str]) -> _Read:
    child = fork(lambda: _read(vault, paths[::2])) if len(paths) >= _PAGES_WORTH_A_FORK else None
    if not child:
        return _read(vault, paths)
    with closing(child):
        return _read(vault, paths[1::2]) | (child.result() or _read(vault, paths[::2]))


def _read(vault: str, paths: list[str]) -> _Read:
    read = {}
    for path in paths:
        data = read_code(vault, path) or b""
        found = {}
        if b"refs" in data.replace(b"\0", b""):
            found = dict(parse_page(path, public_part(data) or b"").meta)
        if isinstance(title := found.get("title"), str):
            # Reports shorten and escape a title, after which a secret could not be recognised.
            found["title"] = redact(title)
        read[path] = (stamp(vault, path)[0], {key: found[key] for key in _KEPT if key in found})
    return read


def claims_of(ws: Workspace, pages: Collection[Page]) -> dict[str, list[Claim]]:
    refs = {page.path: parse_refs(page.refs) for page in pages}
    anchors = {page.path: anchors_by_ref(page.anchors) for page in pages}
    dates = {page.path: _stated_time(page) for page in pages}
    vague = [
        path
        for path, (earliest, latest) in dates.items()
        if earliest != latest and any(ref not in anchors[path] for ref in refs[path])
    ]
    saved = written_times(ws, vague)
    claims = {}
    for path, (earliest, latest) in dates.items():
        when = min(max(saved.get(path, earliest), earliest), latest)
        claims[path] = [Claim(ref, tuple(anchors[path].get(ref, ())), when) for ref in refs[path]]
    return claims


def all_claims(claims_by_page: Mapping[str, list[Claim]]) -> set[Claim]:
    """Return the distinct claims in what `claims_of` gave."""
    return {claim for claims in claims_by_page.values() for claim in claims}


def _stated_time(page: Page) -> tuple[float, float]:
    """The earliest and the latest that the page's own dates allow."""
    spans = [
        (moment.timestamp(), moment.timestamp() + (_DAY - 1 if len(text) <= 10 else 0))
        for text in map(page.value, _DATES)
        if text and (moment := parse_time(text))
    ]
    return max(spans, default=(0, float("inf")))

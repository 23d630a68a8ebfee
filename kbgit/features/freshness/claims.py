"""Turns pages into claims about code, without parsing a page that has not changed."""

import time
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from typing import Any

from kbgit.base import local_files
from kbgit.base.code_files import read_code
from kbgit.base.files import read_cache, write_cache
from kbgit.base.forked import fork
from kbgit.base.repositories import REPOSITORY, own_refs
from kbgit.base.verdicts import SETTLE_NS, stamp
from kbgit.code.findings import Claim
from kbgit.features.freshness.dates import written_times
from kbgit.index.scan import scan
from kbgit.privacy.passages import public_part
from kbgit.privacy.redact import redact
from kbgit.vault.repositories import pages_elsewhere
from kbgit.vault.workspace import Workspace
from kbgit.wiki.clock import parse_time
from kbgit.wiki.keywords import Keywords, keywords_of, needs_keywords
from kbgit.wiki.page import WIKI, Page, parse_page
from kbgit.wiki.quoted_names import Name, quoted_names
from kbgit.wiki.refs import anchors_by_ref, parse_refs

_DATES = ("verified", "updated", "created")
_KEPT = ("title", "type", "summary", "status", "refs", "anchors", "sources", REPOSITORY, *_DATES)
# Where what is read from a page's text is kept among its properties. No real property is so named.
_QUOTED = "\0names"
_KEYWORDS = "\0words"
_DAY = 24 * 3600
_PAGES_WORTH_A_FORK = 200

_Properties = dict[str, Any]
# By path: when the file last changed, in nanoseconds, and its properties.
_Read = dict[str, tuple[int, _Properties]]
# By path: the file's stamp when it was read, and its properties.
_Cached = dict[str, tuple[Any, _Properties]]


def pages_with_refs(ws: Workspace, folders: tuple[str, ...] = (WIKI,)) -> list[Page]:
    """Return the pages that name this project's code. They have no text, and few properties."""
    properties = _properties_by_path(ws, folders)
    pages = [
        Page(path, "", None, meta, "") for path, meta in properties.items() if meta.get("refs")
    ]
    return _own(ws, pages)


def pages_to_check(ws: Workspace, folders: tuple[str, ...] = (WIKI,)) -> list[Page]:
    """Return, as `pages_with_refs` does, the pages that have refs or that quote names."""
    pages = [
        Page(path, "", None, meta, "")
        for path, meta in _properties_by_path(ws, folders).items()
        if meta.get("refs") or meta.get(_QUOTED)
    ]
    return _own(ws, pages)


def _own(ws: Workspace, pages: list[Page]) -> list[Page]:
    elsewhere = pages_elsewhere(ws, pages)
    return [page for page in pages if page.path not in elsewhere]


def names_of(page: Page) -> list[Name]:
    """Return the names that a current page quotes. It may be one from `pages_to_check`."""
    if not page.is_current:
        return []
    if not page.text:
        return [Name(*fields) for fields in page.meta.get(_QUOTED, ())]
    return quoted_names(page)


def _keywords(ws: Workspace, page: Page) -> Keywords | None:
    """Return the keywords of a page, which may have come from a cache and have no text."""
    if not needs_keywords(page.anchors):
        return None
    if _KEYWORDS in page.meta:
        return tuple(page.meta[_KEYWORDS])
    if not page.text:
        page = parse_page(page.path, read_code(str(ws.vault), page.path) or b"")
    return keywords_of(page)


def _properties_by_path(ws: Workspace, folders: tuple[str, ...]) -> dict[str, _Properties]:
    """Return the properties of each page in the folders, reading only the files that changed."""
    cache_file, vault = ws.places.in_cache(local_files.REFS), str(ws.vault)
    cached = _read_cached(cache_file)
    updated = {path: entry for path, entry in cached.items() if not path.startswith(folders)}
    # A file that changed just now could change again with no change to its stamp.
    cacheable_before = time.time_ns() - SETTLE_NS
    stamps = scan(vault, (name.rstrip("/") for name in folders))
    read = _read_all(vault, _changed_paths(stamps, cached))
    properties = {}
    for path, file_stamp in sorted(stamps.items()):
        if path in read:
            changed_at, properties[path] = read[path]
            if changed_at < cacheable_before:
                updated[path] = (file_stamp, properties[path])
        else:
            updated[path] = cached[path]
            _, properties[path] = cached[path]
    if updated != cached:
        with suppress(OSError):
            write_cache(cache_file, updated)
    return properties


def _read_cached(cache_file: str) -> _Cached:
    stored = read_cache(cache_file)
    return stored if isinstance(stored, dict) else {}


def _changed_paths(stamps: Mapping[str, Any], cached: _Cached) -> list[str]:
    cached_stamps = {
        path: file_stamp for path, (file_stamp, kept) in cached.items() if _KEYWORDS in kept
    }
    return [path for path, file_stamp in stamps.items() if cached_stamps.get(path) != file_stamp]


def _read_all(vault: str, paths: list[str]) -> _Read:
    """Read the pages. If there are many, a child process takes half of them."""
    if len(paths) < _PAGES_WORTH_A_FORK:
        return _read(vault, paths)
    theirs, ours = paths[::2], paths[1::2]
    child = fork(lambda: _read(vault, theirs))
    if not child:
        return _read(vault, paths)
    with closing(child):
        read_here = _read(vault, ours)
        read_by_child: _Read = child.result() or _read(vault, theirs)
    return read_here | read_by_child


def _read(vault: str, paths: list[str]) -> _Read:
    read = {}
    for path in paths:
        data = read_code(vault, path) or b""
        found, names, keywords = {}, [], None
        # Without its null bytes, a page in UTF-16 passes this quick test too.
        if b"refs" in data.replace(b"\0", b"") or b"`" in data:
            page = parse_page(path, public_part(data) or b"")
            found, names, keywords = dict(page.meta), quoted_names(page), keywords_of(page)
        if isinstance(title := found.get("title"), str):
            # Reports shorten and escape a title, after which a secret could not be recognised.
            found["title"] = redact(title)
        kept = {key: found[key] for key in _KEPT if key in found}
        kept[_QUOTED] = [tuple(name) for name in names]
        kept[_KEYWORDS] = keywords
        read[path] = (stamp(vault, path)[0], kept)
    return read


def claims_of(ws: Workspace, pages: Collection[Page]) -> dict[str, list[Claim]]:
    """Return each page's claims by its path, one for each of its refs to this repository."""
    root = str(ws.code_root)
    refs = {page.path: parse_refs(own_refs(root, page.repositories, page.refs)) for page in pages}
    refs |= {path: [] for path in pages_elsewhere(ws, pages)}
    anchors = {page.path: anchors_by_ref(page.anchors) for page in pages}
    spans = {page.path: _stated_time(page) for page in pages}
    # The exact time costs a look at history, and matters only to a ref that has no anchor.
    needing_exact_time = [
        path
        for path, (earliest, latest) in spans.items()
        if earliest != latest and not anchors[path].keys() >= set(refs[path])
    ]
    written = written_times(ws, needing_exact_time)
    claims = {}
    for page in pages:
        path, keywords = page.path, _keywords(ws, page)
        earliest, latest = spans[path]
        when = min(max(written.get(path, earliest), earliest), latest)
        claims[path] = [
            Claim.of(ref, anchors[path].get(ref, ()), when, keywords) for ref in refs[path]
        ]
    return claims


def all_claims(claims_by_page: Mapping[str, list[Claim]]) -> set[Claim]:
    """Return the distinct claims in what `claims_of` gave."""
    return {claim for claims in claims_by_page.values() for claim in claims}


def _stated_time(page: Page) -> tuple[float, float]:
    """Return the earliest and the latest time that the page's newest date can mean."""
    spans = []
    for text in map(page.value, _DATES):
        if text and (moment := parse_time(text)):
            start = end = moment.timestamp()
            if len(text) <= len("YYYY-MM-DD"):
                end += _DAY - 1
            spans.append((start, end))
    return max(spans, default=(0, float("inf")))

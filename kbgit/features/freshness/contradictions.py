"""Finds the pages that quote a name which the project has lost since they were written."""

from collections.abc import Collection
from functools import cache

from kbgit.base.name_verdicts import NameChecker
from kbgit.base.paths import Checkout
from kbgit.base.verdicts import stamp
from kbgit.code.names.presence import find_names
from kbgit.code.names.removals import GoneName, Removals, each_once
from kbgit.code.trees import Tree
from kbgit.features.freshness.claims import names_of
from kbgit.features.freshness.dates import commits_before, quoted_since, session_commits
from kbgit.features.freshness.name_cache import Known, NameCache
from kbgit.features.freshness.name_search import (
    KnownByPage,
    forget_lost_commits,
    settled_in,
    update_names,
)
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import Page
from kbgit.wiki.quoted_names import Name

GoneByPage = dict[str, tuple[GoneName, ...]]


def check_names(
    ws: Workspace,
    checkout: Checkout,
    tree: Tree,
    pages: Collection[Page],
    *,
    complete: bool = False,
    just_written: bool = False,
) -> KnownByPage:
    """Return what is known of each page's names, and save the verdicts for hooks.

    `complete` says that these are all the pages. Times have whole seconds, so a commit in a page's
    own second counts as later than the page, unless the pages were `just_written`.
    """
    quoted = {page.path: names for page in pages if (names := names_of(page))}
    quoting = [page for page in pages if page.path in quoted]
    stored, disk = NameCache(ws.places), NameChecker(ws.places, checkout.root)
    bases = _cache_bases(checkout, quoting)
    known: KnownByPage = {}
    for path, names in quoted.items():
        earlier = stored.get(path, bases[path])
        known[path] = {name: earlier[name] for name in names if name in earlier}
    is_settled = settled_in(tree, disk)
    forget_lost_commits(tree, known, is_settled)
    unseen = [page for page in quoting if len(known[page.path]) < len(quoted[page.path])]
    for path, floor in _floors(ws, tree, unseen, just_written).items():
        known[path] = {name: known[path].get(name, Known(floor)) for name in quoted[path]}
    written = cache(lambda: quoted_since(ws, quoting))
    update_names(tree, known, is_settled, lambda path: written().get(path, 0))
    stored.drop(page.path for page in pages if page.text and page.path not in quoted)
    stored.save({path: (bases[path], known[path]) for path in known}, disk, complete=complete)
    return known


def _cache_bases(checkout: Checkout, pages: Collection[Page]) -> dict[str, str]:
    """Return, by page, a text that changes when what is known of its names must be dropped."""
    # A shallow clone that is deepened has more history to search.
    depth = stamp(checkout.common_dir, "shallow")
    return {page.path: f"{depth} {page.created} {page.value('verified')}" for page in pages}


def missing_names(tree: Tree, pages: Collection[Page]) -> set[Name]:
    """Return the quoted names that the tree lacks. Only history tells whether it ever had them."""
    every = {name for page in pages for name in names_of(page)}
    return every - find_names(tree, every).keys()


def gone_in_range(ws: Workspace, base: str, tree: Tree, pages: Collection[Page]) -> GoneByPage:
    """Return, by page, the names that went between the commit `base` and the tree."""
    quoted = {page.path: names for page in pages if (names := names_of(page))}
    missing = missing_names(tree, pages)
    removals = Removals(tree, missing, [base])
    went = {name for name in missing if removals.of(name, base)}
    affected = [page for page in pages if went.intersection(quoted.get(page.path, ()))]
    verified = [page for page in affected if page.value("verified")]
    floors = _floors(ws, tree, verified, just_written=True)
    gone = {}
    for page in affected:
        floor = floors.get(page.path, base)
        found = (removals.of(name, floor) for name in quoted[page.path] if name in went)
        gone[page.path] = each_once(removal[0] for removal in found if removal)
    return gone


def gone_at(ws: Workspace, tree: Tree, pages: Collection[Page]) -> GoneByPage:
    """Return each page's gone names in any tree. No verdict is saved."""
    missing = missing_names(tree, pages) if pages else set()
    if not (missing and ws.checkout):
        return {}
    by_date = _floors(ws, tree, pages, just_written=False)
    stored, bases = NameCache(ws.places), _cache_bases(ws.checkout, pages)
    known: KnownByPage = {}
    for page in pages:
        # A commit may be older than the page and have arrived after it. Only the cache knows that.
        earlier, unknown = stored.get(page.path, bases[page.path]), Known(by_date[page.path])
        lost = (name for name in names_of(page) if name in missing)
        known[page.path] = {name: earlier.get(name, unknown) for name in lost}
    floors = [each.floor for names in known.values() for each in names.values()]
    removals = Removals(tree, missing, floors)
    gone = {}
    for path, names in known.items():
        found = (removals.of(name, was.floor) or was.removal for name, was in names.items())
        gone[path] = each_once(removal[0] for removal in found if removal)
    return gone


def _floors(
    ws: Workspace, tree: Tree, pages: Collection[Page], just_written: bool
) -> dict[str, str]:
    """Return, by page, the commit that was the newest when it was written, or ""."""
    same_second = 1 if just_written else 0
    times = {path: int(time) + same_second for path, time in quoted_since(ws, pages).items()}
    commits = commits_before(tree, set(times.values()))
    return {path: commits[time] for path, time in times.items()} | session_commits(ws, tree, pages)

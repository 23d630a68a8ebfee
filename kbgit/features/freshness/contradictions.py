"""Finds the pages that quote a name which the project has lost since they were written."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from kbgit.base.name_verdicts import NameChecker
from kbgit.base.paths import Checkout
from kbgit.base.verdicts import stamp
from kbgit.code.names.presence import Witness, find_names
from kbgit.code.names.removals import GoneName, Removals, each_once
from kbgit.code.trees import Tree
from kbgit.features.freshness.claims import names_of
from kbgit.features.freshness.dates import commits_before, quoted_since, session_commits
from kbgit.features.freshness.name_cache import Known, KnownNames, NameCache, gone_of
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import Page
from kbgit.wiki.quoted_names import Name

GoneByPage = dict[str, tuple[GoneName, ...]]
_KnownByPage = dict[str, KnownNames]


def gone_names(
    ws: Workspace,
    checkout: Checkout,
    tree: Tree,
    pages: Collection[Page],
    *,
    complete: bool = False,
    just_written: bool = False,
) -> GoneByPage:
    """Return each page's gone names by its path, and save the verdicts for hooks.

    `complete` says that these are all the pages. Times have whole seconds, so a commit in a page's
    own second counts as later than the page, unless the pages were `just_written`.
    """
    quoted = {page.path: names for page in pages if (names := names_of(page))}
    quoting = [page for page in pages if page.path in quoted]
    cache, disk = NameCache(ws.places), NameChecker(ws.places, checkout.root)
    bases = _cache_bases(checkout, quoting)
    known: _KnownByPage = {}
    for path, names in quoted.items():
        earlier = cache.get(path, bases[path])
        known[path] = {name: earlier[name] for name in names if name in earlier}
    _forget_lost_commits(tree, known, disk)
    unseen = [page for page in quoting if len(known[page.path]) < len(quoted[page.path])]
    for path, floor in _floors(ws, tree, unseen, just_written).items():
        known[path] = {name: known[path].get(name, Known(floor)) for name in quoted[path]}
    _update(tree, known, disk)
    cache.drop(page.path for page in pages if page.text and page.path not in quoted)
    cache.save({path: (bases[path], known[path]) for path in known}, disk, complete=complete)
    return {path: gone_of(names) for path, names in known.items()}


def _cache_bases(checkout: Checkout, pages: Collection[Page]) -> dict[str, str]:
    """Return, by page, a text that changes when what is known of its names must be dropped."""
    # A shallow clone that is deepened has more history to search.
    depth = stamp(checkout.common_dir, "shallow")
    return {page.path: f"{page.created} {page.value('verified')} {depth}" for page in pages}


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
    cache, bases = NameCache(ws.places), _cache_bases(ws.checkout, pages)
    floors: dict[str, dict[Name, str]] = {}
    for page in pages:
        # A commit may be older than the page and have arrived after it. Only the cache knows that.
        known, unknown = cache.get(page.path, bases[page.path]), Known(by_date[page.path])
        lost = (name for name in names_of(page) if name in missing)
        floors[page.path] = {name: known.get(name, unknown).floor for name in lost}
    removals = Removals(tree, missing, [f for names in floors.values() for f in names.values()])
    gone = {}
    for path, names in floors.items():
        found = (removals.of(name, floor) for name, floor in names.items())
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


def _is_settled(known: Known, disk: NameChecker) -> bool:
    """Return whether the name is still where it was seen, which needs no git."""
    return known.is_present and known.witness is not None and disk.holds(*known.witness)


def _forget_lost_commits(tree: Tree, known: _KnownByPage, disk: NameChecker) -> None:
    """Drop what rests on a commit that git has pruned, as it may after a rebase."""
    open_names = [
        (names, name, {each.floor, each.missing_at} - {""})
        for names in known.values()
        for name, each in names.items()
        if not _is_settled(each, disk)
    ]
    kept = tree.repository.known_commits(c for _, _, commits in open_names for c in commits)
    for names, name, commits in open_names:
        if not commits <= kept.keys():
            del names[name]


def _update(tree: Tree, known: _KnownByPage, disk: NameChecker) -> None:
    """Bring what is known of each name up to date with the tree."""
    unsettled = [
        (names, name)
        for names in known.values()
        for name in names
        if not _is_settled(names[name], disk)
    ]
    witnesses = _look_for(tree, {name: names[name].missing_at for names, name in unsettled})

    @lru_cache
    def is_in_history(commit: str) -> bool:
        return tree.repository.merge_base(commit, tree.commit) == commit

    missing = []
    for names, name in unsettled:
        was = names[name]
        if name in witnesses:
            names[name] = Known(was.floor, witnesses[name])
        elif not tree.commit or was.missing_at == tree.commit:
            continue
        elif was.gone and was.gone.commit and is_in_history(was.gone.commit.id):
            # To search all history again after each commit would take longer and longer.
            names[name] = was._replace(missing_at=tree.commit)
        else:
            missing.append((names, name))
    floors = [names[name].floor for names, name in missing]
    removals = Removals(tree, {name for _, name in missing}, floors)
    for names, name in missing:
        names[name] = _explained(tree, removals, name, names[name].floor)


def _look_for(tree: Tree, missing_at: Mapping[Name, str]) -> dict[Name, Witness]:
    """Find the names. One that a commit lacked can be only in a file that has changed since."""
    witnesses: dict[Name, Witness] = {}
    for commit in set(missing_at.values()):
        names = [name for name in missing_at if missing_at[name] == commit]
        witnesses |= find_names(tree, names, tree.changed_since(commit) if commit else None)
    return witnesses


def _explained(tree: Tree, removals: Removals, name: Name, floor: str) -> Known:
    """Return what is known of a name that the tree lacks."""
    removal = removals.of(name, floor)
    if removal is None:
        # The project never had it, so the history up to here need not be searched again.
        return Known(tree.commit, missing_at=tree.commit)
    gone, witness = removal
    return Known(floor, witness, tree.commit if gone.commit else "", gone)

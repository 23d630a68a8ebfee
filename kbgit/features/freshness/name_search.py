"""Brings what is known of quoted names up to date: where each is now, or how it went."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, lru_cache

from kbgit.base.name_verdicts import NameChecker
from kbgit.code.names.definitions import LISTED_KINDS
from kbgit.code.names.left_branches import LeftBranches
from kbgit.code.names.new_work import find_drafts
from kbgit.code.names.presence import Witness, find_names, witness_in
from kbgit.code.names.removals import Removal, Removals
from kbgit.code.trees import Tree
from kbgit.features.freshness.name_cache import Known, KnownNames
from kbgit.wiki.quoted_names import Name

KnownByPage = dict[str, KnownNames]
# Says whether a name is still where it was seen, which needs no search.
IsSettled = Callable[[Name, Known], bool]


def settled_in(tree: Tree, disk: NameChecker) -> IsSettled:
    """Return the test for one check. It looks a script up once, however many pages quote it."""

    @cache
    def is_listed(name: Name, path: str) -> bool:
        return bool(witness_in(name, path, tree.read(path) or b""))

    def is_settled(name: Name, known: Known) -> bool:
        if not (known.is_present and known.witness and disk.holds(*known.witness)):
            return False
        # Only the file's structure tells a script from another key with the same spelling.
        return name.kind not in LISTED_KINDS or is_listed(name, known.witness.path)

    return is_settled


def forget_lost_commits(tree: Tree, known: KnownByPage, is_settled: IsSettled) -> None:
    """Drop what rests on a commit that git has pruned, as it may after a rebase."""
    open_names = [
        (names, name, {each.floor, each.missing_at} - {""})
        for names in known.values()
        for name, each in names.items()
        if not is_settled(name, each)
    ]
    kept = tree.repository.known_commits(c for _, _, commits in open_names for c in commits)
    for names, name, commits in open_names:
        if commits <= kept.keys():
            continue
        if names[name].removal or names[name].draft or names[name].on_branch:
            # Git could not tell of that again.
            names[name] = names[name]._replace(floor=tree.commit, missing_at="")
        else:
            del names[name]


def update_names(
    tree: Tree, known: KnownByPage, is_settled: IsSettled, written_at: Callable[[str], float]
) -> None:
    """Bring what is known of each name up to date with the tree."""
    unsettled = [
        (path, names, name)
        for path, names in known.items()
        for name in names
        if not is_settled(name, names[name])
    ]
    witnesses = _look_for(tree, {name: names[name].missing_at for _, names, name in unsettled})

    @lru_cache
    def is_in_history(commit: str) -> bool:
        return tree.repository.merge_base(commit, tree.commit) == commit

    drafts = find_drafts(tree, witnesses)
    missing = []
    for path, names, name in unsettled:
        was = names[name]
        if name in witnesses:
            names[name] = Known(
                was.floor, witnesses[name], draft=drafts.get(name), on_branch=was.on_branch
            )
        elif not tree.commit or (was.missing_at == tree.commit and not was.draft):
            continue
        elif was.gone and was.gone.commit and is_in_history(was.gone.commit.id):
            # To search all history again after each commit would take longer and longer.
            names[name] = was._replace(missing_at=tree.commit)
        else:
            missing.append((path, name))
    _explain(tree, known, missing, written_at)


def _explain(
    tree: Tree,
    known: KnownByPage,
    missing: list[tuple[str, Name]],
    written_at: Callable[[str], float],
) -> None:
    """Record how each of these pages' names went: in the tree's history, or else on a branch."""
    floors = {(path, name): known[path][name].floor for path, name in missing}
    removals = Removals(tree, {name for _, name in missing}, list(floors.values()))
    found = {
        (path, name): removals.of(name, floor) or known[path][name].removal
        for (path, name), floor in floors.items()
    }
    unexplained = {key: floor for key, floor in floors.items() if not found[key]}
    names_by_floor = defaultdict(set)
    for (_, name), floor in unexplained.items():
        names_by_floor[floor].add(name)
    branches = LeftBranches(tree, names_by_floor)
    for (path, name), floor in unexplained.items():
        removal = branches.removal_of(name, floor)
        commit = removal and removal[0].commit
        # A floor on this branch cannot tell whether the page was verified after the removal.
        if commit and tree.repository.time_of(commit.id) > written_at(path):
            found[path, name] = removal
            continue
        if branches.still_have(name):
            known[path][name] = known[path][name]._replace(draft=None)  # It was committed there.
        if name in branches.unmerged:
            known[path][name] = known[path][name]._replace(on_branch=branches.unmerged[name])
    for (path, name), removal in found.items():
        known[path][name] = _as_missing(tree, name, known[path][name], removal)


def _look_for(tree: Tree, missing_at: Mapping[Name, str]) -> dict[Name, Witness]:
    """Find the names. One that a commit lacked can be only in a file that has changed since."""
    witnesses: dict[Name, Witness] = {}
    for commit in set(missing_at.values()):
        names = [name for name in missing_at if missing_at[name] == commit]
        witnesses |= find_names(tree, names, tree.changed_since(commit) if commit else None)
    return witnesses


def _as_missing(tree: Tree, name: Name, was: Known, removal: Removal | None) -> Known:
    """Return what is known of a name that the tree lacks."""
    if removal is None and was.draft and was.draft.worktree == tree.repository.root:
        removal = was.draft.removal(name)
    if removal is None:
        # This line of history never had it, so up to here it need not be searched again.
        return Known(tree.commit, missing_at=tree.commit, draft=was.draft, on_branch=was.on_branch)
    gone, witness = removal
    return Known(was.floor, witness, tree.commit if gone.commit else "", gone, was.draft)

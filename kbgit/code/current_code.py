"""Finds what the code of many anchored claims is now, on two cores if many files need parsing."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import astuple
from itertools import islice

from kbgit.base.forked import fork
from kbgit.code.findings import Claim
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions

# Parsing this many takes long enough to be worth a second core.
MANY_FILES = 20

_ByClaim = dict[Claim, list[Version]]


def current_versions(tree: Tree, versions: Versions, claims: Sequence[Claim]) -> _ByClaim:
    """Return the versions of each claim's code: none if it is not where its ref says."""
    paths = sorted({claim.ref.path for claim in claims if tree.blob(claim.ref.path)})
    if len(paths) < MANY_FILES:
        return _find(tree, versions, claims)
    child_paths = set(paths[::2])
    ours = [claim for claim in claims if claim.ref.path not in child_paths]
    theirs = [claim for claim in claims if claim.ref.path in child_paths]
    return _find_on_two_cores(tree, versions, ours, theirs)


def _find_on_two_cores(
    tree: Tree, versions: Versions, ours: list[Claim], theirs: list[Claim]
) -> _ByClaim:
    """Give `theirs` to a child process. If there can be none, or it fails, do them here."""
    tree.repository.close()  # Each process needs a blob reader of its own.
    child = fork(lambda: _find_in_child(tree, versions, theirs))
    if not child:
        return _find(tree, versions, ours + theirs)
    with closing(child):
        found = _find(tree, versions, ours)
        answer = child.result()
    if answer is None:
        return found | _find(tree, versions, theirs)
    rows_by_claim, fingerprints = answer
    versions.fingerprints.update(fingerprints)
    for claim, rows in zip(theirs, rows_by_claim, strict=True):
        found[claim] = [Version(*row) for row in rows]
    return found


def _find(tree: Tree, versions: Versions, claims: Sequence[Claim]) -> _ByClaim:
    found = {}
    for claim in claims:
        if unchanged := versions.as_anchored(claim.ref, claim.comparable[-1], tree):
            found[claim] = [unchanged]
        else:
            found[claim] = versions.all_of(claim.ref, tree)
    return found


def _find_in_child(tree: Tree, versions: Versions, claims: Sequence[Claim]) -> object:
    """Return each claim's versions as plain tuples, and the fingerprints that were new."""
    known = len(versions.fingerprints)
    with closing(tree.repository):
        found = _find(tree, versions, claims)
    rows = [[astuple(version) for version in found[claim]] for claim in claims]
    return rows, list(islice(versions.fingerprints.items(), known, None))

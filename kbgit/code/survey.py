"""Finds what the code of many anchored claims is now, on two cores if many files need parsing."""

from collections.abc import Sequence
from contextlib import closing
from itertools import islice

from kbgit.base.forked import fork
from kbgit.code.findings import Claim
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions

# Parsing this many takes long enough to be worth a second core.
MANY_FILES = 20

Views = dict[Claim, list[Version]]


def survey(tree: Tree, versions: Versions, claims: Sequence[Claim]) -> Views:
    paths = [path for path in dict.fromkeys(claim.ref.path for claim in claims) if tree.blob(path)]
    if len(paths) < MANY_FILES:
        return _look(tree, versions, claims)
    shared = set(paths[::2])
    theirs = [claim for claim in claims if claim.ref.path in shared]
    tree.repository.close()  # Each process needs a blob reader of its own.
    if not (child := fork(lambda: _look_apart(tree, versions, theirs))):
        return _look(tree, versions, claims)
    try:
        found = _look(tree, versions, [claim for claim in claims if claim.ref.path not in shared])
        answer = child.result()
    finally:
        child.close()
    if answer is None:
        return found | _look(tree, versions, theirs)
    rows, prints = answer
    versions.prints.update(prints)
    for claim, views in zip(theirs, rows, strict=True):
        found[claim] = [Version(*fields) for fields in views]
    return found


def _look(tree: Tree, versions: Versions, claims: Sequence[Claim]) -> Views:
    found = {}
    for claim in claims:
        same = versions.as_anchored(claim.ref, claim.comparable[-1], tree)
        found[claim] = [same] if same else versions.views(claim.ref, tree)
    return found


def _look_apart(tree: Tree, versions: Versions, claims: Sequence[Claim]) -> object:
    """Each claim's views as plain tuples, and the fingerprints that were new."""
    known = len(versions.prints)
    with closing(tree.repository):
        found = _look(tree, versions, claims)
    rows = [[tuple(vars(view).values()) for view in found[claim]] for claim in claims]
    return rows, list(islice(versions.prints.items(), known, None))

"""Checks claims against a tree: by recorded content where there is an anchor, else by date."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

from kbgit.code.by_content import check_anchored
from kbgit.code.by_date import check_unanchored
from kbgit.code.findings import FRESH, Claim, Finding
from kbgit.code.history import Window
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions


def check(tree: Tree, versions: Versions, claims: Collection[Claim]) -> dict[Claim, Finding]:
    """Return a finding for each claim, using no cache and as much history as it takes."""
    same = untouched(tree, claims)
    others = [claim for claim in claims if claim not in same]
    whole_history = Window(tree.repository, tree.commit)
    return same | examine(tree, versions, others, {}, whole_history)


def untouched(tree: Tree, claims: Iterable[Claim]) -> dict[Claim, Finding]:
    """Return a fresh finding for each claim whose whole file is as anchored. Nothing is parsed."""
    holds = cache(tree.holds)
    return {
        claim: Finding(claim.ref.path, claim.ref.symbol, FRESH)
        for claim in claims
        if claim.anchors and holds(claim.ref.path, claim.blobs)
    }


def examine(
    tree: Tree,
    versions: Versions,
    claims: Iterable[Claim],
    earlier: Mapping[Claim, Finding],
    window: Window,
) -> dict[Claim, Finding]:
    """Return a finding for each claim, by parsing its code and reading its history.

    `earlier` holds findings from this line of history, with their commits brought up to date. For
    a claim that was outdated then, history is not read again. Commits beyond the `window` are read
    only where a state depends on them.
    """
    ordered = sorted(claims, key=_parsing_order)
    anchored = [claim for claim in ordered if claim.comparable]
    unanchored = [claim for claim in ordered if not claim.comparable]
    findings = check_anchored(tree, versions, anchored, earlier, window)
    return findings | check_unanchored(tree, versions, unanchored)


def _parsing_order(claim: Claim) -> tuple[str, str]:
    """Return a key that puts claims on one file and one anchored blob together, to parse once."""
    anchored_blob = claim.anchors[-1].blob if claim.anchors else ""
    return claim.ref.path, anchored_blob

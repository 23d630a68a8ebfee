"""Checks claims by date: code is stale if a commit that is newer than the page touches it."""

from collections.abc import Collection

from kbgit.base.verdicts import stamp
from kbgit.code.findings import FRESH, GONE, STALE, UNMERGED, Claim, Finding
from kbgit.code.history import Log, Touch
from kbgit.code.moves import Moves
from kbgit.code.sighting import Sighting
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions


def check_by_age(tree: Tree, claims: Collection[Claim], floor: str = "") -> dict[Claim, Finding]:
    """Return a finding for each claim by commit dates alone, as `kb stale --by age` does.

    With a `floor`, only the commits after that one count.
    """
    log = _log_since(tree, claims, floor)
    findings = {}
    for claim in claims:
        sighting, touches = Sighting(claim, claim.ref, None), _newer_touches(claim, log)
        if not tree.has(claim.ref.path) and (touches or not floor):
            findings[claim] = sighting.finding(GONE, "does not exist", touches)
        elif touches:
            findings[claim] = sighting.finding(STALE, "has commits newer than the page", touches)
        else:
            findings[claim] = sighting.finding(FRESH)
    return findings


def check_unanchored(tree: Tree, versions: Versions, claims: list[Claim]) -> dict[Claim, Finding]:
    """Return a finding for each claim by date, also noticing moves and uncommitted edits."""
    log = _log_since(tree, claims)
    moves = Moves(tree, versions)
    findings = {}
    for claim in claims:
        touches = _newer_touches(claim, log)
        if not touches and _is_in_place_and_unedited(tree, versions, claim):
            findings[claim] = Sighting(claim, claim.ref, None).finding(FRESH)
        else:
            sighting = _locate(tree, versions, moves, claim, touches)
            findings[claim] = _finding_for_changed_code(tree, sighting, touches)
    return findings


def _is_in_place_and_unedited(tree: Tree, versions: Versions, claim: Claim) -> bool:
    if _is_edited_since(tree, claim):
        return False
    if claim.ref.symbol:
        return versions.of(claim.ref, tree) is not None
    return tree.has(claim.ref.path)


def _locate(
    tree: Tree, versions: Versions, moves: Moves, claim: Claim, touches: list[Touch]
) -> Sighting:
    """Find the claim's code where its ref says, or else where it has moved to."""
    if version := versions.of(claim.ref, tree):
        return Sighting(claim, claim.ref, version)
    before = f"{touches[-1].commit.id}^" if touches else tree.commit
    commit = tree.repository.known_commits([before]).get(before, "")
    place = moves.find(claim.ref, (), commit) or claim.ref
    return Sighting(claim, place, versions.of(place, tree))


def _finding_for_changed_code(tree: Tree, sighting: Sighting, touches: list[Touch]) -> Finding:
    if sighting.version and touches:
        return sighting.finding(STALE, "has commits newer than the page", touches)
    if sighting.version:
        return sighting.finding(STALE, "changed")
    path = sighting.claim.ref.path
    if not tree.has(path) and not touches and _is_only_on_other_branches(tree, path):
        return sighting.finding(UNMERGED, "exists only on another branch")
    return sighting.finding(GONE, "does not exist", touches)


def _log_since(tree: Tree, claims: Collection[Claim], floor: str = "") -> Log:
    """Return the log of the claims' paths, back to the date of the oldest claim."""
    if not claims:
        return Log(tree.repository, "", ())
    oldest = min(claim.time for claim in claims)
    paths = {claim.ref.path for claim in claims}
    return Log(tree.repository, tree.commit, paths, floor=floor, after=oldest)


def _newer_touches(claim: Claim, log: Log) -> list[Touch]:
    """Return the changes to the claim's path that came after the page, newest first."""
    second, touches = int(claim.time), log.touching([claim.ref.path])
    newer = [touch for touch in touches if touch.time > second]
    if not claim.anchors:
        return newer
    # Commit times have whole seconds. Within the page's own second, its anchor gives the order.
    anchored_blob = claim.anchors[-1].blob
    for touch in touches:
        if touch.time != second:
            continue
        if touch.new == anchored_blob:
            break
        if touch.old == anchored_blob:
            newer.append(touch)
    return newer


def _is_edited_since(tree: Tree, claim: Claim) -> bool:
    """Return whether the ref has an uncommitted edit that was saved after the page."""
    for path in filter(claim.ref.holds, tree.edited):
        modified_ns = stamp(tree.repository.root, path)[1]
        if modified_ns / 1e9 >= claim.time:
            return True
    return False


def _is_only_on_other_branches(tree: Tree, path: str) -> bool:
    def touched(*revisions: str) -> bool:
        return bool(tree.repository.git("rev-list", "-1", *revisions, "--", path, check=False))

    return bool(tree.commit) and not touched(tree.commit) and touched("--branches", "--remotes")

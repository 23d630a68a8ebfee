"""Checks claims that have anchors, by comparing fingerprints.

Code that matches an anchor is fresh. For other code, history shows whether it changed after the
page was written (stale or gone), or whether the page's work has not arrived here yet (unmerged).
"""

from collections.abc import Mapping
from dataclasses import replace

from kbgit.base.code_files import unix_lines
from kbgit.code.arrival import Arrival
from kbgit.code.bearing import bears_on_page
from kbgit.code.bystanders import without_bystanders
from kbgit.code.commit_ranges import CommitRanges
from kbgit.code.current_code import MANY_FILES, current_versions
from kbgit.code.findings import FRESH, OUTDATED, STALE, UNMERGED, Claim, Finding
from kbgit.code.history import Touch, Window
from kbgit.code.moves import Moves
from kbgit.code.renames import find_renamed
from kbgit.code.sighting import Sighting
from kbgit.code.syntax.fingerprints import digest
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions, code_of
from kbgit.wiki.refs import Ref

# The full id of each anchor's abbreviated commit, if this clone has that commit.
_FullIds = dict[str, str]


def check_anchored(
    tree: Tree,
    versions: Versions,
    claims: list[Claim],
    earlier: Mapping[Claim, Finding],
    window: Window,
) -> dict[Claim, Finding]:
    """Return a finding for each claim. `check.examine` explains `earlier` and `window`."""
    full_ids = tree.repository.known_commits(_anchor_commits(claims))
    # A branch with no commit yet is related to none of these commits.
    related = full_ids if tree.commit else {}
    ranges = CommitRanges(tree, window)
    _prefetch_history(ranges, [claim for claim in claims if claim not in earlier], related)

    moves = Moves(tree, versions)
    current = current_versions(tree, versions, claims)
    findings = {}
    unexplained = []
    for claim in claims:
        place, found = claim.ref, current[claim]
        if not found:
            place, found = _look_elsewhere(tree, versions, moves, claim, _start(claim, full_ids))
        sighting = Sighting(claim, place, found[0] if found else None)
        if _matches_an_anchor(claim, found):
            findings[claim] = sighting.finding(FRESH)
        elif finding := _still_outdated(sighting, earlier.get(claim)):
            findings[claim] = finding
        else:
            unexplained.append(sighting)
    findings |= _explain(tree, versions, unexplained, related, ranges)
    return {claim: _weighed(tree, claim, finding) for claim, finding in findings.items()}


def _weighed(tree: Tree, claim: Claim, finding: Finding) -> Finding:
    """Return the finding, made minor if its change has no bearing on the page."""
    if finding.state != STALE or bears_on_page(tree, claim, finding.location):
        return finding
    change = f"{finding.change}, perhaps not in what the page says"
    return replace(finding, state=FRESH, change=change, minor=True, incidental=True)


def _look_elsewhere(
    tree: Tree, versions: Versions, moves: Moves, claim: Claim, start: str
) -> tuple[Ref, list[Version]]:
    """Return the place and the versions of code that is not where its ref says."""
    ref, anchors = claim.ref, claim.comparable
    if moved := moves.find(ref, anchors, start):
        return moved, versions.all_of(moved, tree)
    if not (ref.symbol and tree.blob(ref.path)):
        return ref, []
    old = tree.repository.read(anchors[-1].blob) or Tree(tree.repository, start, ref.path).read(
        ref.path
    )
    if old is None:
        return ref, []
    if anchors[-1].code == digest(unix_lines(old)):
        # It was anchored before kb could find symbols in such a file, and stands for all of it.
        return ref, versions.all_of(Ref(ref.path), tree)
    if renamed := find_renamed(tree, versions, ref, anchors, old):
        return renamed[0], [renamed[1]]
    return ref, []


def _prefetch_history(ranges: CommitRanges, claims: list[Claim], full_ids: _FullIds) -> None:
    """With many files to parse, have git read their history in the meantime."""
    paths = {claim.ref.path for claim in claims}
    if len(paths) >= MANY_FILES:
        ranges.prefetch(_used_by(claims, full_ids).values(), paths)


def _matches_an_anchor(claim: Claim, found: list[Version]) -> bool:
    return any(
        version.code == anchor.code or version.blob == anchor.blob
        for anchor in claim.comparable
        for version in found
    )


def _still_outdated(sighting: Sighting, earlier: Finding | None) -> Finding | None:
    """Return a finding with the `earlier` one's commits, if that was outdated in the same place."""
    if not earlier or earlier.location != sighting.place:
        return None
    if earlier.state not in OUTDATED and not earlier.incidental:
        return None
    return replace(
        sighting.finding_for_changed_code(),
        commits=earlier.commits,
        commit_count=earlier.commit_count,
        is_cut=earlier.is_cut,
    )


def _explain(
    tree: Tree,
    versions: Versions,
    sightings: list[Sighting],
    full_ids: _FullIds,
    ranges: CommitRanges,
) -> dict[Claim, Finding]:
    """Read history to find out why the code of these sightings matches no anchor."""
    if not sightings:
        return {}
    full_ids = _used_by([sighting.claim for sighting in sightings], full_ids)
    _read_history(ranges, sightings, full_ids)
    arrival = Arrival(tree, versions, full_ids, ranges.ancestry)
    findings = {}
    undecided = []
    for sighting in sightings:
        claim, current = sighting.claim, code_of(sighting.version)
        start = _start(claim, full_ids)
        touches, is_cut = ranges.since(start, sighting.paths), ranges.is_cut(start)
        since_anchor = touches if start else _since_anchor(claim, touches)
        later = claim.without_own_work(since_anchor)
        later = without_bystanders(tree.repository, versions, claim.ref, sighting.place, later)
        changed = sighting.finding_for_changed_code().with_commits(later, is_cut=is_cut)
        if changed.minor or arrival.is_evident(claim, current, touches):
            findings[claim] = changed
        elif is_cut:
            undecided.append(sighting)
        elif arrival.has_arrived(claim, current, touches):
            findings[claim] = changed
        else:
            findings[claim] = sighting.finding(UNMERGED, "is not yet as the page describes it")
    # A window may shorten a list of commits, but must never change a state.
    return findings | _explain(tree, versions, undecided, full_ids, ranges.without_window())


def _read_history(ranges: CommitRanges, sightings: list[Sighting], full_ids: _FullIds) -> None:
    with_start: set[str] = set()
    without_start: set[str] = set()
    for sighting in sightings:
        if _start(sighting.claim, full_ids):
            with_start.update(sighting.paths)
        else:
            without_start.update(sighting.paths)
    ranges.read(full_ids.values(), with_start, without_start)


def _start(claim: Claim, full_ids: _FullIds) -> str:
    """Return the commit of the claim's latest anchor, or "" if this clone lacks it."""
    return full_ids.get(claim.comparable[-1].commit, "")


def _anchor_commits(claims: list[Claim]) -> set[str]:
    return {anchor.commit for claim in claims for anchor in claim.comparable}


def _used_by(claims: list[Claim], full_ids: _FullIds) -> _FullIds:
    used = _anchor_commits(claims)
    return {short: full for short, full in full_ids.items() if short in used}


def _since_anchor(claim: Claim, touches: list[Touch]) -> list[Touch]:
    """Return the touches after an anchor whose commit is unknown.

    They start where the anchored content was first replaced or, failing that, at the page's date.
    """
    blobs = claim.blobs
    replaced = [index for index, touch in enumerate(touches) if touch.old in blobs]
    if replaced:
        return touches[: replaced[-1] + 1]
    return [touch for touch in touches if touch.time >= int(claim.time)]

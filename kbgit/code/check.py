"""Judges refs against a tree: by recorded content where there is an anchor, else by age."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile

from kbgit.base.verdicts import stamp
from kbgit.code.arrival import Arrival
from kbgit.code.findings import FRESH, GONE, OUTDATED, STALE, UNMERGED, Claim, Finding
from kbgit.code.history import Log, Touch, Window
from kbgit.code.moves import Moves
from kbgit.code.survey import MANY_FILES, survey
from kbgit.code.trails import Trails
from kbgit.code.trees import Tree
from kbgit.code.versions import Version, Versions, code_of
from kbgit.wiki.refs import Ref


@dataclass(frozen=True)
class _Sighting:
    """Where a claim's code is now, and what it is."""

    claim: Claim
    place: Ref
    version: Version | None

    @property
    def paths(self) -> tuple[str, str]:
        return self.claim.ref.path, self.place.path

    def finding(self, state: str, change: str = "", touches: Iterable[Touch] = ()) -> Finding:
        ref = self.claim.ref
        moved_to = str(self.place) if self.place != ref else ""
        if moved_to:
            change = f"moved to {moved_to}" + (f" and {change}" if change else "")
        line = self.version.line if self.version else 1
        found = Finding(ref.path, ref.symbol, state, change, moved_to=moved_to, line=line)
        return found.listing(touches)

    def differing(self) -> Finding:
        """The finding for code that matches no anchor, if the described work has arrived."""
        if self.version is None:
            return self.finding(GONE, "was deleted")
        if any(self.version.untyped == anchor.untyped for anchor in self.claim.comparable):
            return replace(self.finding(FRESH, "changed only in its type annotations"), minor=True)
        return self.finding(STALE, "changed")


def untouched(tree: Tree, claims: Iterable[Claim]) -> dict[Claim, Finding]:
    """The claims whose file is one that they were anchored to. This needs no parser."""
    holds = cache(tree.holds)
    return {
        claim: Finding(claim.ref.path, claim.ref.symbol, FRESH)
        for claim in claims
        if claim.anchors and holds(claim.ref.path, claim.blobs)
    }


def check(tree: Tree, versions: Versions, claims: Collection[Claim]) -> dict[Claim, Finding]:
    same = untouched(tree, claims)
    others = [claim for claim in claims if claim not in same]
    return same | examine(tree, versions, others, {}, Window(tree.repository, tree.commit))


def examine(
    tree: Tree,
    versions: Versions,
    claims: Iterable[Claim],
    earlier: Mapping[Claim, Finding],
    window: Window,
) -> dict[Claim, Finding]:
    """History is read only for refs that differ from their anchors for the first time.

    `earlier` holds findings from this line of history, with their commits brought up to date.
    Commits beyond the `window` are read only where a state depends on them.
    """
    # In order of path and anchored blob, so that each is parsed once.
    ordered = sorted(claims, key=lambda c: (c.ref.path, [anchor.blob for anchor in c.anchors[-1:]]))
    anchored = [claim for claim in ordered if claim.comparable]
    unanchored = [claim for claim in ordered if not claim.comparable]
    findings = _by_content(tree, versions, anchored, earlier, window)
    return findings | _by_date(tree, versions, unanchored)


def check_by_age(tree: Tree, claims: Collection[Claim], floor: str = "") -> dict[Claim, Finding]:
    """The plain rule: stale if a commit newer than the page touches the ref's file.

    With a `floor`, only the commits after that one count.
    """
    log = _log_since(tree, claims, floor)
    findings = {}
    for claim in claims:
        sighting, touches = _Sighting(claim, claim.ref, None), _newer(claim, log)
        if not tree.has(claim.ref.path) and (touches or not floor):
            findings[claim] = sighting.finding(GONE, "does not exist", touches)
        elif touches:
            findings[claim] = sighting.finding(STALE, "has commits newer than the page", touches)
        else:
            findings[claim] = sighting.finding(FRESH)
    return findings


def _by_content(
    tree: Tree,
    versions: Versions,
    claims: list[Claim],
    earlier: Mapping[Claim, Finding],
    window: Window,
) -> dict[Claim, Finding]:
    known = tree.repository.known_commits(a.commit for claim in claims for a in claim.comparable)
    moves, trails = Moves(tree, versions), Trails(tree, window)
    # An unborn branch has none of these commits.
    related = known if tree.commit else {}
    new = [claim for claim in claims if claim not in earlier]
    if len(paths := {claim.ref.path for claim in new}) >= MANY_FILES:
        trails.foresee(_commits_of(new, related).values(), paths)
    findings, differing = {}, []
    seen = survey(tree, versions, claims)
    for claim in claims:
        place, anchors, views = claim.ref, claim.comparable, seen[claim]
        if not views and (moved := moves.find(place, anchors, known.get(anchors[-1].commit, ""))):
            place, views = moved, versions.views(moved, tree)
        sighting = _Sighting(claim, place, views[0] if views else None)
        if any(v.code == a.code or v.blob == a.blob for v in views for a in anchors):
            findings[claim] = sighting.finding(FRESH)
        elif (old := earlier.get(claim)) and old.state in OUTDATED and old.location == place:
            findings[claim] = replace(
                sighting.differing(),
                commits=old.commits,
                commit_count=old.commit_count,
                is_cut=old.is_cut,
            )
        else:
            differing.append(sighting)
    return findings | (_explain(tree, versions, differing, related, trails) if differing else {})


def _explain(
    tree: Tree,
    versions: Versions,
    sightings: list[_Sighting],
    known: dict[str, str],
    trails: Trails,
) -> dict[Claim, Finding]:
    known = _commits_of([sighting.claim for sighting in sightings], known)
    starts = {s.claim: known.get(s.claim.comparable[-1].commit, "") for s in sightings}
    placed = {path for s in sightings if starts[s.claim] for path in s.paths}
    unplaced = {path for s in sightings if not starts[s.claim] for path in s.paths}
    trails.read(known.values(), placed, unplaced)
    arrival = Arrival(tree, versions, known, trails.ancestry)
    findings, unsettled = {}, []
    for sighting in sightings:
        claim, current, start = sighting.claim, code_of(sighting.version), starts[sighting.claim]
        touches, is_cut = trails.since(start, sighting.paths), trails.is_cut(start)
        since = touches if start else _since_anchor(claim, touches)
        found = sighting.differing().listing(claim.news(since), is_cut=is_cut)
        if found.minor or arrival.is_evident(claim, current, touches):
            findings[claim] = found
        elif is_cut:
            unsettled.append(sighting)
        elif arrival.has_arrived(claim, current, touches):
            findings[claim] = found
        else:
            findings[claim] = sighting.finding(UNMERGED, "is not yet as the page describes it")
    if unsettled:
        # A window may shorten a list of commits, but must never change a state.
        findings |= _explain(tree, versions, unsettled, known, trails.whole())
    return findings


def _commits_of(claims: list[Claim], known: dict[str, str]) -> dict[str, str]:
    used = {anchor.commit for claim in claims for anchor in claim.comparable}
    return {short: full for short, full in known.items() if short in used}


def _since_anchor(claim: Claim, touches: list[Touch]) -> list[Touch]:
    """Without the anchor's commit, go by where its content appears, or else by the date."""
    blobs = claim.blobs
    replaced = [index for index, touch in enumerate(touches) if touch.old in blobs]
    if replaced:
        return touches[: replaced[-1] + 1]
    return [touch for touch in touches if touch.time >= int(claim.time)]


def _by_date(tree: Tree, versions: Versions, claims: list[Claim]) -> dict[Claim, Finding]:
    """The age rule, which also notices a deletion, a rename and an uncommitted edit."""
    log = _log_since(tree, claims)
    moves = Moves(tree, versions)
    findings = {}
    for claim in claims:
        ref, touches = claim.ref, _newer(claim, log)
        is_edited = _edited_since(tree, claim)
        exists = tree.has(ref.path)
        is_there = versions.of(ref, tree) if ref.symbol else exists
        if is_there and not touches and not is_edited:
            findings[claim] = _Sighting(claim, ref, None).finding(FRESH)
            continue
        place, version = ref, versions.of(ref, tree)
        if not version:
            earlier = f"{touches[-1].commit.id}^" if touches else tree.commit
            start = tree.repository.known_commits([earlier]).get(earlier, "")
            place = moves.find(ref, (), start) or ref
            version = versions.of(place, tree)
        sighting = _Sighting(claim, place, version)
        if version:
            change = "has commits newer than the page" if touches else "changed"
            findings[claim] = sighting.finding(STALE, change, touches)
        elif not exists and not touches and _only_on_other_branches(tree, ref.path):
            findings[claim] = sighting.finding(UNMERGED, "exists only on another branch")
        else:
            findings[claim] = sighting.finding(GONE, "does not exist", touches)
    return findings


def _log_since(tree: Tree, claims: Collection[Claim], floor: str = "") -> Log:
    oldest = min((claim.time for claim in claims), default=0)
    paths = {claim.ref.path for claim in claims}
    return Log(tree.repository, tree.commit if paths else "", paths, floor=floor, after=oldest)


def _newer(claim: Claim, log: Log) -> list[Touch]:
    """Times have whole seconds. Within the page's own second, an anchor tells which came first."""
    second, touches = int(claim.time), log.touching([claim.ref.path])
    newer = [touch for touch in touches if touch.time > second]
    if claim.anchors:
        blob = claim.anchors[-1].blob
        tied = takewhile(lambda t: t.new != blob, (t for t in touches if t.time == second))
        newer += (touch for touch in tied if touch.old == blob)
    return newer


def _edited_since(tree: Tree, claim: Claim) -> bool:
    edited = filter(claim.ref.holds, tree.edited)
    return any(stamp(tree.repository.root, path)[1] / 1e9 >= claim.time for path in edited)


def _only_on_other_branches(tree: Tree, path: str) -> bool:
    def touched(*revisions: str) -> bool:
        return bool(tree.repository.git("rev-list", "-1", *revisions, "--", path, check=False))

    return bool(tree.commit) and not touched(tree.commit) and touched("--branches", "--remotes")

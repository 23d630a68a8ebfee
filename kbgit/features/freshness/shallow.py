"""Finds the verdicts that a shallow clone cannot give, because they rest on history it lacks."""

from collections.abc import Collection, Mapping
from functools import cache, cached_property
from pathlib import Path

from kbgit.base.errors import KbError
from kbgit.code.check import check
from kbgit.code.findings import FRESH, STALE, Claim, Finding
from kbgit.code.trees import Tree
from kbgit.code.versions import Versions, code_of
from kbgit.features.freshness.claims import all_claims, claims_of, names_of
from kbgit.features.freshness.contradictions import missing_names
from kbgit.features.freshness.dates import quoted_since
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import counted
from kbgit.wiki.page import Page

_MAIN_LINES = ("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master")


def cut_points(ws: Workspace) -> frozenset[str]:
    """Return the commits whose parents this clone lacks. A full clone has none."""
    if ws.checkout is None:
        return frozenset()
    file = Path(ws.checkout.common_dir, "shallow")
    return frozenset(file.read_text("ascii").split() if file.is_file() else ())


def lacking_history(what: str) -> KbError:
    """Return the error for a question that this clone cannot answer."""
    return KbError(
        f"this clone is shallow, and lacks the history to judge {what}",
        "run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`",
    )


def refuse_pages(paths: Collection[str]) -> None:
    """Raise if there are any `paths`, which are those of the pages that cannot be judged."""
    if paths:
        raise lacking_history(f"{counted(len(paths), 'page')}, such as {min(paths)}")


class ShallowHistory:
    """What a shallow clone holds of a tree's history."""

    def __init__(self, tree: Tree, cuts: frozenset[str]) -> None:
        self.tree = tree
        self._repository = tree.repository
        self._cuts = cuts
        self._versions = Versions()
        self.is_whole_since = cache(self._is_whole_since)

    def undecided(self, findings: Mapping[Claim, Finding], base: Tree | None = None) -> set[Claim]:
        """Return the claims for which a full clone might give another state.

        With a `base`, only what happened since then is asked.
        """
        if not self._reached_cuts:
            return set()
        return {
            claim
            for claim, finding in findings.items()
            if not self._is_decided(claim, finding)
            and not (base and self._is_decided_by(base, claim))
        }

    def reaches(self, time: float) -> bool:
        """Return True if the clone has all of the tree's commits from that time on."""
        return all(cut_time < time for cut_time in self._reached_cuts.values())

    def _is_decided(self, claim: Claim, finding: Finding) -> bool:
        if not claim.comparable:
            return self.reaches(claim.time)
        anchor = claim.comparable[-1]
        if finding.state == FRESH or self.is_whole_since(anchor.commit):
            return True
        # Code that was on the default branch cannot be unmerged here, and this code has not moved.
        was_merged = not anchor.before and not anchor.uncommitted
        return finding.state == STALE and not finding.moved_to and was_merged and self._has_main

    def _is_decided_by(self, base: Tree, claim: Claim) -> bool:
        """Return True if the code at `base` was as anchored, or is there still."""
        was = code_of(self._versions.of(claim.ref, base))
        now = code_of(self._versions.of(claim.ref, self.tree))
        return bool(was) and (was == now or any(anchor.code == was for anchor in claim.comparable))

    def _is_whole_since(self, commit: str) -> bool:
        start = self._repository.known_commits([commit]).get(commit)
        if not start:
            return False
        later = self._repository.git("rev-list", f"{start}..{self.tree.commit}").split()
        return self._cuts.isdisjoint(later)

    @cached_property
    def _reached_cuts(self) -> dict[str, int]:
        """The time of each commit at which the tree's own history is cut off."""
        if not self._cuts or not self.tree.commit:
            return {}
        roots = ("--max-parents=0", "--timestamp", self.tree.commit)
        listing = self._repository.git("rev-list", *roots)
        rows = (row.split() for row in listing.splitlines())
        return {commit: int(time) for time, commit in rows if commit in self._cuts}

    @cached_property
    def _has_main(self) -> bool:
        merged = (f"--merged={self.tree.commit}", "--format=%(refname)")
        return bool(self._repository.git("for-each-ref", *merged, *_MAIN_LINES).strip())


def undecided_pages(
    ws: Workspace, history: ShallowHistory, pages: list[Page], by: str, base: Tree | None = None
) -> set[str]:
    """Return the paths of the pages that the clone cannot judge, by "content" or by "age"."""
    claims = claims_of(ws, pages)
    if by == "age":
        undecided = {claim for claim in all_claims(claims) if not history.reaches(claim.time)}
    else:
        undecided = history.undecided(check(history.tree, Versions(), all_claims(claims)), base)
    paths = {path for path, own in claims.items() if undecided.intersection(own)}
    if by == "content" and base is None:
        # A name that is missing now may have gone in a commit that the clone lacks.
        missing = missing_names(history.tree, pages)
        quoting = [page for page in pages if missing.intersection(names_of(page))]
        times = quoted_since(ws, quoting)
        paths |= {path for path, time in times.items() if not history.reaches(time)}
    return paths

"""The state of pages on this checkout. Each check also leaves its verdicts for the hooks."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from kbgit.base import verdicts
from kbgit.base.errors import KbError
from kbgit.base.paths import Checkout
from kbgit.code.cache import FindingsCache
from kbgit.code.check import untouched
from kbgit.code.findings import Claim, Finding
from kbgit.code.history import Window
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree, checked_out
from kbgit.features.freshness.claims import claims_of, pages_with_refs
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import WIKI, Page

# Reading the files of this many commits takes git about as long as kb takes to start.
RECENT_COMMITS = 1000


@dataclass(frozen=True)
class PageReport:
    path: str
    title: str
    state: str
    refs: tuple[Finding, ...]

    @property
    def minor(self) -> bool:
        """Whether the page is fresh but for type annotations."""
        return self.state == "fresh" and any(finding.minor for finding in self.refs)

    @property
    def problems(self) -> tuple[Finding, ...]:
        return tuple(found for found in self.refs if found.state != "fresh" or found.minor)

    def describe(self) -> str:
        return "; ".join(map(str, self.problems))


def page_states(ws: Workspace, pages: Iterable[Page]) -> dict[str, str]:
    return {report.path: report.state for report in check_pages(ws, pages, recent=True)}


def check_pages(
    ws: Workspace, pages: Iterable[Page], *, complete: bool = False, recent: bool = False
) -> list[PageReport]:
    """`complete` says that these are all the pages, so other pages' verdicts can go.

    With `recent`, the states are the same, but a finding's list of commits may be cut.
    """
    pages = list(pages)
    checkout = ws.checkout
    if checkout is None:
        return reports(pages, {}, {})
    started = time.time_ns()
    claims = claims_of(ws, pages)
    asked = {claim for group in claims.values() for claim in group}
    with Repository(checkout.root) as repository:
        tree = checked_out(repository)
        same = untouched(tree, asked)
        file = verdicts.worktree_cache(ws.places, "findings", checkout.root)
        clone = f"{checkout.root} {verdicts.stamp(checkout.common_dir, 'shallow')}"
        examined = {}
        if changed := asked - same.keys():
            window = Window(repository, tree.commit, RECENT_COMMITS if recent else 0)
            examined = FindingsCache(tree, file, clone, window).examine(changed)
        found = {
            verdicts.verdict_key(path, str(claim.ref), claim.blobs): (
                finding.state,
                _watched(checkout, tree, finding),
            )
            for path, group in claims.items()
            for claim in group
            if (finding := examined.get(claim))
        }
    if found or complete:
        with suppress(OSError):
            verdicts.record(ws.places, checkout.root, found, started, complete=complete)
    return reports(pages, claims, same | examined)


def recheck_all_pages(ws: Workspace) -> None:
    """Recheck every page, so that hooks can say more than "changed"."""
    check_pages(ws, pages_with_refs(ws, (WIKI, "packs/")), complete=True)


def reports(
    pages: Collection[Page], claims: Mapping[str, list[Claim]], findings: Mapping[Claim, Finding]
) -> list[PageReport]:
    made = []
    for page in pages:
        refs = tuple(findings[claim] for claim in claims.get(page.path, ()) if claim in findings)
        made.append(PageReport(page.path, page.title, verdicts.worst(r.state for r in refs), refs))
    return made


def open_code(ws: Workspace) -> Repository:
    if ws.checkout is None:
        raise KbError(
            f"{ws.vault} has no code repository here", "run this in the project that it describes"
        )
    return Repository(ws.checkout.root)


def _watched(checkout: Checkout, tree: Tree, finding: Finding) -> list[str]:
    """The paths that a hook must find unchanged to rely on this finding."""
    place = finding.location.path
    paths = {finding.path, place}
    if tree.blob(place):
        if not os.path.isfile(os.path.join(checkout.root, place)):
            # In a sparse checkout or for a submodule, only git's index shows a change.
            paths.add(os.path.relpath(os.path.join(checkout.git_dir, "index"), checkout.root))
    else:
        files = tree.files_under(place)
        folders = {str(parent) for path in files for parent in PurePosixPath(path).parents}
        paths.update(files, filter(finding.location.holds, folders))
    return sorted(paths)

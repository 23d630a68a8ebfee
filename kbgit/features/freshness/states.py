"""The state of pages on this checkout. Each check also leaves its verdicts for the hooks."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from kbgit.base import local_files, verdicts
from kbgit.base.errors import KbError
from kbgit.base.paths import Checkout
from kbgit.code.cache import FindingsCache
from kbgit.code.check import untouched
from kbgit.code.findings import FRESH, GONE, UNMERGED, Claim, Finding
from kbgit.code.history import Window
from kbgit.code.names.removals import GoneName
from kbgit.code.repository import Repository
from kbgit.code.trees import Tree, checked_out
from kbgit.features.freshness.claims import all_claims, claims_of, pages_to_check
from kbgit.features.freshness.contradictions import GoneByPage, check_names
from kbgit.features.freshness.name_cache import gone_of, line_for, unmerged_line, unmerged_of
from kbgit.vault.later_decisions import later_decisions
from kbgit.vault.repositories import pages_elsewhere
from kbgit.vault.workspace import Workspace
from kbgit.wiki.page import WIKI, Page

# Reading the files of this many commits takes git about as long as kb takes to start.
RECENT_COMMITS = 1000


@dataclass(frozen=True)
class PageReport:
    """A page's findings, and its state: contradicted if a name has gone, else their worst."""

    path: str
    title: str
    state: str
    refs: tuple[Finding, ...]
    names: tuple[GoneName, ...] = ()
    unmerged_names: tuple[str, ...] = ()  # quoted, and so far only on another branch

    @property
    def minor(self) -> bool:
        """Whether the page is fresh but for type annotations or an incidental change."""
        return self.state == "fresh" and any(finding.minor for finding in self.refs)

    @property
    def problems(self) -> tuple[Finding, ...]:
        return tuple(found for found in self.refs if found.is_problem)

    @property
    def has_problems(self) -> bool:
        return bool(self.problems or self.names or self.unmerged_names)

    def describe(self) -> str:
        on_names = (*map(line_for, self.names), *map(unmerged_line, self.unmerged_names))
        return "; ".join((*on_names, *map(str, self.problems)))


def page_states(ws: Workspace, pages: Iterable[Page]) -> dict[str, str]:
    """Return each page's state by its path."""
    later = later_decisions(ws)
    return {
        report.path: verdicts.remarked(report.state, later.get(report.path, ""))
        for report in check_pages(ws, pages, recent=True)
    }


def check_pages(
    ws: Workspace,
    pages: Iterable[Page],
    *,
    complete: bool = False,
    recent: bool = False,
    just_written: bool = False,
) -> list[PageReport]:
    """Check the pages against the checkout, save the verdicts for hooks, and return the reports.

    `complete` says that these are all the pages, so the verdicts of other pages can go.
    With `recent`, the states are the same, but a finding's list of commits may be cut.
    `check_names` explains `just_written`.
    """
    pages = list(pages)
    checkout = ws.checkout
    if checkout is None:
        return reports(pages, {}, {}, {}, {})
    started = time.time_ns()
    elsewhere = pages_elsewhere(ws, pages)
    own = [page for page in pages if page.path not in elsewhere]
    claims = claims_of(ws, pages)
    asked = all_claims(claims)
    with Repository(checkout.root) as repository:
        tree = checked_out(repository)
        same = untouched(tree, asked)
        examined = _examine(ws, checkout, tree, asked - same.keys(), recent)
        for_hooks = _verdicts_for_hooks(checkout, tree, claims, examined)
        known = check_names(ws, checkout, tree, own, complete=complete, just_written=just_written)
    if for_hooks or complete:
        with suppress(OSError):
            verdicts.record(ws.places, checkout.root, for_hooks, started, complete=complete)
    gone = {path: gone_of(names) for path, names in known.items()}
    unmerged = {path: unmerged_of(names) for path, names in known.items()}
    made = reports(pages, claims, same | examined, gone, unmerged)
    return [
        _foreign_report(page) if page.path in elsewhere else report
        for page, report in zip(pages, made, strict=True)
    ]


def _foreign_report(page: Page) -> PageReport:
    state = verdicts.foreign(page.repositories, is_placed=bool(page.refs or page.applies_to))
    return PageReport(page.path, page.title, state, ())


def _examine(
    ws: Workspace, checkout: Checkout, tree: Tree, claims: set[Claim], recent: bool
) -> dict[Claim, Finding]:
    """Return the findings for claims whose files have changed, through this worktree's cache."""
    if not claims:
        return {}
    file = verdicts.worktree_cache(ws.places, local_files.FINDINGS, checkout.root)
    clone = f"{checkout.root} {verdicts.stamp(checkout.common_dir, 'shallow')}"
    window = Window(tree.repository, tree.commit, RECENT_COMMITS if recent else 0)
    return FindingsCache(tree, file, clone, window).examine(claims)


def _verdicts_for_hooks(
    checkout: Checkout,
    tree: Tree,
    claims: Mapping[str, list[Claim]],
    findings: Mapping[Claim, Finding],
) -> dict[str, tuple[str, list[str]]]:
    """Return each finding's state, with the paths that must stay unchanged for it to hold."""
    by_key = {}
    for path, page_claims in claims.items():
        for claim in page_claims:
            if finding := findings.get(claim):
                key = verdicts.verdict_key(path, str(claim.ref), claim.blobs)
                state = verdicts.INCIDENTAL if finding.incidental else finding.state
                by_key[key] = (state, _watched(checkout, tree, finding))
    return by_key


def recheck_all_pages(ws: Workspace) -> None:
    """Recheck every page, so that hooks can say more than "changed"."""
    check_pages(ws, pages_to_check(ws, (WIKI, "packs/")), complete=True)


def reports(
    pages: Collection[Page],
    claims: Mapping[str, list[Claim]],
    findings: Mapping[Claim, Finding],
    gone: GoneByPage,
    unmerged: Mapping[str, tuple[str, ...]],
) -> list[PageReport]:
    """Group the findings by page. A claim that has no finding is left out."""
    made = []
    for page in pages:
        refs = tuple(findings[claim] for claim in claims.get(page.path, ()) if claim in findings)
        state = verdicts.worst(finding.state for finding in refs)
        if awaited := unmerged.get(page.path, ()):
            state = verdicts.worst((state, UNMERGED))
        if state == FRESH and any(finding.incidental for finding in refs):
            state = verdicts.incidentally_changed()
        if deleted := [str(finding.ref) for finding in refs if finding.state == GONE]:
            state = verdicts.deleted(deleted)
        if names := gone.get(page.path, ()):
            lines = [line_for(name) for name in names]
            state = verdicts.contradicted(lines, has_gone_ref=bool(deleted))
        made.append(PageReport(page.path, page.title, state, refs, names, awaited))
    return made


def open_code(ws: Workspace) -> Repository:
    """Return the project's code repository, or raise if the vault has none."""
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
